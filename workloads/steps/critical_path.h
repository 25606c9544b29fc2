#pragma once

#include <span>

#include "workloads/steps/program.h"

namespace clustersim {

// Times that a step cannot beat. They need no events, so they are far quicker to find than a run.
struct CriticalPath {
  Seconds uncontended;  // the longest path, if each transfer had the network to itself
  Seconds least;        // also, no link carries more than it can between its first transfer and its last
};

CriticalPath critical_path(const Program& program, std::span<const Bandwidth> capacities);
// Its `uncontended` alone, which takes no table of the links.
Seconds longest_path(const Program& program, std::span<const Bandwidth> capacities);

}  // namespace clustersim
