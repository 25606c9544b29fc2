#pragma once

#include "workloads/job/usage.h"
#include "workloads/operations/site/facility.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

// What one GPU of each node group is charged.
std::vector<GpuRates> gpu_rates(const Equipment& equipment);

// Adds energy and money to the result of a run: to its cluster, to each job, and as its `site`, `cost` and `cloud`.
// `charges` are by job, in the scenario's order.
void settle_accounts(const Scenario& scenario, const Facility& facility, const Equipment& equipment, const Usage& usage,
                     std::span<const Charges> charges, Result& result);

}  // namespace clustersim
