#pragma once

#include "workloads/kinds/serving/results.h"
#include "workloads/simulation/simulation.h"

// How a service does when its traffic, at its busiest, is kept up for long. These take a scenario from `alone_in` or
// `with_room_for`. Its `count`, `duration`, `until` and `warm_up` have no bearing on the answer.
namespace clustersim {

// What a trial is for. It runs no longer than that needs.
enum class TrialAim : std::uint8_t {
  load,     // the offered loads
  hint,     // whether it clearly fails, at little cost
  verdict,  // `sustains`
  figures   // also the latencies of a service that fails
};

struct SteadyTrial {
  const ServiceResults& results() const { return outcome.results<ServiceResults>(); }

  Outcome outcome;
  bool sustains = false;  // it serves well, and by more than the noise of the sample
};

// Requests that all come at once, or a log of just a few, have no steady state, and are run as they are.
SteadyTrial run_steady(Scenario alone, TrialAim aim);

}  // namespace clustersim
