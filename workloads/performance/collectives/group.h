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
  std::vector<Island> islands;  // in the order of their first ranks, which is that of rings and trees
  int largest_island = 0;
  int rings = 1;  // a hop's weight: one for each NIC of the island that has fewest
  // How many paths ECMP hashes a NIC's part of a ring, or a message to one peer, over. Other routings need only 1.
  int channels_per_nic = 1, channels_per_peer = 1;
  std::uint64_t hash = 0;  // groups do not share connections, even where they share NICs

  int size() const { return static_cast<int>(ranks.size()); }
  int island_count() const { return static_cast<int>(islands.size()); }
  bool networked() const { return islands.size() > 1; }
};

// For ECMP, to which a channel adds its number.
std::uint64_t hash_of_group(std::span<const GpuId> ranks);

}  // namespace clustersim
