#pragma once

#include <optional>
#include <span>
#include <vector>

#include "topology/placement_pattern.h"
#include "workloads/steps/program.h"

namespace clustersim {

// A Program that was written for one placement, and can be moved to any other of the same pattern.
class PortableProgram {
 public:
  // None if it uses links of other nodes than its own.
  static std::optional<PortableProgram> of(const Program& program, const Cluster& cluster, std::span<const GpuId> gpus,
                                           const PlacementPattern& pattern);

  Program moved_to(std::span<const GpuId> gpus, const PlacementPattern& pattern) const;
  std::size_t size() const;  // about its bytes

 private:
  Program program_;              // with ranks for GPUs, and no demands
  std::vector<Demand> demands_;  // a node's own trunk is written as ~ its place in the pattern
  std::vector<int> demand_of_;   // by task; negative for none
};

}  // namespace clustersim
