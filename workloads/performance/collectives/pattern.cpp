#include "workloads/performance/collectives/pattern.h"

#include <algorithm>

#include "workloads/performance/collectives/staging.h"

namespace clustersim {
namespace {

void note_inside_hop(Pattern& pattern, const CollectiveGroup& group, const LinkTechnology& technology, Seconds route) {
  pattern.inside.slowest = std::max(pattern.inside.slowest, route + technology.hop.value_or(group.library.inside_hop));
}

}  // namespace

Seconds route_crossing(const Cluster& cluster, const Crossing& crossing, std::uint64_t hash,
                       std::vector<LinkWeight>& trunks) {
  const auto& [ends, from, to, weight, channels, to_nic, from_nic] = crossing;
  const double part = weight / channels.count;
  Seconds latency;
  for (int channel = channels.first; channel < channels.first + channels.count; ++channel) {
    latency = ends == Crossing::Ends::nics ? cluster.route_between_nics(from, to, part, trunks, hash + channel)
                                           : cluster.route(from, to, part, trunks, hash + channel);
  }
  return to_nic + latency + from_nic;
}

void add_inside_hop(Pattern& pattern, const CollectiveGroup& group, GpuId from, GpuId to, double weight) {
  if (weight <= 0) return;
  const Path path = group.cluster.path(from, to);
  Seconds route = group.cluster.route(from, to, weight, pattern.weights);
  const bool declined = declines_p2p(group, from, path);
  if (declined) route += add_staging(group.cluster, from, weight, pattern.weights);
  note_inside_hop(pattern, group, *path.technology, route);
  pattern.farthest = std::max(pattern.farthest, path.kind);
  pattern.through_host = pattern.through_host || path.through_host || declined;
}

void note_network_hop(Pattern& pattern, const CollectiveGroup& group, Seconds latency) {
  const LinkTechnology& fabric = group.cluster.spec().fabric.technology;
  pattern.network.slowest = std::max(pattern.network.slowest, latency + fabric.hop.value_or(group.library.network_hop));
}

void add_chains(Pattern& pattern, const CollectiveGroup& group, const Island& island, const std::vector<double>& starts,
                double weight, Direction direction) {
  const int size = island.size();
  const int neighbours = island.joined == Island::Joined::by_mesh ? size - 1 : std::min(1, size - 1);
  for (int member = 0; member < size; ++member) {
    for (int back = 1; back <= neighbours; ++back) {
      GpuId from = island.gpus[(member + size - back) % size];
      GpuId to = island.gpus[member];
      if (direction == Direction::against) std::swap(from, to);
      add_inside_hop(pattern, group, from, to, weight * (1 - starts[member]) / neighbours);
    }
  }
}

std::vector<double> head_shares(const Island& island) {
  std::vector<double> shares(island.gpus.size());
  if (island.heads.empty() && island.joined == Island::Joined::by_pcie) {
    shares.front() = 1;
  } else if (island.heads.empty()) {
    std::ranges::fill(shares, 1.0 / island.size());
  }
  for (const Head& head : island.heads) shares[head.member] += 1 / static_cast<double>(island.heads.size());
  return shares;
}

void add_switch_stage(Pattern& pattern, const CollectiveGroup& group, const Island& island, double up, double down) {
  const Cluster& cluster = group.cluster;
  for (const GpuId gpu : island.gpus) {
    Seconds route = cluster.route_to_nvswitch(gpu, up, pattern.weights);
    route += cluster.route_from_nvswitch(gpu, down, pattern.weights);
    note_inside_hop(pattern, group, cluster.gpu(gpu).peer_link.technology, route);
  }
}

}  // namespace clustersim
