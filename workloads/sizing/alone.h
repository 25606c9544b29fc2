#pragma once

#include "workloads/operations/scenario.h"

// Searches, studies and the cloud judge a job by running it with the cluster to itself. InputErrors have paths from the
// top of the scenario.
namespace clustersim {

// The setting with no other job, failures or cloud, and with enough nodes where their count is `auto`.
Scenario alone_in(const Scenario& setting, Job job);
// The same, with nodes added if the job needs more.
Scenario with_room_for(const Scenario& setting, const Job& job);

}  // namespace clustersim
