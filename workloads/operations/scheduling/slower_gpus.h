#pragma once

#include <span>
#include <string>
#include <vector>

#include "workloads/operations/scheduling/allocator.h"

namespace clustersim {

// For each pool of a job that has just started on `gpus`: whether much faster ones were idle, or it got parts of GPUs
// on a cluster that has whole ones. A job that chose its GPUs gets neither.
std::vector<std::string> slower_gpu_warnings(const Cluster& cluster, const Allocator& allocator, const Job& job,
                                             const Footprint& footprint, std::span<const GpuId> gpus);

}  // namespace clustersim
