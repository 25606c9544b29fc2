#pragma once

#include "workloads/job/arrival.h"
#include "workloads/job/job.h"

namespace clustersim {

struct JobTemplate {
  std::string name;
  double weight = 1;
  // Draws every number that is a distribution, each from a branch named after its key. Throws InputError when the
  // numbers drawn make no valid job.
  std::function<Job(const RandomStream&)> draw;
};

// Submits many jobs, drawn from templates. It holds no GPUs itself.
struct StreamWorkload : Workload {
  Load load;
  std::vector<JobTemplate> mix;

  GpuRequest request() const override { return {}; }
  std::unique_ptr<Run> start(const Allocation& allocation) const override;
};

}  // namespace clustersim
