#pragma once

#include "workloads/operations/scenario.h"

namespace clustersim {

using Repair = RepairOf<Scenario>;

// All that might make a sized scenario faster without new hardware, but for layouts.
std::vector<Repair> repair_candidates(const Scenario& scenario);

}  // namespace clustersim
