#pragma once

#include "workloads/job/job.h"

namespace clustersim {

struct FixedCheckpoints {
  std::optional<Seconds> interval;  // none: Daly's optimum
  Seconds overhead;
};

// Holds GPUs for a time that is the same on any hardware. It counts as computing, so a power cap slows it.
struct FixedWorkload : Workload {
  int gpus = 1;
  Seconds duration;
  double gpu_fraction = 1;
  std::optional<FixedCheckpoints> checkpoint;

  GpuRequest request() const override { return {.gpus = gpus, .fraction = gpu_fraction, .resumable = true}; }
  std::optional<Seconds> run_time(double clock) const override;
  std::unique_ptr<Run> start(const Allocation& allocation) const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  JobTraits traits() const override;
  KindTraits kind() const override { return {.ignores_hardware = true}; }
};

}  // namespace clustersim
