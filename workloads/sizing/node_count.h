#pragma once

#include "workloads/simulation/simulation.h"

namespace clustersim {

// Gives each node group whose count is `auto` enough nodes to run all the jobs at once; of a stream, its largest job.
// Throws InputError, with a path from the top of the scenario.
void choose_node_counts(Scenario& scenario);

}  // namespace clustersim
