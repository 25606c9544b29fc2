#pragma once

#include "workloads/job/world.h"

namespace clustersim {

// Writes the trace's /gpus, /links and /series, once all jobs have ended.
void trace_cluster(const World& world, Time makespan, std::optional<Power> idle_power, double pue);

}  // namespace clustersim
