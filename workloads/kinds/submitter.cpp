#include "workloads/kinds/submitter.h"

#include <fmt/core.h>

#include "workloads/job/outcome.h"
#include "workloads/job/world.h"

namespace clustersim {
namespace {

void keep_if_largest(TemplateJobs& own, const std::string& kind, const WorkloadPtr& workload, const Outcome& outcome) {
  const auto gpu_time = [](const Outcome& of) { return of.held.seconds() * of.whole_gpus; };
  if (own.largest && gpu_time(own.largest->outcome) >= gpu_time(outcome)) return;
  if (workload->features(outcome)) own.largest = {{.name = own.name, .kind = kind, .workload = workload}, outcome};
}

}  // namespace

SubmittingRun::SubmittingRun(const Allocation& allocation, Load load, const RandomStream& random,
                             std::vector<TemplateJobs> templates)
    : allocation_(allocation),
      jobs_(std::make_shared<SubmittedJobs>(SubmittedJobs{.templates = std::move(templates)})),
      load_(std::move(load)),
      arrivals_(allocation.world.events, load_, random, [this](auto number) { arrive(number); }, allocation.finish) {}

void SubmittingRun::submit(std::size_t of_template, const std::function<Job()>& make, const RandomStream& random,
                           KeyPath path) {
  count_submitted(of_template);
  try {
    allocation_.host.submit(submission_of(of_template, make(), random, std::move(path), [this] { depart(); }));
  } catch (const InputError& error) {
    count_rejected(of_template, error);
    depart();
  }
}

void SubmittingRun::count_submitted(std::size_t of_template) {
  ++jobs_->counts.submitted;
  ++jobs_->templates[of_template].counts.submitted;
}

Submission SubmittingRun::submission_of(std::size_t of_template, Job job, const RandomStream& random, KeyPath path,
                                        std::function<void()> then, std::optional<Seconds> recorded_wait) {
  const Job& parent = allocation_.job;
  job.name = parent.name + "/" + jobs_->templates[of_template].name;
  if (job.user.empty()) job.user = parent.user;
  if (job.priority == 0) job.priority = parent.priority;
  job.placement.inherit(parent.placement);
  const Time at = allocation_.world.events.now() + Time::nearest(job.submit);
  auto ended = [submitter = std::weak_ptr(self_), jobs = jobs_, of_template, recorded_wait, kind = job.kind,
                workload = job.workload, warm_up = allocation_.world.settings.warm_up,
                then = std::move(then)](const Outcome& outcome) {
    if (outcome.submit.seconds() >= warm_up) jobs->add_times(of_template, outcome, recorded_wait);
    keep_if_largest(jobs->templates[of_template], kind, workload, outcome);
    const auto alive = submitter.lock();
    if (alive) (*alive)->count(of_template, outcome);
    if (alive && outcome.end != Time::never()) then();
  };
  return {std::move(job), at, random, std::move(path), allocation_.id, std::move(ended)};
}

void SubmittingRun::count_rejected(std::size_t of_template, const InputError& error) {
  TemplateJobs& own = jobs_->templates[of_template];
  ++own.counts.rejected;
  if (jobs_->counts.rejected++ == 0) first_rejection_ = fmt::format("of '{}': {}", own.name, error.what());
}

void SubmittingRun::count(std::size_t of_template, const Outcome& outcome) {
  for (const GpuType& type : outcome.gpu_types.all) jobs_->gpu_types.add(type);
  if (outcome.end == Time::never()) return;
  jobs_->counts.add(outcome.status);
  jobs_->templates[of_template].counts.add(outcome.status);
}

Figures SubmittingRun::stop() {
  if (const JobCounts& counts = jobs_->counts; counts.rejected > 0) {
    allocation_.world.warn(allocation_.job,
                           fmt::format("{} of its {} jobs can never run, and were left out. The first was {}",
                                       counts.rejected, counts.submitted, first_rejection_),
                           Severity::serious);
  }
  allocation_.results<SharedSubmittedJobs>() = jobs_;
  return {};
}

void SubmittingWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  const SubmittedJobs& jobs = submitted_jobs(outcome);
  metrics.add("gpu_types", jobs.gpu_types.names(), "A list of the GPUs that its jobs held.");
  report_submitted(metrics, jobs.counts, jobs.times);
  metrics.mark("job_completion_s.mean", Compared{"Mean completion", "job_completion_mean_s"},
               Headline{1, "Mean time from submission to end"});
  metrics.mark("job_wait_s.mean", Compared{"Mean wait", "job_wait_mean_s"}, Headline{2, "Mean wait"}, SweepRank{3});
  metrics.mark("job_wait_s.p99", Compared{"Wait p99", "job_wait_p99_s"}, Headline{3, "Wait, 99th percentile"});
  metrics.mark("job_run_s.mean", Compared{"Mean run", "job_run_mean_s"});
  metrics.mark("completed", Headline{4, "Jobs completed"});
  metrics.mark("timed_out", Headline{5, "Jobs timed out"});
}

JobBlock SubmittingWorkload::describe(const Figures& job) const {
  return {.gist = filled(job, "{completed:job} done, mean wait {job_wait_s.mean}"),
          .lines = {{"Jobs", counts_in_words(job)},
                    {"Queue wait", if_known(job, "{job_wait_s}")},
                    {"Run time", if_known(job, "{job_run_s}")},
                    {"Completion", if_known(job, "{job_completion_s}")}},
          .action = filled(job, "completes {completed} of {submitted:job}"),
          .time_heading = "Wait p99",
          .time_path = "job_wait_s.p99"};
}

Achievement SubmittingWorkload::achieved(const Job& job, const Outcome& outcome) const {
  const SubmittedJobs& jobs = submitted_jobs(outcome);
  Achievement achievement{.user_time = part_of<Seconds>(jobs.times.completions.statistic(), &Statistic::mean),
                          .queue_wait = Workload::achieved(job, outcome).queue_wait,
                          .failing = jobs.failing(job.name)};
  // Any cluster that keeps up ends jobs as fast as they come. This is the rate of a user who waits for each job.
  if (achievement.user_time > Seconds{}) {
    achievement.rate = 1 / achievement.user_time.value_or(Seconds{}).value;
    achievement.unit = "jobs/s per user";
  }
  if (const std::optional<Statistic> waits = jobs.times.waits.statistic()) {
    // With more than 1% still waiting, the 99th percentile may be any amount longer than it looks.
    achievement.queue_wait = when(100 * jobs.times.never_started <= jobs.times.waits.count(), Seconds{waits->p99});
  }
  return achievement;
}

}  // namespace clustersim
