#include "workloads/performance/collectives/communicator.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.h"

namespace clustersim {
namespace {

std::optional<std::string> unmet_need(const CollectiveAlgorithm& algorithm, const CollectiveGroup& group) {
  return algorithm.needs != nullptr && group.size() > 1 ? algorithm.needs(group) : std::nullopt;
}

std::vector<Timing> timings_of(const CollectiveAlgorithm& algorithm, const CollectiveGroup& group, CollectiveOp op) {
  if (group.size() > 1) return timings(group, algorithm.pattern(group, op));
  return {{.protocol = "simple", .demand = std::make_shared<const Demand>()}};
}

bool is_hashed(const Cluster& cluster) { return cluster.spec().fabric.routing_used() == Routing::ecmp; }

Timing send_timing_on(const Cluster& cluster, const CollectiveLibrary& library, GpuId from, GpuId to) {
  const CollectiveGroup pair(cluster, library, {from, to});
  return timings(pair, send_pattern(pair)).front();
}

}  // namespace

// A degraded link must not speed a job up. It could, by steering the library away from a poor choice, or by a detour
// that happens to use idle links. So the choice and the highest speed are those of the sound cluster.
const std::vector<Communicator::Candidate>& Communicator::candidates_of(const Named<CollectiveAlgorithm>& algorithm,
                                                                        CollectiveOp op) {
  if (op == CollectiveOp::reduce_scatter && algorithm.value.gathers_as_it_scatters) op = CollectiveOp::all_gather;
  std::vector<Candidate>& candidates = by_algorithm_[{op, algorithm.name}];
  if (!candidates.empty()) return candidates;
  for (const Timing& timing : timings_of(algorithm.value, group_, op))
    candidates.push_back({&algorithm, timing, timing});
  if (group_.cluster.spec().degraded_links.empty()) return candidates;

  const CollectiveGroup repaired(group_.cluster.sound(), group_.library, group_.ranks);
  if (unmet_need(algorithm.value, repaired)) return candidates;
  for (const Timing& sound : timings_of(algorithm.value, repaired, op)) {
    for (Candidate& own : candidates) {
      if (own.timing.protocol != sound.protocol) continue;
      own.nominal = sound;
      own.timing.hold_to(sound, is_hashed(group_.cluster));
    }
  }
  return candidates;
}

const std::vector<Communicator::Candidate>& Communicator::candidates_for(CollectiveOp op, const std::string& asked) {
  std::vector<Candidate>& candidates = by_request_[{op, asked}];
  if (!candidates.empty()) return candidates;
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
    if (asked == "auto" && row->value.enabled != nullptr && !(group_.library.*row->value.enabled)) continue;
    std::ranges::copy(candidates_of(*row, op), std::back_inserter(candidates));
    if (!group_.library.tuned) break;
  }
  return candidates;
}

CollectivePlan Communicator::fastest(CollectiveOp op, Bytes size) {
  const auto time = [&](const Candidate& one) {
    return time_alone(one.timing.transfer(size), group_.cluster.capacities());
  };
  const Candidate& best = *std::ranges::min_element(candidates_for(op, "auto"), {}, time);
  return {best.algorithm->name, best.timing.transfer(size), best.timing.protocol};
}

const Communicator::Candidate& Communicator::best_of(const std::vector<Candidate>& candidates, Bytes size) {
  const Candidate* best = &candidates.front();
  Seconds least = best->nominal.estimate(size);
  for (const Candidate& candidate : std::span(candidates).subspan(1)) {
    if (const Seconds estimate = candidate.nominal.estimate(size); estimate < least) {
      least = estimate;
      best = &candidate;
    }
  }
  return *best;
}

CollectivePlan Communicator::plan(CollectiveOp op, Bytes size, const std::string& algorithm) {
  const Candidate& best = best_of(candidates_for(op, algorithm), size);
  return {best.algorithm->name, best.timing.transfer(size), best.timing.protocol};
}

Timing send_timing(const Cluster& cluster, const CollectiveLibrary& library, GpuId from, GpuId to) {
  Timing timing = send_timing_on(cluster, library, from, to);
  if (!cluster.spec().degraded_links.empty())
    timing.hold_to(send_timing_on(cluster.sound(), library, from, to), is_hashed(cluster));
  return timing;
}

Transfer plan_send(const Cluster& cluster, const CollectiveLibrary& library, GpuId from, GpuId to, Bytes size) {
  if (from == to) return {.demand = std::make_shared<const Demand>()};
  return send_timing(cluster, library, from, to).transfer(size);
}

}  // namespace clustersim
