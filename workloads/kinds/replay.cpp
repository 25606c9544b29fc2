#include "workloads/kinds/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "workloads/job/arrival_patterns.h"
#include "workloads/job/outcome.h"
#include "workloads/job/world.h"
#include "workloads/kinds/fixed.h"

namespace clustersim {
namespace {

struct SkipLabel {
  const char* key;
  const char* words;
};

// By SkipReason.
constexpr std::array<SkipLabel, 6> skip_labels{{{"step", "for a step of a job"},
                                                {"never_started", "never started"},
                                                {"unfinished", "unfinished"},
                                                {"no_submit_time", "with no submit time"},
                                                {"no_run_time", "with no run time"},
                                                {"no_gpus", "with no GPU"}}};

Job job_of(const LoggedJob& logged) {
  auto fixed = std::make_shared<FixedWorkload>();
  fixed->gpus = static_cast<int>(std::ceil(logged.gpus));
  fixed->gpu_fraction = logged.gpus / fixed->gpus;
  fixed->duration = logged.duration;
  return {.kind = "fixed", .user = logged.user, .time_limit = logged.time_limit, .workload = std::move(fixed)};
}

double slowest_clock_for(const Allocation& allocation) {
  double clock = 1;
  for (const auto& [name, group] : allocation.world.cluster.spec().nodes) {
    if (allocation.job.placement.group.value_or(name) == name) clock = std::min(clock, group.server.gpu.clock);
  }
  return clock;
}

class ReplayRun : public SubmittingRun {
 public:
  ReplayRun(const Allocation& allocation, const JobLog& log)
      : SubmittingRun(allocation, logged_load(log.jobs, &LoggedJob::submit), allocation.random,
                      {{.name = "job", .ignores_hardware = true}}),
        log_(log),
        clock_(slowest_clock_for(allocation)) {}

  Figures stop() override {
    const std::int64_t skipped = log_.rows - std::ssize(log_.jobs);
    if (skipped > 0) {
      allocation_.world.warn(allocation_.job, fmt::format("{} of its log's {} rows are skipped: {}", skipped, log_.rows,
                                                          skipped_in_words(log_)));
    }
    return SubmittingRun::stop();
  }

 private:
  void arrive(std::int64_t number) override {
    const LoggedJob& logged = log_.jobs[number];
    const auto make = [&] {
      Job job = job_of(logged);
      // The log's limits were chosen for GPUs at full speed. Left as they are, a cap would save energy by killing jobs.
      if (job.time_limit) job.time_limit = *job.time_limit / clock_;
      return job;
    };
    submit(0, make, allocation_.random.branch(number), {"jobs", allocation_.job.name, "file"}, logged.wait);
  }

  const JobLog& log_;
  double clock_;
};

}  // namespace

std::string skipped_in_words(const JobLog& log) {
  std::string words;
  for (std::size_t i = 0; i < skip_labels.size(); ++i) {
    if (log.skipped[i] > 0)
      words += fmt::format("{}{} {}", words.empty() ? "" : ", ", log.skipped[i], skip_labels[i].words);
  }
  return words;
}

std::unique_ptr<Run> ReplayWorkload::start(const Allocation& allocation) const {
  return std::make_unique<ReplayRun>(allocation, *log);
}

void ReplayWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  SubmittingWorkload::report(metrics, outcome);
  metrics.add("recorded_wait_s", submitted_jobs(outcome).recorded_waits.statistic(),
              "How long the jobs of `job_wait_s` waited according to the log; null if it does not say.", Unit::seconds);
  Seconds gpu_time;
  for (const LoggedJob& job : log->jobs) gpu_time += job.gpus * job.duration;
  metrics.add("log_rows", log->rows, "The log's rows.");
  metrics.add("log_gpu_time_s", gpu_time, "GPUs times run time, over the rows that are not skipped.");
  metrics.add("skipped", log->rows - std::ssize(log->jobs),
              "The rows that are not replayed. A warning gives their reasons.");
  metrics.group("skipped_rows", "Those rows by [reason](input-files.md#skipped-rows).", [&] {
    for (std::size_t i = 0; i < skip_labels.size(); ++i)
      metrics.add(skip_labels[i].key, log->skipped[i], skip_labels[i].words);
  });
}

JobBlock ReplayWorkload::describe(const Figures& job) const {
  JobBlock block = SubmittingWorkload::describe(job);
  const std::string hours = human(number_or_zero(job, "log_gpu_time_s") / 3600) + " GPU-hours";
  block.lines.insert(block.lines.begin(),
                     {"Log", listed({filled(job, "{log_rows:row}"), if_any(job, "{skipped} skipped"), hours})});
  block.lines.push_back({"Logged wait", if_known(job, "{recorded_wait_s}")});
  return block;
}

JobTraits ReplayWorkload::traits() const {
  Seconds gpu_time, last;
  for (const LoggedJob& job : log->jobs) {
    gpu_time += job.duration * job.gpus;
    last = job.submit;
  }
  return {.work = fmt::format("{} {} {}", log->jobs.size(), gpu_time.value, last.value), .ignores_hardware = true};
}

std::vector<Job> ReplayWorkload::largest_submitted() const {
  return {job_of(std::ranges::max(log->jobs, {}, &LoggedJob::gpus))};
}

}  // namespace clustersim
