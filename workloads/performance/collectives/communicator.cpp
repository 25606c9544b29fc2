#include "workloads/performance/collectives/communicator.h"

#include <fmt/core.h>

#include "sim/error.h"
#include "workloads/performance/collectives/algorithm.h"

namespace clustersim {
namespace {

std::optional<std::string> unmet_need(const CollectiveAlgorithm& algorithm, const CollectiveGroup& group) {
  return algorithm.needs != nullptr && group.size() > 1 ? algorithm.needs(group) : std::nullopt;
}

std::vector<Timing> timings_of(const CollectiveAlgorithm& algorithm, const CollectiveGroup& group, CollectiveOp op) {
  if (group.size() > 1) return timings(group, algorithm.pattern(group, op));
  return {{.protocol = "simple", .demand = std::make_shared<const Demand>()}};
}

}  // namespace

std::vector<Communicator::Candidate> Communicator::candidates_for(CollectiveOp op, const std::string& asked) const {
  std::vector<Candidate> candidates;
  for (const auto* row : algorithms_for(op, asked)) {
    if (const auto need = unmet_need(row->value, group_)) {
      if (asked == "auto") continue;
      std::string possible = "auto";
      for (const auto* other : algorithms_for(op, "auto")) {
        if (!unmet_need(other->value, group_)) possible += ", " + other->name;
      }
      throw InputError(fmt::format("The '{}' algorithm needs {}. Use one of: {}.", asked, *need, possible),
                       {"algorithm"});
    }
    for (Timing& timing : timings_of(row->value, group_, op)) candidates.push_back({&row->name, std::move(timing)});
    if (!group_.library.tuned) break;
  }
  return candidates;
}

CollectivePlan Communicator::plan(CollectiveOp op, Bytes size, const std::string& algorithm) {
  std::vector<Candidate>& candidates = candidates_[{op, algorithm}];
  if (candidates.empty()) candidates = candidates_for(op, algorithm);
  const Candidate* best = &candidates.front();
  Seconds least = best->timing.estimate(size);
  for (const Candidate& candidate : std::span(candidates).subspan(1)) {
    if (const Seconds estimate = candidate.timing.estimate(size); estimate < least) {
      least = estimate;
      best = &candidate;
    }
  }
  return {*best->algorithm, best->timing.transfer(size), best->timing.protocol};
}

Transfer plan_send(const Cluster& cluster, const CollectiveLibrary& library, GpuId from, GpuId to, Bytes size) {
  if (from == to) return {.demand = std::make_shared<const Demand>()};
  const CollectiveGroup pair(cluster, library, {from, to});
  return timings(pair, send_pattern(pair)).front().transfer(size);
}

}  // namespace clustersim
