#pragma once

#include <span>

#include "workloads/job/job.h"

namespace clustersim {

struct SlowGpu {
  GpuId gpu = 0;
  double slowdown = 1;

  bool operator==(const SlowGpu&) const = default;
};

// Both throw InputError, with the path {"slow_gpus"}. The second also warns of a GPU that the job was not given.
void check_slow_gpus_differ(std::span<const SlowGpu> slow_gpus);
void check_slow_gpus(const Allocation& allocation, std::span<const SlowGpu> slow_gpus);

JobRepair slow_gpu_repair(SlowGpu slow, std::function<void(Job&)> apply);

// One for each of the `slow_gpus` of a kind that has that key.
template <class Kind>
std::vector<JobRepair> slow_gpu_repairs(const Kind& workload) {
  std::vector<JobRepair> repairs;
  repairs.reserve(workload.slow_gpus.size());
  for (const SlowGpu& slow : workload.slow_gpus) {
    repairs.push_back(slow_gpu_repair(slow, [gpu = slow.gpu](Job& job) {
      Kind repaired = workload_as<Kind>(job);
      std::erase_if(repaired.slow_gpus, [gpu](const SlowGpu& one) { return one.gpu == gpu; });
      job = with_workload(job, std::move(repaired));
    }));
  }
  return repairs;
}

}  // namespace clustersim
