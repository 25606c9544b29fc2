// The fabric's switches reduce: each island sends the data up once, over all its NICs, and gets the sum back.

#include <algorithm>

#include "workloads/performance/collectives/algorithm.h"

namespace clustersim {
namespace {

std::optional<std::string> sharp_needs(const CollectiveGroup& group) {
  if (!group.cluster.spec().fabric.sharp) return "switches that reduce, with `cluster.fabric.sharp: true`";
  if (!group.networked()) return "GPUs in two or more servers or NVLink domains, and these are in one";
  for (const Island& island : group.islands) {
    for (int channel = 0; channel < group.channels; ++channel) {
      if (!group.cluster.nics_connected(group.islands.front().heads[channel].nic, island.heads[channel].nic)) {
        return "the job's GPUs on the same rails in every server";
      }
    }
  }
  return std::nullopt;
}

Pattern sharp_pattern(const CollectiveGroup& group, CollectiveOp op) {
  const Cluster& cluster = group.cluster;
  Pattern sharp{.share = 1.0 / group.channels,
                .network = {.count = 1},
                .protocols = Pattern::Protocols::simple,
                .exponent = group.library.pipeline_exponent};
  if (nvls_hardware_needed(group)) {
    add_chain_all_reduce(sharp, group);
  } else {
    add_nvls_stage(sharp, group, op);
  }
  for (int channel = 0; channel < group.channels; ++channel) {
    std::vector<NicId> nics;
    Seconds in_server;
    for (const Island& island : group.islands) {
      const auto [nic, member] = island.heads[channel];
      const Seconds up = cluster.route_to_nic(island.gpus[member], nic, 1, sharp.weights);
      in_server = std::max(in_server, up + cluster.route_from_nic(nic, island.gpus[member], 1, sharp.weights));
      nics.push_back(nic);
    }
    note_network_hop(sharp, group, in_server + cluster.route_switch_tree(nics, 1, sharp.weights));
  }
  return sharp;
}

}  // namespace

CollectiveAlgorithm sharp_algorithm() {
  return {.ops = {CollectiveOp::all_reduce}, .needs = sharp_needs, .pattern = sharp_pattern};
}

}  // namespace clustersim
