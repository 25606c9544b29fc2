#pragma once

#include <optional>

#include "analysis/trust/error_range.h"
#include "analysis/trust/evidence.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

// How far one job's results can be trusted. docs/models/intervals.md has the method.
struct Trust {
  Features features;
  std::vector<ErrorRange> ranges;  // for each of `features.figures`; empty when no measurement applies at all
  Evidence evidence;
};

// None for a job that is not modelled, or got nothing done. `hash_luck` is as the next function gives it.
std::optional<Trust> trust_in(const Scenario& scenario, const Job& job, const Outcome& outcome, double hash_luck = 0);
// How far other hashings of ECMP could move the time of the job at this place, as a logarithm.
double hash_luck_of(const Result& result, std::size_t job);

// Declares the job's `interval` and `evidence`. Without a workload, the keys that all kinds have.
void report_trust(Metrics& metrics, const Workload* workload, const JobResult& job, const Trust& trust);

// A feature's value, as results and files give it.
std::string text_of(const Feature& feature);

}  // namespace clustersim
