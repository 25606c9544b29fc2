#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "workloads/job/job.h"

namespace clustersim {

// A kind that holds no GPUs, and submits other jobs through a Submitter.
struct SubmittingWorkload : Workload {
  GpuRequest request() const override { return {}; }
  KindTraits kind() const override {
    return {.growth = KindTraits::Growth::shorter_queue, .work_keys = {"submitted", "arrival", "mix"}};
  }
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
};

struct SubmittedJobs {
  std::int64_t submitted = 0, completed = 0, rejected = 0, timed_out = 0, failed = 0;
  std::optional<Statistic> wait, run;
};

// Submits the jobs of a stream or a replay, and sums up what became of them.
class Submitter {
 public:
  // `departed` is called once for each job, when it has ended or been rejected.
  Submitter(const Allocation& allocation, std::function<void()> departed)
      : allocation_(allocation), departed_(std::move(departed)) {}
  Submitter(const Submitter&) = delete;
  Submitter& operator=(const Submitter&) = delete;

  // Submits the job that `make` gives, as PARENT/`name`. Its `submit` counts from now, and the parent's user, priority
  // and placement are its defaults. It is rejected when `make` throws InputError, or when it could never run. `path` is
  // the place in the scenario that a later error names.
  void submit(const std::string& name, const std::function<Job()>& make, const RandomStream& random, KeyPath path);
  void stop();

 private:
  void record(const Outcome& outcome);

  const Allocation& allocation_;
  std::function<void()> departed_;
  // The parent may reach its time limit before its jobs end.
  std::shared_ptr<Submitter*> self_ = std::make_shared<Submitter*>(this);
  SubmittedJobs jobs_;
  std::string first_rejection_;
  Samples waits_, runs_;
};

}  // namespace clustersim
