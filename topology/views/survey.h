#pragma once

#include "sim/results/figures.h"
#include "topology/cluster.h"

namespace clustersim {

// The most that the first half of the nodes can send to the second over the fabric, at nominal rates. Without a fabric,
// the same for the GPUs.
Bandwidth bisection_bandwidth(const Cluster& cluster);

// The parts list, bisection bandwidth, hop counts and each server's matrix of paths.
Figures survey(const Cluster& cluster);

}  // namespace clustersim
