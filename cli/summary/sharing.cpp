#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cli/summary/sections.h"
#include "cli/terminal/text.h"
#include "sim/units.h"

namespace clustersim {
namespace {

constexpr std::size_t most_group_rows = 12;

std::string size_in_words(const Figures& group) {
  const auto most = static_cast<std::int64_t>(number_at(group, "most_gpus"));
  return most <= 2 ? counted(most, "GPU") : fmt::format("{} to {} GPUs", whole(most / 2 + 1), whole(most));
}

}  // namespace

std::string gpu_time_in_words(const Figures& cluster) {
  const Figures& parts = figures_under(cluster, "gpu_time");
  return listed(parts, [&](const Figure& part) {
    // It holds the wait for stragglers too, also in a job that has no pipeline.
    const std::string words = part.key == "bubble" ? "waiting for other GPUs" : key_in_words(part.key);
    return number_or_zero(parts, part.key) >= 0.0005 ? shown(parts, part.key) + " " + words : "";
  });
}

std::string failures_in_words(const Figures& cluster) {
  const Figures& failures = figures_under(cluster, "failures");
  const std::string parts =
      listed({if_any(failures, "{gpu:GPU}"), if_any(failures, "{node:node}"), if_any(failures, "{link:link}")});
  return parts.empty() ? "" : parts + filled(failures, "; {interruptions:interruption} of jobs");
}

std::vector<JobBlock::Line> interruption_lines(const Figures& job) {
  const Figures& stops = figures_under(job, "interruptions");
  const std::string causes = listed({if_any(stops, "{failures:failure}"), if_any(stops, "{preemptions:preemption}")});
  const std::string effects = listed({filled(stops, "{lost_s} lost"), if_any(stops, "{requeued_s} back in the queue"),
                                      if_known(job, "goodput {goodput}")});
  const double slower = number_or_zero(job, "neighbour_slowdown") - 1;
  return {{"Interrupted", causes.empty() ? "" : listed({causes, effects})},
          {"Neighbours", slower >= 0.0005 ? fmt::format("made it take {} longer", percent(slower)) : ""}};
}

std::vector<JobBlock::Line> queue_lines(const Figures& queue) {
  if (number_or_zero(queue, "max_length") == 0 || number_or_zero(queue, "jobs") < 10) return {};
  const auto unstarted = static_cast<std::int64_t>(number_at(queue, "jobs") - number_at(queue, "started"));
  const bool slowed = number_or_zero(queue, "neighbour_slowdown.max") > 1.0005;
  return {{"Jobs", listed({shown(queue, "jobs"), unstarted > 0 ? whole(unstarted) + " never started" : "",
                           if_any(queue, "{preemptions:preemption}"), if_known(queue, "offered load {offered_load}")})},
          {"Length", filled(queue, "mean {mean_length}, max {max_length}")},
          {"Wait", if_known(queue, "{wait_s}")},
          {"Slowdown", if_known(queue, "{slowdown}")},
          {"Neighbours", slowed ? filled(queue, "slowdown {neighbour_slowdown}") : ""},
          {"Fragmented", if_known(queue, "{fragmentation} of idle time was on partly used nodes")},
          {"Fairness", if_known(queue, "{fairness} (Jain's index of users' slowdowns)")}};
}

std::string queue_table(const Figures& queue) {
  std::vector<TextRow> rows{{"", "Jobs", "GPU time", "Wait p50", "p90", "p99", "Slowdown p50", "p99"}};
  const double all = number_or_zero(queue, "gpu_time_s");
  for (const std::string key : {"size", "kind", "user"}) {
    std::vector<Figures> groups = list_at(queue, "by_" + key);
    if (groups.size() < 2) continue;
    if (key != "size") {
      std::ranges::stable_sort(groups, std::greater(),
                               [](const Figures& group) { return number_at(group, "gpu_time_s"); });
    }
    const std::size_t count = key == "size" ? groups.size() : std::min(groups.size(), most_group_rows);
    for (const Figures& group : std::span(groups).first(count)) {
      rows.push_back({key == "size" ? size_in_words(group) : key + " " + shortened(shown(group, key), 20),
                      shown(group, "jobs"), percent(all > 0 ? number_at(group, "gpu_time_s") / all : 0),
                      shown(group, "wait_s.p50"), shown(group, "wait_s.p90"), shown(group, "wait_s.p99"),
                      shown(group, "slowdown.p50"), shown(group, "slowdown.p99")});
    }
    if (count < groups.size()) {
      TextRow& more = rows.emplace_back(rows.front().size());
      more.front() = fmt::format("and {} more", groups.size() - count);
    }
  }
  return rows.size() > 1 ? '\n' + text_table(rows, "lrrrrrrr", 2) : "";
}

}  // namespace clustersim
