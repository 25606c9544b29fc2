#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "workloads/job/arrival.h"
#include "workloads/kinds/submitted_jobs.h"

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

// Submits the jobs of a stream or a replay, and sums up what became of them.
class SubmittingRun : public Run {
 public:
  // `random` gives the times of the arrivals.
  SubmittingRun(const Allocation& allocation, Load load, const RandomStream& random,
                std::vector<TemplateJobs> templates);

  Figures stop() override;
  double progress() const override { return arrivals_.progress(); }

 protected:
  // Must call `submit` once, or else see to it that `depart` is called once.
  virtual void arrive(std::int64_t number) = 0;

  // Submits the job that `make` gives, as PARENT/TEMPLATE. Its `submit` counts from now, and the parent's user,
  // priority and placement are its defaults. It is rejected when `make` throws InputError, or when it could never run.
  // `path` is the place in the scenario that a later error names.
  void submit(std::size_t of_template, const std::function<Job()>& make, const RandomStream& random, KeyPath path);

  // The parts of `submit`, for an arrival of several jobs. `then` is called when the job ends, if this Run has not.
  // `recorded_wait` is what a log says of the same job.
  void count_submitted(std::size_t of_template);
  Submission submission_of(std::size_t of_template, Job job, const RandomStream& random, KeyPath path,
                           std::function<void()> then, std::optional<Seconds> recorded_wait = {});
  void count_rejected(std::size_t of_template, const InputError& error);
  void depart() { arrivals_.depart(); }
  SubmittedJobs& jobs() { return *jobs_; }

  const Allocation& allocation_;

 private:
  void count(std::size_t of_template, const Outcome& outcome);

  // The parent may reach its time limit before its jobs end.
  std::shared_ptr<SubmittingRun*> self_ = std::make_shared<SubmittingRun*>(this);
  SharedSubmittedJobs jobs_;
  std::string first_rejection_;
  Load load_;
  Arrivals arrivals_;
};

}  // namespace clustersim
