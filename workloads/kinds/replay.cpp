#include "workloads/kinds/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/job/arrival_patterns.h"
#include "workloads/job/outcome.h"
#include "workloads/job/world.h"
#include "workloads/kinds/replayed_job.h"

namespace clustersim {
namespace {

struct SkipLabel {
  const char* key;
  const char* words;
};

// By SkipReason.
constexpr std::array<SkipLabel, 7> skip_labels{{{"step", "for a step of a job"},
                                                {"never_started", "never started"},
                                                {"unfinished", "unfinished"},
                                                {"no_submit_time", "with no submit time"},
                                                {"no_run_time", "with no run time"},
                                                {"no_gpus", "with no GPU"},
                                                {"repeated", "repeated"}}};

using Relation = LoggedJob::Relation;

// The places of the jobs that arrive by the clock. The others come with or after one of these.
std::vector<std::size_t> first_runs(const JobLog& log) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < log.jobs.size(); ++i) {
    if (log.jobs[i].relation == Relation::none) places.push_back(i);
  }
  return places;
}

Load load_of_log(const JobLog& log, const std::vector<std::size_t>& firsts) {
  std::vector<Seconds> times;
  times.reserve(firsts.size());
  for (const std::size_t place : firsts) times.push_back(log.jobs[place].submit);
  return logged_load(std::move(times));
}

class ReplayRun : public SubmittingRun {
 public:
  ReplayRun(const Allocation& allocation, const JobLog& log, std::vector<std::size_t> firsts)
      : SubmittingRun(allocation, load_of_log(log, firsts), allocation.random,
                      {{.name = "job", .ignores_hardware = true}}),
        log_(log),
        first_runs_(std::move(firsts)),
        replayed_(log, allocation.world.cluster.spec(), allocation.job.placement) {}

  Figures stop() override {
    check_waits();
    if (const std::int64_t skipped = log_.rows - std::ssize(log_.jobs); skipped > 0)
      warn(fmt::format("{} of its log's {} rows are skipped: {}", skipped, log_.rows, skipped_in_words(log_)));
    for (const std::string& warning : log_.warnings) warn(warning);
    for (const std::string& warning : replayed_.warnings()) warn(warning);
    return SubmittingRun::stop();
  }

 private:
  void warn(const std::string& text) const { allocation_.world.warn(allocation_.job, text); }
  bool is(Relation relation, std::size_t place) const {
    return place < log_.jobs.size() && log_.jobs[place].relation == relation;
  }

  void arrive(std::int64_t number) override {
    const std::size_t first = first_runs_[number];
    if (const std::optional<std::size_t> next = try_run(first)) go_on(*next);
  }

  // A job that was requeued comes back only when its last run has ended.
  void go_on(std::size_t place) {
    std::optional<std::size_t> next = place;
    while (next && is(Relation::requeued_run, *next)) next = try_run(*next);
    if (next) depart();
  }

  // Submits one run with all its components. If it is rejected, returns the place that follows them.
  std::optional<std::size_t> try_run(std::size_t first) {
    std::size_t end = first + 1;
    while (is(Relation::component, end)) ++end;
    const auto ended = [this, end, left = std::make_shared<std::size_t>(end - first)] {
      if (--*left == 0) go_on(end);
    };
    std::vector<Submission> components;
    for (std::size_t place = first; place < end; ++place) {
      Job job = replayed_.job_of(log_.jobs[place]);
      if (is(Relation::requeued_run, first)) job.submit = log_.jobs[first].submit;
      count_submitted(0);
      components.push_back(submission_of(0, std::move(job), allocation_.random.branch(place),
                                         {"jobs", allocation_.job.name, "file"}, ended, log_.jobs[place].wait));
    }
    try {
      Host& host = allocation_.host;
      components.size() == 1 ? host.submit(std::move(components.front())) : host.submit_together(std::move(components));
      return std::nullopt;
    } catch (const InputError& error) {
      for (std::size_t place = first; place < end; ++place) count_rejected(0, error);
      return end;
    }
  }

  // Nothing says whether this is the cluster that wrote the log, unless it is too small or its speeds are changed.
  void check_waits() {
    const RecordedWaits& waits = jobs().recorded_waits;
    const std::optional<bool> agree = waits.agree();
    if (!agree || !log_.load) return;
    const Cluster& cluster = allocation_.world.cluster;
    const int gpus = cluster.physical_gpu_count();
    const auto has_other_speed = [](const auto& group) { return group.value.speed.value_or(1) != 1; };
    const bool is_what_if = log_.sped_up || std::ranges::any_of(cluster.spec().nodes, has_other_speed);
    if (!*agree || is_what_if || gpus + 1e-6 < log_.load->peak_gpus) jobs().unconfirmed = waits.in_words();
    if (*agree || is_what_if) return;
    const std::int64_t unfinished = log_.skipped[static_cast<std::size_t>(SkipReason::unfinished)];
    warn(fmt::format(
        "its simulated and recorded waits disagree: it has {}. If this is the cluster that wrote the log, do not "
        "extrapolate from its waits. {}{}",
        waits.in_words(), waits.likely_cause(*log_.load, gpus),
        unfinished > 0 ? ". The jobs that were still running when it was written are not counted" : ""));
  }

  const JobLog& log_;
  std::vector<std::size_t> first_runs_;
  ReplayedJobs replayed_;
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
  return std::make_unique<ReplayRun>(allocation, *log, first_runs(*log));
}

void ReplayWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  SubmittingWorkload::report(metrics, outcome);
  const RecordedWaits& waits = submitted_jobs(outcome).recorded_waits;
  metrics.add("recorded_wait_s", waits.statistic(),
              "How long the jobs of `job_wait_s` waited according to the log; null if it does not say.", Unit::seconds);
  metrics.mark("recorded_wait_s.mean", Headline{2, "Mean wait in the log"});
  metrics.add("waits_agree", waits.agree(),
              "Whether their simulated and recorded means are [close enough](models/replay.md#recorded-waits) to "
              "extrapolate from; null if the log has no waits.");
  const RecordedLoad load = log->load.value_or(RecordedLoad{.peak_gpus = not_known});
  metrics.add("log_peak_gpus", load.peak_gpus,
              "The most GPUs that the log's jobs held at once; null if it has no waits.");
  metrics.add("log_waiting_beside_free_gpus", load.waiting_beside_free_gpus,
              "The share of the log's waiting during which the largest waiting job would have fitted below that peak.",
              Unit::share);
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
  const auto simulated = std::ranges::find(block.lines, "Queue wait", &JobBlock::Line::label);
  block.lines.insert(simulated + 1, {"Logged wait", if_known(job, "{recorded_wait_s}")});
  return block;
}

JobTraits ReplayWorkload::traits() const {
  Seconds gpu_time, last;
  for (const LoggedJob& job : log->jobs) {
    gpu_time += job.duration * job.gpus;
    last = std::max(last, job.submit);
  }
  return {.work = fmt::format("{} {} {}", log->jobs.size(), gpu_time.value, last.value), .ignores_hardware = true};
}

Achievement ReplayWorkload::achieved(const Job& job, const Outcome& outcome) const {
  Achievement achievement = SubmittingWorkload::achieved(job, outcome);
  achievement.unconfirmed = submitted_jobs(outcome).unconfirmed;
  return achievement;
}

std::vector<Job> ReplayWorkload::largest_submitted() const { return largest_replayed(*log); }

}  // namespace clustersim
