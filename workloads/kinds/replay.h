#pragma once

#include <array>

#include "workloads/kinds/submitter.h"

namespace clustersim {

struct LoggedJob {
  std::string user;
  Seconds submit;  // from the replay's start
  Seconds duration;
  double gpus = 0;  // a whole number, or a share of one
  std::optional<Seconds> time_limit;
  std::optional<Seconds> wait;  // in the real queue
};

// Why a row of a log is not replayed.
enum class SkipReason : std::uint8_t { step, never_started, unfinished, no_submit_time, no_run_time, no_gpus };

struct JobLog {
  std::vector<LoggedJob> jobs;  // in the order of submission
  std::int64_t rows = 0;
  std::array<std::int64_t, 6> skipped{};  // by SkipReason
};

// "727 never started, 12 with no GPU", or nothing.
std::string skipped_in_words(const JobLog& log);

// Submits a log's jobs again. Each holds its GPUs for as long as it did, or longer under a power cap.
struct ReplayWorkload : SubmittingWorkload {
  std::shared_ptr<const JobLog> log = std::make_shared<const JobLog>();

  std::unique_ptr<Run> start(const Allocation& allocation) const override;
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  JobTraits traits() const override;
  std::vector<Job> largest_submitted() const override;
};

}  // namespace clustersim
