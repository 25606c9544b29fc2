#pragma once

#include "workloads/job/job.h"
#include "workloads/job/slow_gpus.h"
#include "workloads/performance/collectives/operation.h"

namespace clustersim {

// One collective operation, `repeat` times at each size in turn, as nccl-tests runs it.
struct CollectiveWorkload : Workload {
  CollectiveOp op = CollectiveOp::all_reduce;
  std::vector<Bytes> sizes;
  int gpus = 1;
  std::string algorithm = "auto";
  std::int64_t repeat = 1;
  std::vector<SlowGpu> slow_gpus;

  GpuRequest request() const override { return {.gpus = gpus, .communicates = true}; }
  std::optional<MemoryShortfall> memory_shortfall(const Gpu& gpu, Bytes usable, int pool) const override;
  std::unique_ptr<Run> start(const Allocation& allocation) const override;
  KindTraits kind() const override { return {.evidence = "collectives", .work_keys = {"op", "size_bytes", "repeat"}}; }
  JobTraits traits() const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  std::optional<Features> features(const Outcome& outcome) const override;
  void report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                        const Slowdown& slowdown) const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
  std::vector<JobRepair> repairs() const override { return slow_gpu_repairs(*this); }
};

}  // namespace clustersim
