#pragma once

#include "workloads/kinds/logged_jobs.h"
#include "workloads/kinds/submitter.h"

namespace clustersim {

// "727 never started, 12 with no GPU", or nothing.
std::string skipped_in_words(const JobLog& log);

// Submits a log's jobs again. Each holds its GPUs for as long as it did, over their node group's pace.
struct ReplayWorkload : SubmittingWorkload {
  std::shared_ptr<const JobLog> log = std::make_shared<const JobLog>();

  std::unique_ptr<Run> start(const Allocation& allocation) const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  JobTraits traits() const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
  std::vector<Job> largest_submitted() const override;
};

}  // namespace clustersim
