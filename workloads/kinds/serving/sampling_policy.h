#pragma once

// Which services are sampled, and how much of their time is simulated. docs/models/serving.md has the reasons.

#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// A service's time is cut into cycles. Each opens with a window that is simulated and stands for all of it.
struct SamplingPlan {
  Seconds cycle;
  Seconds span;               // in which requests are expected
  double requests = 0;        // that are expected
  double to_warm_caches = 0;  // the requests after which the prefix caches no longer change
};

// None for a service that is simulated in full. `longest` is the time until it is stopped.
std::optional<SamplingPlan> sampling_plan(const ServingWorkload& service, Seconds longest);

// What the last windows have shown, and what the next cycle brings.
struct ServiceState {
  double load = 0;      // the arrival rate over the capacity
  double variance = 1;  // of the gaps between arrivals, over that of Poisson arrivals
  Seconds latency, queueing;
  double misses = 0;          // of the SLO, that the cycle is expected to have
  double misses_allowed = 1;  // in the whole run, or those so far if they are more
  double allowance_used = 0;  // the share of requests that have missed so far, over the share that may
};

// About the time in which the service forgets how full it was. Infinite near an overload.
Seconds memory_of(const ServiceState& state);
// The share of the next cycle to simulate. It may be above 1.
double share_to_simulate(const SamplingPlan& plan, const ServiceState& state);

}  // namespace clustersim
