#include "workloads/kinds/submitter.h"

#include <fmt/core.h>

#include "workloads/job/outcome.h"
#include "workloads/job/world.h"

namespace clustersim {

SubmittingRun::SubmittingRun(const Allocation& allocation, Load load, const RandomStream& random)
    : allocation_(allocation),
      load_(std::move(load)),
      arrivals_(allocation.world.events, load_, random, [this](auto number) { arrive(number); }, allocation.finish) {}

void SubmittingRun::submit(const std::string& name, const std::function<Job()>& make, const RandomStream& random,
                           KeyPath path) {
  const auto ended = [submitter = std::weak_ptr(self_)](const Outcome& outcome) {
    if (const auto alive = submitter.lock()) (*alive)->record(outcome);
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

void SubmittingRun::record(const Outcome& outcome) {
  for (const GpuType& type : outcome.gpu_types.all) jobs_.gpu_types.add(type);
  const bool counts = outcome.submit.seconds() >= allocation_.world.settings.warm_up;
  if (counts && outcome.wait()) waits_.add(outcome.wait()->value);
  if (outcome.end == Time::never()) return;
  if (counts) runs_.add((outcome.end - outcome.start).seconds().value);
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
  jobs_.wait = waits_.statistic();
  jobs_.run = runs_.statistic();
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
  metrics.add("timed_out", jobs.timed_out, "Those that reached their `time_limit`.", Better::less);
  metrics.add("failed", jobs.failed, "Those that were given up.", Better::less);
  metrics.add("unfinished", jobs.submitted - jobs.completed - jobs.rejected - jobs.timed_out - jobs.failed,
              "Those left when the run or the stream was cut short.", Better::less);
  metrics.add("job_wait_s", jobs.wait, "From submission to the first start, over the jobs that started.", Unit::seconds,
              Better::less);
  metrics.mark("job_wait_s.mean", Compared{"Mean wait", "job_wait_mean_s"}, Headline{1, "Mean wait"}, SweepRank{3});
  metrics.mark("job_wait_s.p99", Compared{"Wait p99", "job_wait_p99_s"}, Headline{2, "Wait, 99th percentile"});
  metrics.add("job_run_s", jobs.run, "From the first start to the end, over those that ended.", Unit::seconds,
              Better::less);
  metrics.mark("job_run_s.mean", Compared{"Mean run", "job_run_mean_s"});
}

JobBlock SubmittingWorkload::describe(const Figures& job) const {
  const std::string counts =
      listed({filled(job, "{submitted} submitted, {completed} completed"), if_any(job, "{rejected} rejected"),
              if_any(job, "{timed_out} timed out"), if_any(job, "{failed} failed")});
  return {.gist = filled(job, "{completed:job} done, mean wait {job_wait_s.mean}"),
          .lines = {{"Jobs", counts},
                    {"Queue wait", if_known(job, "{job_wait_s}")},
                    {"Run time", if_known(job, "{job_run_s}")}},
          .action = filled(job, "completes {completed} of {submitted:job}"),
          .time_heading = "Wait p99",
          .time_path = "job_wait_s.p99"};
}

Achievement SubmittingWorkload::achieved(const Job& job, const Outcome& outcome) const {
  const auto& jobs = outcome.results<SubmittedJobs>();
  Achievement achievement = Workload::achieved(job, outcome);
  achievement.set_rate(outcome, static_cast<double>(jobs.completed), "jobs/s");
  achievement.user_time = part_of<Seconds>(jobs.run, &Statistic::mean);
  if (jobs.wait && jobs.run) *achievement.user_time += Seconds{jobs.wait->mean};
  if (jobs.wait) achievement.queue_wait = Seconds{jobs.wait->p99};
  if (jobs.rejected > 0) achievement.failing = fmt::format("{} jobs of '{}' can never run", jobs.rejected, job.name);
  return achievement;
}

}  // namespace clustersim
