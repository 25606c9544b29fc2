#include "workloads/kinds/stream.h"

#include <algorithm>
#include <iterator>

namespace clustersim {
namespace {

class StreamRun : public SubmittingRun {
 public:
  StreamRun(const Allocation& allocation, const StreamWorkload& stream)
      : SubmittingRun(allocation, stream.load, allocation.random.branch("arrivals")), stream_(stream) {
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
    const JobTemplate& chosen = stream_.mix[static_cast<std::size_t>(templates_.draw(pick))];
    submit(chosen.name, [&] { return chosen.draw(random); }, random,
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

}  // namespace

std::unique_ptr<Run> StreamWorkload::start(const Allocation& allocation) const {
  return std::make_unique<StreamRun>(allocation, *this);
}

JobTraits StreamWorkload::traits() const {
  JobTraits traits{.work = fmt::format("{} {}", load.arrival->mean_rate().value_or(Frequency{}).value,
                                       load.arrival->most_in_flight().value_or(0))};
  for (const JobTemplate& entry : mix) {
    const JobTraits own = entry.example.workload->traits();
    traits.work += fmt::format(", {} of {} {}", entry.weight, entry.example.kind, own.work);
    traits.ignores_hardware = traits.ignores_hardware || own.ignores_hardware;
  }
  return traits;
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
