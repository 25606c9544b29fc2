#include "workloads/performance/collectives/group.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "sim/error.h"
#include "sim/random.h"

namespace clustersim {
namespace {

void find_how_joined(const Cluster& cluster, Island& island) {
  const Server& server = cluster.server(cluster.node_of(island.gpus.front()));
  island.peer_links = server.interconnect != Interconnect::pcie && server.has_p2p();
  for (int i = 1; i < island.size() && island.peer_links; ++i) {
    island.peer_links = cluster.path(island.gpus[i - 1], island.gpus[i]).kind == PathClass::peer;
  }
  if (!island.peer_links) return;
  island.joined = cluster.on_nvswitch(island.gpus.front()) ? Island::Joined::by_switch : Island::Joined::by_mesh;
  island.nvls = island.joined == Island::Joined::by_switch && server.gpu.peer_link.technology.sharp;
}

void find_heads(const Cluster& cluster, Island& island) {
  for (int member = 0; member < island.size(); ++member) {
    for (const NicId nic : cluster.nics_near(island.gpus[member])) island.heads.push_back({nic, member});
  }
  std::ranges::stable_sort(island.heads, {}, &Head::nic);
  const auto repeats = std::ranges::unique(island.heads, {}, &Head::nic);
  island.heads.erase(repeats.begin(), repeats.end());
  if (island.heads.empty()) {
    throw InputError(fmt::format("{} cannot reach the job's GPUs in other servers: it has no working NIC.",
                                 cluster.device_name(cluster.device_of(island.gpus.front()))));
  }
}

std::vector<Island> islands_of(const Cluster& cluster, const std::vector<GpuId>& ranks) {
  std::vector<Island> islands;
  std::map<int, std::size_t> by_domain;
  for (const GpuId gpu : ranks) {
    const auto [entry, is_new] = by_domain.try_emplace(cluster.domain_of(gpu), islands.size());
    if (is_new) islands.emplace_back();
    islands[entry->second].gpus.push_back(gpu);
  }
  for (Island& island : islands) std::ranges::sort(island.gpus);
  return islands;
}

// As NCCL 2.30 counts them (src/graph/connect.cc and paths.cc).
void open_channels(CollectiveGroup& group) {
  constexpr int most_channels = 64;
  constexpr Bandwidth fastest_ring{50e9}, peer_channel{14e9};
  const CollectiveLibrary& library = group.library;
  const Bandwidth nic = group.cluster.server(group.cluster.node_of(group.ranks.front())).nics.rate;
  // Its search lays a ring over each NIC, or more over a very fast one, and each is run twice. Few fast ones are run
  // four times.
  int per_nic = 2 * static_cast<int>(std::ceil(nic / fastest_ring));
  if (nic >= fastest_ring && per_nic * group.rings < 16) per_nic *= 2;
  per_nic = std::max(1, std::min(per_nic, most_channels / group.rings));
  group.channels_per_nic = library.channels_per_nic.value_or(library.tuned ? per_nic : 1);
  // A peer gets enough to fill the NIC, until the peers would queue more than four deep on the group's channels.
  int per_peer = static_cast<int>(std::ceil(nic / peer_channel));
  while (per_peer > 1 && per_peer * group.size() > 4 * group.channels_per_nic * group.rings) per_peer /= 2;
  group.channels_per_peer = library.channels_per_peer.value_or(library.tuned ? per_peer : 1);
  group.hash = hash_of_group(group.ranks);
}

}  // namespace

std::uint64_t hash_of_group(std::span<const GpuId> ranks) {
  return mix(mix(ranks.front(), ranks.back()), ranks.size());
}

CollectiveGroup::CollectiveGroup(const Cluster& hardware, const CollectiveLibrary& constants, std::vector<GpuId> gpus)
    : cluster(hardware), library(constants), ranks(std::move(gpus)), islands(islands_of(cluster, ranks)) {
  for (Island& island : islands) {
    find_how_joined(cluster, island);
    largest_island = std::max(largest_island, island.size());
  }
  if (!networked()) return;
  rings = std::numeric_limits<int>::max();
  for (Island& island : islands) {
    find_heads(cluster, island);
    rings = std::min(rings, static_cast<int>(island.heads.size()));
  }
  if (cluster.spec().fabric.routing_used() != Routing::ecmp) return;
  open_channels(*this);
  if (cluster.spec().degraded_links.empty()) return;
  // A dead NIC earns it no more channels.
  const CollectiveGroup sound(cluster.sound(), library, ranks);
  channels_per_nic = sound.channels_per_nic;
  channels_per_peer = sound.channels_per_peer;
}

}  // namespace clustersim
