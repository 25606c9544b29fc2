#pragma once

#include "workloads/kinds/serving/search/steady_state.h"

// These take a serving job, and run it alone. InputErrors have paths from the top of the scenario.
namespace clustersim {

// The same traffic at another mean rate. Arrivals that have no rate become Poisson.
ServingWorkload at_rate(ServingWorkload service, Frequency rate);

struct SizedService {
  ServingWorkload service;
  SteadyTrial trial;
};

// The fewest replicas, in the pools that are `auto`, that sustain the traffic on a cluster grown to suit. Throws
// InputError when no number does.
SizedService fewest_replicas(const Scenario& setting, const Job& job);

}  // namespace clustersim
