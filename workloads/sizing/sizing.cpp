#include "workloads/sizing/sizing.h"

#include <map>
#include <mutex>

#include "scenarios/keys/job_template.h"
#include "workloads/kinds/serving/search/replicas.h"
#include "workloads/kinds/training/search/layouts.h"
#include "workloads/sizing/alone.h"
#include "workloads/sizing/node_count.h"

namespace clustersim {
namespace {

// Sizes the jobs that one template of a stream draws. Training jobs that differ only in length share a search.
class DrawnJobSizer {
 public:
  DrawnJobSizer(Scenario setting, Placement inherited)
      : setting_(std::move(setting)), inherited_(std::move(inherited)) {
    setting_.jobs.clear();
  }

  void size(Job& job) {
    const auto* drawn = workload_as<TrainingWorkload>(job);
    if (drawn == nullptr || !drawn->open.parallel) return;
    Job placed = job;
    if (!placed.placement.mig) placed.placement.mig = inherited_.mig;
    if (!placed.placement.group) placed.placement.group = inherited_.group;
    if (!placed.placement.gpus_per_node) placed.placement.gpus_per_node = inherited_.gpus_per_node;
    const std::lock_guard lock(mutex_);
    TrainingWorkload any_length = *drawn;
    any_length.steps = any_length.tokens = any_length.samples = std::nullopt;
    const Shape shape{drawn->gpus,
                      drawn->seq_len,
                      drawn->global_batch,
                      drawn->batch_per_replica,
                      drawn->micro_batch,
                      drawn->zero,
                      drawn->shard_group,
                      drawn->lora_rank,
                      drawn->media.frames,
                      parameters(drawn->model),
                      placed.placement.gpus_per_node};
    auto known = layouts_.find(shape);
    if (known == layouts_.end()) known = layouts_.emplace(shape, search(with_workload(placed, any_length))).first;
    if (const auto* refusal = std::get_if<InputError>(&known->second)) throw InputError(refusal->what());
    const auto& tuned = std::get<TrainingWorkload>(known->second);
    TrainingWorkload own = *drawn;
    std::tie(own.gpus, own.parallel, own.micro_batch, own.zero, own.shard_group, own.recompute, own.open) = std::tie(
        tuned.gpus, tuned.parallel, tuned.micro_batch, tuned.zero, tuned.shard_group, tuned.recompute, tuned.open);
    job = with_workload(job, std::move(own));
  }

 private:
  using Count = std::optional<std::int64_t>;
  using Shape = std::tuple<int, Count, Count, Count, int, int, Count, int, Count, double, Count>;
  using Found = std::variant<TrainingWorkload, InputError>;

  Found search(const Job& job) const {
    try {
      return *workload_as<TrainingWorkload>(sized_job(setting_, job));
    } catch (const InputError& error) {
      return error;
    }
  }

  Scenario setting_;
  Placement inherited_;
  std::mutex mutex_;
  std::map<Shape, Found> layouts_;
};

}  // namespace

bool is_open(const Job& job) {
  if (const auto* training = workload_as<TrainingWorkload>(job)) return training->open.parallel;
  const auto* service = workload_as<ServingWorkload>(job);
  return service != nullptr && (service->open_parallel || service->open_replicas);
}

Job sized_job(const Scenario& setting, Job job) {
  if (const auto* stream = workload_as<StreamWorkload>(job)) {
    StreamWorkload sized = *stream;
    for (JobTemplate& entry : sized.mix) {
      size_draws(entry,
                 [sizer = std::make_shared<DrawnJobSizer>(setting, job.placement)](Job& drawn) { sizer->size(drawn); });
    }
    return with_workload(job, std::move(sized));
  }
  if (!is_open(job)) return job;
  if (const auto* training = workload_as<TrainingWorkload>(job)) {
    return with_workload(job, rank_layouts(setting, job, {.kept = kept_keys(*training)}).layouts.front().job);
  }
  return with_workload(job, sized_service(setting, job));
}

void size_scenario(Scenario& scenario) {
  std::vector<Job> jobs = std::move(scenario.jobs);
  scenario.jobs.clear();
  for (Job& job : jobs) job = sized_job(scenario, job);
  scenario.jobs = std::move(jobs);
  choose_node_counts(scenario);
}

}  // namespace clustersim
