#pragma once

#include <optional>

#include "workloads/kinds/serving/serving.h"
#include "workloads/simulation/simulation.h"

// These take a serving job, and run it alone. InputErrors have paths from the top of the scenario.
namespace clustersim {

// Of a service's results: it is not overloaded, and meets its SLO. Without one, it rejects nothing and keeps up
// with its peaks.
bool serves_well(const Figures& results);

// The same traffic at another mean rate. Arrivals that have no rate become Poisson.
ServingWorkload at_rate(ServingWorkload service, Frequency rate);

struct SizedService {
  ServingWorkload service;
  Figures results;
};

// The fewest replicas that serve the traffic well, on a cluster grown to suit. Throws InputError when no number does.
SizedService fewest_replicas(const Scenario& setting, const Job& job);

// Fills in `replicas: auto` and `parallel: auto`, with the fewest GPUs that serve the traffic well. If the replicas are
// given and no layout is enough, it takes the one that comes nearest.
ServingWorkload sized_service(const Scenario& setting, const Job& job);

}  // namespace clustersim
