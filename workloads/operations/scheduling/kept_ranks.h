#pragma once

#include <vector>

#include "workloads/operations/scheduling/allocator.h"

namespace clustersim {

// The order of a job's nodes from one start to the next. When it gets nearly the same nodes again on a non-blocking
// fabric, they keep their ranks, and each newcomer takes those of a node that is missing, as a spare does.
class KeptRanks {
 public:
  // Reorders the GPUs that the job is given now. `last` are those that it had before.
  void arrange(const Allocator& allocator, const std::vector<GpuId>& last, std::vector<GpuId>& gpus);

 private:
  // The GPU sets, as a placement policy last ordered them. A repaired node goes back to its place here, or else the
  // job would be ever more scattered.
  std::vector<int> home_;
};

}  // namespace clustersim
