#pragma once

#include <span>

#include "workloads/job/world.h"
#include "workloads/kinds/execution_trace/compute_time.h"
#include "workloads/steps/program.h"

namespace clustersim {

// A trace's step on these GPUs, with ranks that are alike folded. Each stream keeps the order that it would have with
// no other job.
Program traced_program(const ExecutionTrace& trace, const TracedSpeed& speed, const World& world,
                       std::span<const GpuId> gpus);

}  // namespace clustersim
