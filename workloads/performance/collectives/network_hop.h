#pragma once

#include <cstdint>
#include <optional>

#include "workloads/performance/collectives/pattern.h"

namespace clustersim {

// Data leaves an island from the head's own GPU, or from the one before it, where a chain ends.
enum class Exit : std::uint8_t { at_head, before_head };

struct NetworkHop {
  const Island& from;
  const Island& to;
  double weight;
  Channels channels;  // of each NIC
  Exit exit = Exit::at_head;
};

// Evenly over the heads of both islands, and along rails wherever they match.
void add_network_hop(Pattern& pattern, const CollectiveGroup& group, const NetworkHop& hop);

// A NIC on the receiver's rail by which a GPU reaches it: of its server, or of its NVLink domain if its NVLink works.
std::optional<NicId> nic_toward(const Cluster& cluster, GpuId gpu, NicId receiver);
// Routes from a GPU to such a NIC: through the GPU beside it where NVLink leads there (PXN), else over PCIe.
Seconds forward_to_nic(Pattern& pattern, const Cluster& cluster, GpuId gpu, NicId nic, double weight);

}  // namespace clustersim
