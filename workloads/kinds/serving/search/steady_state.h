#pragma once

#include "workloads/kinds/serving/results.h"
#include "workloads/simulation/simulation.h"

// How a service does when its traffic, at its busiest, is kept up for long. These take a scenario from `alone_in` or
// `with_room_for`. Its `count`, `duration`, `until` and `warm_up` have no bearing on the answer.
namespace clustersim {

inline constexpr double most_trial_requests = 100'000;  // unless it takes more to fill the service or to see its bursts

// What a trial is for. It runs no longer than that needs.
enum class TrialAim : std::uint8_t {
  load,     // the offered loads
  hint,     // whether it clearly fails, at little cost
  verdict,  // `sustains`
  figures   // also the latencies of a service that fails
};

struct SteadyTrial {
  const ServiceResults& results() const { return outcome.results<ServiceResults>(); }
  // Those that show why it fails.
  const ServiceResults& worst() const { return in_a_swell ? *in_a_swell : results(); }

  Outcome outcome;
  TrialAim aim = TrialAim::verdict;
  bool sustains = false;  // it serves well, and by more than the noise of the sample
  bool fails = false;     // it does not; but a hint passes if it is only too close to call
  double requests = 0;    // of its last run
  double effort = 0;      // of all its runs, in requests: about the time that they took, but the same on every machine
  std::optional<ServiceResults> in_a_swell = {};  // if it fails only with slightly more traffic
};

// Requests that all come at once, or a log of just a few, have no steady state, and are run as they are. An
// `earlier` trial of the same service says how long this one must be.
SteadyTrial run_steady(Scenario alone, TrialAim aim, const SteadyTrial* earlier = nullptr);

}  // namespace clustersim
