#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topology/cluster.h"

namespace clustersim {

// Where some GPUs are, as far as the routes among them and to their stores can tell. Two placements with the same `key`
// have the same routes, but for the `trunks` of their own nodes, which correspond one to one and in ascending order.
struct PlacementPattern {
  std::vector<std::int32_t> key;
  std::vector<LinkId> trunks;
};

PlacementPattern pattern_of(const Cluster& cluster, std::span<const GpuId> gpus);

}  // namespace clustersim
