#pragma once

#include "workloads/kinds/submitter.h"

namespace clustersim {

struct JobTemplate {
  std::string name;
  double weight = 1;
  // Draws every number that is a distribution, each from a branch named after its key. Throws InputError when the
  // numbers drawn make no valid job.
  std::function<Job(const RandomStream&)> draw;
  // A few jobs that show how large the template's get. Throws InputError when their GPUs have no limit.
  std::function<std::vector<Job>()> largest;
  Job example;          // as it is drawn, before anything is sized
  bool varies = false;  // some of its numbers are distributions
};

// Submits many jobs, drawn from templates.
struct StreamWorkload : SubmittingWorkload {
  Load load;
  std::vector<JobTemplate> mix;

  std::unique_ptr<Run> start(const Allocation& allocation) const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  std::vector<SubmittedExample> examples(const Outcome& outcome) const override;
  void report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                        const Slowdown& slowdown) const override;
  JobTraits traits() const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
  std::vector<JobRepair> repairs() const override;
  WorkloadPtr on_faster_hosts(double time) const override;
  WorkloadPtr sized(const Scenario& setting, const Job& job) const override;
  std::vector<Job> largest_submitted() const override;
};

}  // namespace clustersim
