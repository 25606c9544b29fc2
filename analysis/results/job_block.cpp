// What is said of a job in words: its kind's lines, then those on chance and trust.

#include <fmt/format.h>

#include <algorithm>

#include "analysis/results/summary.h"

namespace clustersim {
namespace {

std::vector<JobBlock::Line> trust_lines(const Figures& job, const JobBlock& block) {
  const auto in_words = [&](const JobBlock::Line& figure) {
    const std::string interval = shown_interval(job, figure.text);
    return interval.empty() ? "" : figure.label + ' ' + interval;
  };
  const std::string figures =
      listed({listed(block.uncertain, in_words), in_words({"cost of a million tokens", "cost_per_million_tokens"})});
  return {{"80% interval", figures},
          {"Evidence",
           fmt::format("{}. {}", shown(job, "evidence.grade"), fmt::join(texts_at(job, "evidence.reasons"), " "))}};
}

}  // namespace

std::string hash_luck_in_words(const Figures& job, const JobBlock& block) {
  const std::string expected = shown(job, "ecmp.expected_s");
  const bool varies = shown(job, "ecmp.low_s") != expected || shown(job, "ecmp.high_s") != expected;
  return std::string(shown(job, "ecmp.figure") == block.time_path ? block.time_heading : "End") +
         filled(
             job,
             varies
                 ? ": {ecmp.expected_s} expected, and {ecmp.low_s} to {ecmp.high_s} in 80% of {ecmp.hashings:hashing}"
                 : ": {ecmp.expected_s} expected, with no spread over {ecmp.hashings:hashing}");
}

JobBlock block_of(const Figures& job, const Registry<JobKind>& kinds) {
  // A job that never started has only the figures that every job has.
  if (!known(job, "start_s")) return {};
  const WorkloadPtr kind = blank_workload(kinds, shown(job, "kind"));
  JobBlock block = kind ? kind->describe(job) : plain_block(job);
  if (known(job, "ecmp.figure")) block.lines.push_back({"ECMP", hash_luck_in_words(job, block)});
  if (known(job, "evidence.grade")) std::ranges::move(trust_lines(job, block), std::back_inserter(block.lines));
  return block;
}

std::string trust_in_brief(const Figures& job, const JobBlock& block) {
  const std::string path = block.uncertain.empty() ? "" : block.uncertain.front().text;
  const double value = known(job, "interval") ? number_or_zero(job, path) : 0;
  return listed({relative_interval(value, number_or_zero(job, "interval.low." + path),
                                   number_or_zero(job, "interval.high." + path)),
                 if_known(job, "{evidence.grade}")});
}

}  // namespace clustersim
