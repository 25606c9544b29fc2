#include "workloads/kinds/stream.h"

#include <algorithm>
#include <iterator>

#include "workloads/job/world.h"

namespace clustersim {
namespace {

class StreamRun : public Run {
 public:
  StreamRun(const Allocation& allocation, const StreamWorkload& stream)
      : allocation_(allocation),
        stream_(stream),
        submitter_(allocation, [this] { arrivals_.depart(); }),
        arrivals_(
            allocation.world.events, stream.load, allocation.random.branch("arrivals"),
            [this](std::int64_t number) { submit(number); }, allocation.finish) {
    Distribution::Choice choice;
    for (const JobTemplate& one : stream.mix) {
      choice.weighted_values.emplace_back(choice.weighted_values.size(), one.weight);
    }
    templates_.law = std::move(choice);
  }

  Figures stop() override {
    submitter_.stop();
    return {};
  }
  double progress() const override { return arrivals_.progress(); }

 private:
  void submit(std::int64_t number) {
    const RandomStream random = allocation_.random.branch(number);
    RandomStream pick = random.branch("template");
    const JobTemplate& chosen = stream_.mix[static_cast<std::size_t>(templates_.draw(pick))];
    submitter_.submit(chosen.name, [&] { return chosen.draw(random); }, random,
                      {"jobs", allocation_.job.name, "mix", chosen.name, "job"});
  }

  const Allocation& allocation_;
  const StreamWorkload& stream_;
  Distribution templates_;
  Submitter submitter_;
  Arrivals arrivals_;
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
  return {.ignores_hardware = std::ranges::any_of(
              mix, [](const JobTemplate& entry) { return entry.example.workload->traits().ignores_hardware; })};
}

WorkloadPtr StreamWorkload::on_faster_hosts(double time) const {
  auto faster = std::make_shared<StreamWorkload>(*this);
  for (JobTemplate& entry : faster->mix)
    change_draws(entry, [time](const Job& job) { return job.workload->on_faster_hosts(time); });
  return faster;
}

WorkloadPtr StreamWorkload::sized(const Scenario& setting, const Job& job) const {
  auto sized = std::make_shared<StreamWorkload>(*this);
  for (JobTemplate& entry : sized->mix) {
    const auto sizer = entry.example.workload->sizer_of_draws(setting);
    if (!sizer) continue;
    change_draws(entry, [sizer, inherited = job.placement](Job drawn) {
      Placement& placement = drawn.placement;
      if (!placement.mig) placement.mig = inherited.mig;
      if (!placement.group) placement.group = inherited.group;
      if (!placement.gpus_per_node) placement.gpus_per_node = inherited.gpus_per_node;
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
