#pragma once

#include "workloads/job/job.h"

namespace clustersim {

struct Flow {
  Seconds start;  // from the job's start
  GpuId src, dst;
  Bytes bytes;
};

// Background traffic between GPUs that it does not hold.
struct FlowsWorkload : Workload {
  std::shared_ptr<const std::vector<Flow>> flows;  // in the input's order

  GpuRequest request() const override;
  std::unique_ptr<Run> start(const Allocation& allocation) const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  JobTraits traits() const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
};

}  // namespace clustersim
