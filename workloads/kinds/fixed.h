#pragma once

#include "workloads/job/job.h"

namespace clustersim {

struct FixedCheckpoints {
  std::optional<Seconds> interval;  // none: Daly's optimum
  Seconds overhead;
};

// Holds GPUs for a time that is the same on any hardware, but for its node group's `speed`. It counts as computing, so
// a power cap slows it.
struct FixedWorkload : Workload {
  int gpus = 1;
  Seconds duration;
  double gpu_fraction = 1;
  std::optional<FixedCheckpoints> checkpoint;
  int instance_gpus = 0;  // of each instance of a replayed job that has several, which need not share nodes

  GpuRequest request() const override;
  std::optional<Seconds> run_time(double pace) const override;
  std::unique_ptr<Run> start(const Allocation& allocation) const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  JobTraits traits() const override;
  KindTraits kind() const override { return {.ignores_hardware = true}; }
};

}  // namespace clustersim
