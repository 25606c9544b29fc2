#pragma once

#include "workloads/operations/scenario.h"

// These throw InputError, with a path from the top of the scenario.
namespace clustersim {

// Fills in every `auto`: each job's own as if it had the cluster to itself, and then the node counts. The loader does
// this unless `Overrides::sizing` is off.
void size_scenario(Scenario& scenario);

inline Job sized_job(const Scenario& setting, const Job& job) {
  return with_workload(job, job.workload->sized(setting, job));
}

// How many GPUs the cluster has, unless a count of nodes is still `auto`.
std::optional<std::int64_t> known_gpus(const Scenario& scenario);

// Gives each node group whose count is `auto` enough nodes to run all the jobs at once; of a stream, its largest job.
void choose_node_counts(Scenario& scenario);

}  // namespace clustersim
