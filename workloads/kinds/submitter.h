#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "workloads/job/arrival.h"
#include "workloads/job/outcome.h"

namespace clustersim {

// A kind that holds no GPUs, and submits other jobs from a SubmittingRun.
struct SubmittingWorkload : Workload {
  GpuRequest request() const override { return {}; }
  KindTraits kind() const override {
    return {.growth = KindTraits::Growth::shorter_queue, .work_keys = {"submitted", "arrival", "mix"}};
  }
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
};

// Of the jobs submitted after the warm-up. They may outlast a stream that has a time limit, and still count here.
struct SubmittedTimes {
  void add(const Outcome& outcome, std::optional<Seconds> recorded_wait);

  Samples waits, runs, completions, recorded_waits;
  std::int64_t never_started = 0;
};

struct SubmittedJobs {
  std::int64_t submitted = 0, completed = 0, rejected = 0, timed_out = 0, failed = 0;
  std::shared_ptr<SubmittedTimes> times = std::make_shared<SubmittedTimes>();
  GpuTypes gpu_types;
};

// Submits the jobs of a stream or a replay, and sums up what became of them.
class SubmittingRun : public Run {
 public:
  // `random` gives the times of the arrivals.
  SubmittingRun(const Allocation& allocation, Load load, const RandomStream& random);

  Figures stop() override;
  double progress() const override { return arrivals_.progress(); }

 protected:
  // Must call `submit` once.
  virtual void arrive(std::int64_t number) = 0;

  // Submits the job that `make` gives, as PARENT/`name`. Its `submit` counts from now, and the parent's user, priority
  // and placement are its defaults. It is rejected when `make` throws InputError, or when it could never run. `path` is
  // the place in the scenario that a later error names. `recorded_wait` is what a log says of the same job.
  void submit(const std::string& name, const std::function<Job()>& make, const RandomStream& random, KeyPath path,
              std::optional<Seconds> recorded_wait = {});

  const Allocation& allocation_;

 private:
  void count(const Outcome& outcome);

  // The parent may reach its time limit before its jobs end.
  std::shared_ptr<SubmittingRun*> self_ = std::make_shared<SubmittingRun*>(this);
  SubmittedJobs jobs_;
  std::string first_rejection_;
  Load load_;
  Arrivals arrivals_;
};

}  // namespace clustersim
