#include "workloads/kinds/replay.h"

#include <fmt/core.h>

#include <cmath>

#include "workloads/job/arrival_patterns.h"
#include "workloads/job/world.h"
#include "workloads/kinds/fixed.h"
#include "workloads/kinds/submitter.h"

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

Load submissions_in(const JobLog& log) {
  std::vector<Seconds> times;
  times.reserve(log.jobs.size());
  for (const LoggedJob& job : log.jobs) times.push_back(job.submit);
  return logged_load(std::move(times));
}

class ReplayRun : public Run {
 public:
  ReplayRun(const Allocation& allocation, const JobLog& log)
      : allocation_(allocation),
        log_(log),
        load_(submissions_in(log)),
        submitter_(allocation, [this] { arrivals_.depart(); }),
        arrivals_(
            allocation.world.events, load_, allocation.random, [this](std::int64_t number) { submit(number); },
            allocation.finish) {}

  Figures stop() override {
    const std::int64_t skipped = log_.rows - std::ssize(log_.jobs);
    if (skipped > 0) {
      allocation_.world.warn(fmt::format("job '{}': {} of its log's {} rows are skipped: {}", allocation_.job.name,
                                         skipped, log_.rows, skipped_in_words(log_)));
    }
    Figures reasons;
    for (std::size_t i = 0; i < skip_labels.size(); ++i) reasons.push_back({skip_labels[i].key, log_.skipped[i]});
    Seconds gpu_time;
    for (const LoggedJob& job : log_.jobs) gpu_time += job.gpus * job.duration;

    Figures figures = submitter_.stop();
    figures.insert(
        figures.end(),
        {{"log_rows", log_.rows}, {"log_gpu_time_s", gpu_time.value}, {"skipped", skipped}, {"skipped_rows", reasons}});
    return figures;
  }

  double progress() const override { return arrivals_.progress(); }

 private:
  void submit(std::int64_t number) {
    submitter_.submit("job", [&] { return job_of(log_.jobs[number]); }, allocation_.random.branch(number),
                      {"jobs", allocation_.job.name, "file"});
  }

  const Allocation& allocation_;
  const JobLog& log_;
  Load load_;
  Submitter submitter_;
  Arrivals arrivals_;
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

Job job_of(const LoggedJob& logged) {
  auto fixed = std::make_shared<FixedWorkload>();
  fixed->gpus = static_cast<int>(std::ceil(logged.gpus));
  fixed->gpu_fraction = logged.gpus / fixed->gpus;
  fixed->duration = logged.duration;
  return {.kind = "fixed", .user = logged.user, .time_limit = logged.time_limit, .workload = std::move(fixed)};
}

std::unique_ptr<Run> ReplayWorkload::start(const Allocation& allocation) const {
  return std::make_unique<ReplayRun>(allocation, *log);
}

}  // namespace clustersim
