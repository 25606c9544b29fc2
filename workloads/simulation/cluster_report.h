#pragma once

#include "sim/results/figures.h"
#include "workloads/job/world.h"

namespace clustersim {

// Once all jobs have ended: writes the trace's /gpus, /links and /series, and gives the summary's `cluster`.
void trace_cluster(const World& world, Time makespan, std::optional<Power> idle_power, double pue);
Figures cluster_figures(const World& world, Time makespan, Figures failures);

}  // namespace clustersim
