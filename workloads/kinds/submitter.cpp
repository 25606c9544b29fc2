#include "workloads/kinds/submitter.h"

#include <fmt/core.h>

#include "workloads/job/outcome.h"
#include "workloads/job/world.h"

namespace clustersim {

void SubmittedTimes::add(const Outcome& outcome, std::optional<Seconds> recorded_wait) {
  const std::optional<Seconds> wait = outcome.wait();
  if (!wait) return;
  waits.add(wait->value);
  completions.add(outcome.completion().value);
  if (outcome.start == Time::never()) ++never_started;
  if (outcome.end != Time::never()) runs.add((outcome.end - outcome.start).seconds().value);
  if (recorded_wait) recorded_waits.add(recorded_wait->value);
}

SubmittingRun::SubmittingRun(const Allocation& allocation, Load load, const RandomStream& random)
    : allocation_(allocation),
      load_(std::move(load)),
      arrivals_(allocation.world.events, load_, random, [this](auto number) { arrive(number); }, allocation.finish) {}

void SubmittingRun::submit(const std::string& name, const std::function<Job()>& make, const RandomStream& random,
                           KeyPath path, std::optional<Seconds> recorded_wait) {
  const auto ended = [submitter = std::weak_ptr(self_), times = jobs_.times, recorded_wait,
                      warm_up = allocation_.world.settings.warm_up](const Outcome& outcome) {
    if (outcome.submit.seconds() >= warm_up) times->add(outcome, recorded_wait);
    if (const auto alive = submitter.lock()) (*alive)->count(outcome);
  };
  ++jobs_.submitted;
  try {
    Job job = make();
    const Job& parent = allocation_.job;
    job.name = parent.name + "/" + name;
    if (job.user.empty()) job.user = parent.user;
    if (job.priority == 0) job.priority = parent.priority;
    job.placement.inherit(parent.placement);
    const Time at = allocation_.world.events.now() + Time::nearest(job.submit);
    allocation_.host.submit({std::move(job), at, random, std::move(path), allocation_.id, ended});
  } catch (const InputError& error) {
    if (jobs_.rejected++ == 0) first_rejection_ = fmt::format("of '{}': {}", name, error.what());
    arrivals_.depart();
  }
}

void SubmittingRun::count(const Outcome& outcome) {
  for (const GpuType& type : outcome.gpu_types.all) jobs_.gpu_types.add(type);
  if (outcome.end == Time::never()) return;
  if (outcome.status == JobStatus::completed) ++jobs_.completed;
  if (outcome.status == JobStatus::timed_out) ++jobs_.timed_out;
  if (outcome.status == JobStatus::failed) ++jobs_.failed;
  arrivals_.depart();
}

Figures SubmittingRun::stop() {
  if (jobs_.rejected > 0) {
    allocation_.world.warn(allocation_.job,
                           fmt::format("{} of its {} jobs can never run, and were left out. The first was {}",
                                       jobs_.rejected, jobs_.submitted, first_rejection_),
                           Severity::serious);
  }
  allocation_.results<SubmittedJobs>() = jobs_;
  return {};
}

void SubmittingWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  const auto& jobs = outcome.results<SubmittedJobs>();
  metrics.add("gpu_types", jobs.gpu_types.names(), "A list of the GPUs that its jobs held.");
  metrics.add("submitted", jobs.submitted, "Its jobs. The next five add up to it.");
  metrics.add("completed", jobs.completed, "Those that did all their work.", Better::more,
              Headline{3, "Jobs completed"});
  metrics.add("rejected", jobs.rejected, "Those that could never run.", Better::less);
  metrics.add("timed_out", jobs.timed_out, "Those that reached their `time_limit`.", Better::less,
              Headline{4, "Jobs timed out"});
  metrics.add("failed", jobs.failed, "Those that were given up.", Better::less);
  metrics.add("unfinished", jobs.submitted - jobs.completed - jobs.rejected - jobs.timed_out - jobs.failed,
              "Those left when the run or the stream was cut short.", Better::less);
  metrics.add("job_wait_s", jobs.times->waits.statistic(),
              "From submission to the first start. A job that is still waiting at the end counts with its wait so far.",
              Unit::seconds, Better::less);
  metrics.mark("job_wait_s.mean", Compared{"Mean wait", "job_wait_mean_s"}, Headline{1, "Mean wait"}, SweepRank{3});
  metrics.mark("job_wait_s.p99", Compared{"Wait p99", "job_wait_p99_s"}, Headline{2, "Wait, 99th percentile"});
  metrics.add("job_run_s", jobs.times->runs.statistic(), "From the first start to the end, over those that ended.",
              Unit::seconds, Better::less);
  metrics.mark("job_run_s.mean", Compared{"Mean run", "job_run_mean_s"});
  metrics.add(
      "job_completion_s", jobs.times->completions.statistic(),
      "From submission to the end. An unfinished job counts with its time so far and the work that it has left.",
      Unit::seconds, Better::less);
}

JobBlock SubmittingWorkload::describe(const Figures& job) const {
  const std::string counts = listed({filled(job, "{submitted} submitted, {completed} completed"),
                                     if_any(job, "{rejected} rejected"), if_any(job, "{timed_out} timed out"),
                                     if_any(job, "{failed} failed"), if_any(job, "{unfinished} unfinished")});
  return {.gist = filled(job, "{completed:job} done, mean wait {job_wait_s.mean}"),
          .lines = {{"Jobs", counts},
                    {"Queue wait", if_known(job, "{job_wait_s}")},
                    {"Run time", if_known(job, "{job_run_s}")},
                    {"Completion", if_known(job, "{job_completion_s}")}},
          .action = filled(job, "completes {completed} of {submitted:job}"),
          .time_heading = "Wait p99",
          .time_path = "job_wait_s.p99"};
}

Achievement SubmittingWorkload::achieved(const Job& job, const Outcome& outcome) const {
  const auto& jobs = outcome.results<SubmittedJobs>();
  Achievement achievement = Workload::achieved(job, outcome);
  achievement.set_rate(outcome, static_cast<double>(jobs.completed), "jobs/s");
  achievement.user_time = part_of<Seconds>(jobs.times->completions.statistic(), &Statistic::mean);
  if (const std::optional<Statistic> waits = jobs.times->waits.statistic()) {
    // With more than 1% still waiting, the 99th percentile may be any amount longer than it looks.
    achievement.queue_wait = when(100 * jobs.times->never_started <= jobs.times->waits.count(), Seconds{waits->p99});
  }
  if (jobs.rejected > 0) achievement.failing = fmt::format("{} jobs of '{}' can never run", jobs.rejected, job.name);
  return achievement;
}

}  // namespace clustersim
