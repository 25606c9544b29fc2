#include "workloads/job/slow_gpus.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.h"
#include "workloads/job/job.h"
#include "workloads/job/world.h"

namespace clustersim {

void check_slow_gpus_differ(std::span<const SlowGpu> slow_gpus) {
  for (auto slow = slow_gpus.begin(); slow != slow_gpus.end(); ++slow) {
    if (std::ranges::find(slow_gpus.begin(), slow, slow->gpu, &SlowGpu::gpu) == slow) continue;
    throw InputError(fmt::format("GPU {} is listed twice. Give it one slowdown.", slow->gpu), {"slow_gpus"});
  }
}

void check_slow_gpus(const Allocation& allocation, std::span<const SlowGpu> slow_gpus) {
  const int gpus = allocation.world.cluster.gpu_count();
  for (const SlowGpu& slow : slow_gpus) {
    if (slow.gpu >= gpus) {
      throw InputError(fmt::format("There is no GPU {}: the cluster's are 0 to {}.", slow.gpu, gpus - 1),
                       {"slow_gpus"});
    }
    if (std::ranges::find(allocation.gpus, slow.gpu) != allocation.gpus.end()) continue;
    allocation.world.warn(allocation.job,
                          fmt::format("slow GPU {} is not one of its GPUs, so it has no effect.", slow.gpu));
  }
}

JobRepair slow_gpu_repair(SlowGpu slow, std::function<void(Job&)> apply) {
  return {RepairKind::slow_gpu, fmt::format("repair GPU {}, which takes {:g} times as long", slow.gpu, slow.slowdown),
          std::move(apply)};
}

}  // namespace clustersim
