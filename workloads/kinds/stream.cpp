#include "workloads/kinds/stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace clustersim {
namespace {

std::vector<TemplateJobs> blank_tallies(const std::vector<JobTemplate>& mix) {
  std::vector<TemplateJobs> tallies;
  tallies.reserve(mix.size());
  for (const JobTemplate& entry : mix) tallies.push_back({entry.name, entry.example.workload->kind().ignores_hardware});
  return tallies;
}

class StreamRun : public SubmittingRun {
 public:
  StreamRun(const Allocation& allocation, const StreamWorkload& stream)
      : SubmittingRun(allocation, stream.load, allocation.random.branch("arrivals"), blank_tallies(stream.mix)),
        stream_(stream) {
    Distribution::Choice choice;
    for (const JobTemplate& one : stream.mix) {
      choice.weighted_values.emplace_back(choice.weighted_values.size(), one.weight);
    }
    templates_.law = std::move(choice);
  }

 private:
  void arrive(std::int64_t number) override {
    const RandomStream random = allocation_.random.branch(number);
    RandomStream pick = random.branch("template");
    const auto place = static_cast<std::size_t>(templates_.draw(pick));
    const JobTemplate& chosen = stream_.mix[place];
    submit(place, [&] { return chosen.draw(random); }, random,
           {"jobs", allocation_.job.name, "mix", chosen.name, "job"});
  }

  const StreamWorkload& stream_;
  Distribution templates_;
};

void change_draws(JobTemplate& entry, std::function<WorkloadPtr(const Job&)> change) {
  entry.draw = [draw = entry.draw, change = std::move(change)](const RandomStream& random) {
    const Job job = draw(random);
    return with_workload(job, change(job));
  };
}

JobRepair in_template(std::size_t place, const std::string& name, const JobRepair& repair) {
  const auto apply = [place, repair_draw = repair.apply](Job& job) {
    StreamWorkload repaired = workload_as<StreamWorkload>(job);
    JobTemplate& entry = repaired.mix[place];
    entry.draw = [draw = entry.draw, repair_draw](const RandomStream& random) {
      Job drawn = draw(random);
      repair_draw(drawn);
      return drawn;
    };
    job = with_workload(job, std::move(repaired));
  };
  return {repair.kind, fmt::format("in its template '{}', {}", name, repair.change), apply};
}

}  // namespace

std::unique_ptr<Run> StreamWorkload::start(const Allocation& allocation) const {
  return std::make_unique<StreamRun>(allocation, *this);
}

void StreamWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  SubmittingWorkload::report(metrics, outcome);
  metrics.by_name("templates", "The same for each template of its `mix`.", submitted_jobs(outcome).templates,
                  [&](const TemplateJobs& own) { report_submitted(metrics, own.counts, own.times); });
}

JobBlock StreamWorkload::describe(const Figures& job) const {
  JobBlock block = SubmittingWorkload::describe(job);
  block.uncertain = {{"mean completion", "job_completion_s.mean"}, {"mean wait", "job_wait_s.mean"}};
  const Figures& templates = figures_under(job, "templates");
  if (templates.size() < 2) return block;
  for (const auto& [name, value, metric] : templates) {
    const auto& own = std::get<Figures>(value);
    const std::string times =
        listed({if_known(own, "mean wait {job_wait_s.mean}"), if_known(own, "run {job_run_s.mean}"),
                if_known(own, "completion {job_completion_s.mean} (p99 {job_completion_s.p99})")});
    block.lines.push_back(
        {"Template", fmt::format("{}: {}{}{}", name, counts_in_words(own), times.empty() ? "" : "; ", times)});
  }
  return block;
}

std::vector<JobRepair> StreamWorkload::repairs() const {
  std::vector<JobRepair> repairs;
  for (std::size_t place = 0; place < mix.size(); ++place) {
    for (const JobRepair& repair : repairs_of(mix[place].example))
      repairs.push_back(in_template(place, mix[place].name, repair));
  }
  return repairs;
}

JobTraits StreamWorkload::traits() const {
  JobTraits traits{.work = fmt::format("{} {} {} {}", load.count.value_or(0), load.duration.value_or(Seconds{}).value,
                                       load.arrival->mean_rate().value_or(Frequency{}).value,
                                       load.arrival->most_in_flight().value_or(0))};
  for (const JobTemplate& entry : mix) {
    const JobTraits own = entry.example.workload->traits();
    traits.work += fmt::format(", {} of {} {}", entry.weight, entry.example.kind, own.work);
    traits.ignores_hardware = traits.ignores_hardware || own.ignores_hardware;
  }
  return traits;
}

Achievement StreamWorkload::achieved(const Job& job, const Outcome& outcome) const {
  Achievement achievement = SubmittingWorkload::achieved(job, outcome);
  // A `count` of jobs is one campaign, which may well come faster than it is done. So may jobs that can burst.
  if (load.duration && load.arrival->mean_rate() && outcome.charges.cloud_jobs == 0)
    achievement.gpus_offered = outcome.charges.gpu_time / std::min(*load.duration, outcome.response);
  return achievement;
}

WorkloadPtr StreamWorkload::on_faster_hosts(double time) const {
  auto faster = std::make_shared<StreamWorkload>(*this);
  for (JobTemplate& entry : faster->mix)
    change_draws(entry, [time](const Job& job) { return job.workload->on_faster_hosts(time); });
  return faster;
}

WorkloadPtr StreamWorkload::sized(const Scenario& setting, const Job& job) const {
  // A search takes from the stream which GPUs its jobs get, but not its nodes or its policy.
  const Placement hardware{
      .group = job.placement.group, .mig = job.placement.mig, .gpus_per_node = job.placement.gpus_per_node};
  auto sized = std::make_shared<StreamWorkload>(*this);
  for (JobTemplate& entry : sized->mix) {
    const auto sizer = entry.example.workload->sizer_of_draws(setting);
    if (!sizer) continue;
    change_draws(entry, [sizer, hardware](Job drawn) {
      drawn.placement.inherit(hardware);
      return sizer(drawn);
    });
  }
  return sized;
}

std::vector<Job> StreamWorkload::largest_submitted() const {
  std::vector<Job> jobs;
  for (const JobTemplate& entry : mix) {
    if (entry.weight > 0) std::ranges::move(entry.largest(), std::back_inserter(jobs));
  }
  return jobs;
}

}  // namespace clustersim
