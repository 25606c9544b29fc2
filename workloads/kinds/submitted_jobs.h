#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "workloads/job/outcome.h"
#include "workloads/kinds/recorded_waits.h"

// What became of the jobs of a stream or a replay.
namespace clustersim {

// Of the jobs submitted after the warm-up. They may outlast a stream that has a time limit, and still count here.
struct SubmittedTimes {
  // `usual_run` stands for the work of an unfinished job that has not shown how much it has.
  void add(const Outcome& outcome, Seconds usual_run);
  Seconds mean_run() const { return runs.count() > 0 ? run_time / static_cast<double>(runs.count()) : Seconds{}; }

  Samples waits, runs, completions;
  Seconds run_time;  // the sum of `runs`
  Seconds gpu_time;  // of whole GPUs
  std::int64_t never_started = 0;
};

struct JobCounts {
  void add(JobStatus ended_as);
  std::int64_t unfinished() const { return submitted - completed - rejected - timed_out - failed; }

  std::int64_t submitted = 0, completed = 0, rejected = 0, timed_out = 0, failed = 0;
};

// The jobs of one template of a stream, or all those of a replay.
struct TemplateJobs {
  std::string name;
  bool ignores_hardware = false;
  JobCounts counts;
  SubmittedTimes times;
  std::optional<SubmittedExample> largest;  // by GPU time, of those that are modelled
};

struct SubmittedJobs {
  // Of a job that has ended, or that the end of the run has cut short.
  void add_times(std::size_t of_template, const Outcome& outcome, std::optional<Seconds> recorded_wait);
  // Why the jobs' times are no fair measure of the cluster, or nothing.
  std::string failing(const std::string& name) const;

  JobCounts counts;
  SubmittedTimes times;
  RecordedWaits recorded_waits;
  std::string unconfirmed;  // as in Achievement
  std::vector<TemplateJobs> templates;
  GpuTypes gpu_types;
  std::int64_t not_fitting = 0;
  std::int64_t cut_off = 0;  // given up, or stopped at a time limit that faster hardware might have kept
  Time first_submission = Time::never(), last_end;
};

// The Run shares them with its jobs, which may outlast it.
using SharedSubmittedJobs = std::shared_ptr<SubmittedJobs>;
const SubmittedJobs& submitted_jobs(const Outcome& outcome);

void report_submitted(Metrics& metrics, const JobCounts& counts, const SubmittedTimes& times);
// Of those figures: "40 submitted, 38 completed, 2 timed out".
std::string counts_in_words(const Figures& jobs);

}  // namespace clustersim
