#pragma once

#include "workloads/kinds/serving/results.h"
#include "workloads/simulation/simulation.h"

// These take a serving job, and run it alone. InputErrors have paths from the top of the scenario.
namespace clustersim {

// The same traffic at another mean rate. Arrivals that have no rate become Poisson.
ServingWorkload at_rate(ServingWorkload service, Frequency rate);

struct SizedService {
  ServingWorkload service;
  Outcome outcome;

  const ServiceResults& results() const { return outcome.results<ServiceResults>(); }
};

// The fewest replicas that serve the traffic well, on a cluster grown to suit. Throws InputError when no number does.
SizedService fewest_replicas(const Scenario& setting, const Job& job);

}  // namespace clustersim
