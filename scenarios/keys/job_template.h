#pragma once

#include "scenarios/language/form.h"
#include "workloads/kinds/stream.h"

namespace clustersim {

// The `job` of a stream's template. It sets `entry.draw`, which reads the job's keys again with new random numbers.
Slot template_slot(JobTemplate& entry);

// Has `size` fill in `parallel: auto` in each job that the template draws.
void size_draws(JobTemplate& entry, std::function<void(Job&)> size);

// Jobs that show how large the template's get: the one with every number at its highest, and a few random ones. Throws
// InputError when the GPUs that they ask for have no limit.
std::vector<Job> largest_jobs(const JobTemplate& entry);

}  // namespace clustersim
