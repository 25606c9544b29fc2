#include "workloads/performance/collectives/group.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "sim/error.h"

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

}  // namespace

CollectiveGroup::CollectiveGroup(const Cluster& hardware, const CollectiveLibrary& constants, std::vector<GpuId> gpus)
    : cluster(hardware), library(constants), ranks(std::move(gpus)) {
  std::vector<GpuId> sorted = ranks;
  std::ranges::sort(sorted);
  for (const GpuId gpu : sorted) {
    if (islands.empty() || cluster.domain_of(gpu) != cluster.domain_of(islands.back().gpus.back()))
      islands.emplace_back();
    islands.back().gpus.push_back(gpu);
  }
  for (Island& island : islands) {
    find_how_joined(cluster, island);
    largest_island = std::max(largest_island, island.size());
  }
  if (!networked()) return;
  channels = std::numeric_limits<int>::max();
  for (Island& island : islands) {
    find_heads(cluster, island);
    channels = std::min(channels, static_cast<int>(island.heads.size()));
  }
}

}  // namespace clustersim
