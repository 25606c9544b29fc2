#pragma once

#include <memory>

#include "workloads/job/job.h"
#include "workloads/kinds/execution_trace/compute_time.h"

namespace clustersim {

// Runs a recorded or generated step, one rank to a GPU, `steps` times.
struct ExecutionTraceWorkload : Workload {
  std::shared_ptr<const ExecutionTrace> trace = std::make_shared<const ExecutionTrace>();
  std::string digest;  // of the files
  std::int64_t steps = 1;
  TracedSpeed speed;

  GpuRequest request() const override;
  std::optional<MemoryShortfall> memory_shortfall(const Gpu& gpu, Bytes usable, int pool) const override;
  std::unique_ptr<Run> start(const Allocation& allocation) const override;
  KindTraits kind() const override { return {.evidence = "training", .work_keys = {"nodes", "steps"}}; }
  JobTraits traits() const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  std::optional<Features> features(const Outcome& outcome) const override;
  void report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                        const Slowdown& slowdown) const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
  WorkloadPtr on_faster_hosts(double time) const override;
};

}  // namespace clustersim
