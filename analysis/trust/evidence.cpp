#include "analysis/trust/evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

#include "analysis/trust/error_range.h"

namespace clustersim {
namespace {

using Role = Feature::Role;

// The sets of the job's major words that no one measurement has, smallest first, and without those that hold another.
std::vector<std::uint64_t> unmeasured_mixes(std::uint64_t major, std::span<const Neighbour> neighbours) {
  std::set<std::uint64_t> measured;
  for (const Neighbour& one : neighbours) measured.insert(one.alike & major);
  const auto holds = [](std::uint64_t whole, std::uint64_t part) { return (whole & part) == part; };
  std::vector<std::uint64_t> mixes;
  // Subtracting and masking counts through the subsets, each after those that it holds.
  for (std::uint64_t mix = -major & major; mix != 0; mix = (mix - major) & major) {
    if (std::ranges::none_of(measured, [&](std::uint64_t one) { return holds(one, mix); }) &&
        std::ranges::none_of(mixes, [&](std::uint64_t smaller) { return holds(mix, smaller); })) {
      mixes.push_back(mix);
    }
  }
  std::ranges::stable_sort(mixes, {}, [](std::uint64_t mix) { return std::popcount(mix); });
  return mixes;
}

void weigh_mixes(Evidence& evidence, const Features& job, std::span<const Neighbour> neighbours) {
  constexpr std::size_t most_named = 2;
  std::uint64_t mentioned = 0;
  std::size_t count = 0;
  for (const std::uint64_t mix : unmeasured_mixes(words_from(job, Role::major), neighbours)) {
    const bool alone = std::has_single_bit(mix);
    if (!alone && (count >= most_named || (mix & mentioned) != 0)) continue;
    std::string sentence = fmt::format("No measurement {}", job.verb);
    for (std::size_t i = 0; i < job.all.size(); ++i) {
      if ((mix >> i & 1) != 0) sentence += ' ' + job.all[i].phrase;
    }
    const bool decisive = alone && (mix & words_from(job, Role::decisive)) != 0;
    evidence.add(decisive ? Grade::unmeasured : Grade::extrapolated, sentence + '.');
    mentioned |= mix;
    ++count;
  }
}

// Against the measurements that share all its major words.
void weigh_amounts(Evidence& evidence, const Features& job, std::span<const Neighbour> neighbours) {
  const std::uint64_t major = words_from(job, Role::major);
  for (const Feature& own : job.all) {
    if (own.amount == 0 || own.role == Role::minor) continue;
    std::vector<double> amounts;
    for (const Neighbour& one : neighbours) {
      const MeasuredFeature* theirs = one.shares(major) ? find_feature(*one.measurement, own.name) : nullptr;
      if (theirs != nullptr) amounts.push_back(std::exp2(theirs->doublings));
    }
    if (amounts.empty()) return;
    const auto [least, most] = std::ranges::minmax(amounts);
    const bool above = own.amount > 1.99 * most;
    if (!above && (own.amount > least / 4 || own.name == "gpus")) continue;  // fewer GPUs are the easier case
    evidence.add(Grade::extrapolated,
                 fmt::format("It has {} {}, and measurements like it have at {} {}.", human(std::round(own.amount)),
                             own.phrase, above ? "most" : "least", human(std::round(above ? most : least))));
  }
}

std::string errors_in_words(std::span<const Neighbour> neighbours) {
  const auto [low, high] = spread_of(neighbours);
  const std::string up_to = high > low ? fmt::format(" to {:.2f}", std::exp(high)) : "";
  return fmt::format("took {:.2f}{} times the predicted time", std::exp(low), up_to);
}

void weigh_nearest(Evidence& evidence, std::span<const Neighbour> neighbours) {
  const auto count =
      std::ranges::count_if(neighbours, [&](const auto& one) { return one.distance < neighbours[0].distance + 1; });
  const std::span<const Neighbour> nearest = neighbours.first(count);
  std::set<std::string_view> sources;
  for (const Neighbour& one : nearest) sources.insert(one.measurement->source);
  const auto [low, high] = spread_of(nearest);
  const bool missed = std::max(low, -high) > std::log(1.15);
  evidence.add(missed ? Grade::extrapolated : Grade::measured,
               fmt::format("What is nearest to it, {} from {}, {}{}.", counted(count, "measurement"),
                           counted(std::ssize(sources), "source"), errors_in_words(nearest),
                           missed ? ", so the model misses such work" : ""));
}

bool is_measured_anywhere(std::string_view gpu) {
  const auto ran_on_it = [&](const Measurement& one) { return find_feature(one, "gpu")->word == gpu; };
  return std::ranges::any_of(std::array{"training", "serving"}, [&](const char* evidence) {
    return std::ranges::any_of(published_measurements(evidence), ran_on_it);
  });
}

void weigh_gpu(Evidence& evidence, const Features& job, std::span<const Neighbour> neighbours) {
  const auto any_shares = [&](std::uint64_t features) {
    return std::ranges::any_of(neighbours, [&](const Neighbour& one) { return one.shares(features); });
  };
  // A collective has no "flops", since it hardly depends on the GPU's own speed. A MIG instance has less by design.
  const bool partitioned = (words_from(job, Role::major) & named(job, {"mig"})) != 0;
  if (named(job, {"flops"}) == 0 || any_shares(partitioned ? named(job, {"gpu"}) : gpu_features(job))) return;
  const std::string& gpu = std::ranges::find(job.all, "gpu", &Feature::name)->word;
  if (any_shares(named(job, {"gpu"}))) {
    evidence.add(Grade::extrapolated,
                 fmt::format("Its '{}' has other FLOP/s or bandwidth than the measured one.", gpu));
  } else if (!is_measured_anywhere(gpu)) {
    evidence.add(Grade::extrapolated,
                 fmt::format("No measurement has its GPU, '{}', which is known only from a datasheet.", gpu));
  }
}

}  // namespace

const char* name_of(Grade grade) {
  constexpr std::array names = {"measured", "extrapolated", "unmeasured"};
  return names[static_cast<std::size_t>(grade)];
}

void Evidence::add(Grade at_best, std::string reason) {
  const auto milder = std::ranges::find_if(reasons, [&](const auto& other) { return other.first < at_best; });
  reasons.emplace(milder, at_best, std::move(reason));
}

void weigh_published(Evidence& evidence, const Features& job, std::span<const Neighbour> published) {
  weigh_mixes(evidence, job, published);
  weigh_gpu(evidence, job, published);
  weigh_amounts(evidence, job, published);
  weigh_nearest(evidence, published);
}

void weigh_own(Evidence& evidence, std::span<const Neighbour> own) {
  evidence.add(Grade::measured, fmt::format("It resembles your own measurements. Kept out of the fit, those {} {}.",
                                            own.size(), errors_in_words(own)));
}

void weigh_unchecked(Evidence& evidence, const Features& job) {
  constexpr double bears_on_it = 0.05, decides_it = 0.5;
  for (const auto& [what, share] : job.effects) {
    if (share < bears_on_it) continue;
    evidence.add(share < decides_it ? Grade::extrapolated : Grade::unmeasured,
                 fmt::format("No measurement checks {}, on which {} of its time rests.", what,
                             share < decides_it ? "some" : "most"));
  }
}

}  // namespace clustersim
