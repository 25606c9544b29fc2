#pragma once

#include <cstdint>
#include <vector>

#include "topology/cluster.h"
#include "workloads/performance/collectives/library.h"

namespace clustersim {

// A NIC that a group may use, and the rank that drives it.
struct Head {
  NicId nic;
  int member;  // in Island::gpus
};

// The ranks of a group that reach each other without the network: those of one server, or of one NVLink domain.
struct Island {
  enum class Joined : std::uint8_t { by_switch, by_mesh, by_pcie };  // NVLink pairs are joined by PCIe

  std::vector<GpuId> gpus;  // ascending, which keeps neighbours together
  std::vector<Head> heads;  // empty when the group is one island
  Joined joined = Joined::by_pcie;
  bool peer_links = false;  // whether its GPUs use only NVLink or xGMI between them
  bool nvls = false;        // whether its switches reduce and multicast

  int size() const { return static_cast<int>(gpus.size()); }
};

// A communicator's ranks, as the algorithms see them.
struct CollectiveGroup {
  // Throws InputError when the GPUs cannot reach each other.
  CollectiveGroup(const Cluster& hardware, const CollectiveLibrary& constants, std::vector<GpuId> gpus);

  const Cluster& cluster;
  const CollectiveLibrary& library;
  std::vector<GpuId> ranks;
  std::vector<Island> islands;
  int largest_island = 0;
  int channels = 1;  // the connections of one hop: one for each NIC of the island that has fewest

  int size() const { return static_cast<int>(ranks.size()); }
  int island_count() const { return static_cast<int>(islands.size()); }
  bool networked() const { return islands.size() > 1; }
};

}  // namespace clustersim
