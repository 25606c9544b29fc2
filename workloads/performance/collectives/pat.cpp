// Parallel aggregated trees (Jeaugey, 2025): an all-gather or reduce-scatter in logarithmic steps, for one rank on each
// node. Each step joins ranks twice as far apart as the last, and carries half as much.

#include <algorithm>
#include <bit>

#include "workloads/performance/collectives/algorithm.h"
#include "workloads/performance/collectives/network_hop.h"

namespace clustersim {
namespace {

// NCCL's own estimate (src/graph/tuning.cc). No measurement checks it.
constexpr double pat_efficiency = 0.75;
constexpr double pat_steps_in_a_hop = 3.5;
constexpr Seconds pat_time_per_rank{2.8e-6};

std::optional<std::string> pat_needs(const CollectiveGroup& group) {
  if (group.largest_island == 1) return std::nullopt;
  return "one of the job's GPUs in each server or NVLink domain, as `placement.gpus_per_node: 1` gives";
}

// Each rank sends to the one so far ahead.
struct PatStep {
  int distance;
  double weight;
};

std::vector<PatStep> pat_steps(const CollectiveGroup& group) {
  std::vector<PatStep> steps;
  for (int distance = 1; distance < group.size(); distance *= 2) {
    // The parts whose whole way is an odd multiple of this distance end it with this step.
    const int parts = ((group.size() - 1) / distance + 1) / 2;
    steps.push_back({distance, 1.0 * parts * group.rings});
  }
  return steps;
}

bool has_one_way_out(const CollectiveGroup& group) {
  return std::ranges::all_of(group.islands, [&](const Island& island) {
    return island.heads.size() == 1 && group.cluster.nics_connected(island.heads[0].nic, group.islands[0].heads[0].nic);
  });
}

// Where each rank has one NIC that reaches all the others, every step takes the same way through the servers.
void add_steps_by_own_nics(Pattern& pattern, const CollectiveGroup& group, const std::vector<PatStep>& steps) {
  const auto nic = [&](int rank) { return group.islands[rank].heads.front().nic; };
  const int ranks = group.size();
  double weight = 0;
  for (const PatStep& step : steps) weight += step.weight;
  std::vector<Seconds> to_nic(ranks), from_nic(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    to_nic[rank] = group.cluster.route_to_nic(group.ranks[rank], nic(rank), weight, pattern.weights);
    from_nic[rank] = group.cluster.route_from_nic(nic(rank), group.ranks[rank], weight, pattern.weights);
  }
  pattern.crossings.reserve(steps.size() * ranks);
  for (const PatStep& step : steps) {
    for (int from = 0; from < ranks; ++from) {
      const int to = (from + step.distance) % ranks;
      pattern.crossings.push_back({Crossing::Ends::nics,
                                   nic(from),
                                   nic(to),
                                   step.weight,
                                   {.count = group.channels_per_nic},
                                   to_nic[from],
                                   from_nic[to]});
    }
  }
}

Pattern pat_pattern(const CollectiveGroup& group, CollectiveOp /*op*/) {
  const int ranks = group.size();
  const bool tuned = group.library.tuned;
  Pattern pat{.share = 1.0 / ranks / group.rings,
              .network = {.count = (std::bit_width(static_cast<unsigned>(ranks)) - 1) / pat_steps_in_a_hop},
              .fixed = tuned ? pat_time_per_rank * ranks : Seconds{},
              .protocols = Pattern::Protocols::simple,
              .nic_efficiency = tuned ? pat_efficiency : 1};
  if (has_one_way_out(group)) {
    add_steps_by_own_nics(pat, group, pat_steps(group));
    return pat;
  }
  for (const auto& [distance, weight] : pat_steps(group)) {
    for (int rank = 0; rank < ranks; ++rank) {
      add_network_hop(pat, group,
                      {.from = group.islands[rank],
                       .to = group.islands[(rank + distance) % ranks],
                       .weight = weight,
                       .channels = {.count = group.channels_per_nic}});
    }
  }
  return pat;
}

}  // namespace

CollectiveAlgorithm pat_algorithm() {
  return {.ops = {CollectiveOp::all_gather, CollectiveOp::reduce_scatter},
          .needs = pat_needs,
          .pattern = pat_pattern,
          .gathers_as_it_scatters = true,
          .enabled = &CollectiveLibrary::pat};
}

}  // namespace clustersim
