#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "workloads/simulation/simulation.h"

// Searches judge a job by running variants of it with the cluster to itself. InputErrors have paths from the top of
// the scenario.
namespace clustersim {

template <class Kind>
const Kind* workload_as(const Job& job) {
  return dynamic_cast<const Kind*>(job.workload.get());
}

template <class Kind>
Job with_workload(Job job, Kind workload) {
  job.workload = std::make_shared<const Kind>(std::move(workload));
  return job;
}

// The setting with no other job, failures or cloud, and with enough nodes where their count is `auto`.
Scenario alone_in(const Scenario& setting, Job job);
// The same, with nodes added if the job needs more.
Scenario with_room_for(const Scenario& setting, const Job& job);

Result run_unrecorded(const Scenario& scenario);
// The results of the scenario's first job.
Figures run_trial(const Scenario& scenario);

// Nothing, or false, when the figure is null or missing.
std::optional<double> number_if_known(const Figures& figures, std::string_view path);
bool is_true(const Figures& figures, std::string_view path);

}  // namespace clustersim
