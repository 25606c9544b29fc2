#pragma once

#include "workloads/simulation/simulation.h"

namespace clustersim {

// Fills in every `auto`: each job's layout and replicas as if it had the cluster to itself, and then the node counts.
// The loader does this unless `Overrides::sizing` is off. Throws InputError, with a path from the top of the scenario.
void size_scenario(Scenario& scenario);

// The same for one job.
Job sized_job(const Scenario& setting, Job job);

// Whether it leaves anything to `sized_job`.
bool is_open(const Job& job);

}  // namespace clustersim
