#include <map>
#include <mutex>

#include "workloads/kinds/training/search/layouts.h"

namespace clustersim {
namespace {

TrainingWorkload with_best_layout(const Scenario& setting, const Job& job) {
  const LayoutRanking ranking = rank_layouts(setting, job, {.kept = kept_keys(workload_as<TrainingWorkload>(job))});
  TrainingWorkload best = ranking.layouts.front().job;
  const SearchRecord& record = ranking.record;
  if (best.gpus < record.gpus || record.gap > SearchRecord::gap_that_matters) best.searched = record;
  return best;
}

// Sizes the jobs that one template of a stream draws. Those that differ only in length share a search.
class DrawnJobSizer {
 public:
  explicit DrawnJobSizer(Scenario setting) : setting_(std::move(setting)) { setting_.jobs.clear(); }

  WorkloadPtr size(const Job& job) {
    const auto& drawn = workload_as<TrainingWorkload>(job);
    const Shape shape{drawn.gpus,
                      drawn.seq_len,
                      drawn.global_batch,
                      drawn.batch_per_replica,
                      drawn.micro_batch,
                      drawn.zero,
                      drawn.shard_group,
                      drawn.lora_rank,
                      drawn.media.frames,
                      parameters(drawn.model),
                      job.placement.gpus_per_node};
    const std::lock_guard lock(mutex_);
    auto known = layouts_.find(shape);
    if (known == layouts_.end()) known = layouts_.emplace(shape, search(job, drawn)).first;
    if (const auto* refusal = std::get_if<InputError>(&known->second)) throw InputError(refusal->what());
    const auto& tuned = std::get<TrainingWorkload>(known->second);
    auto own = std::make_shared<TrainingWorkload>(drawn);
    std::tie(own->gpus, own->parallel, own->micro_batch, own->zero, own->shard_group, own->recompute, own->open) =
        std::tie(tuned.gpus, tuned.parallel, tuned.micro_batch, tuned.zero, tuned.shard_group, tuned.recompute,
                 tuned.open);
    own->searched = tuned.searched;
    return own;
  }

 private:
  using Count = std::optional<std::int64_t>;
  using Shape = std::tuple<int, Count, Count, Count, Count, int, Count, int, Count, double, Count>;
  using Found = std::variant<TrainingWorkload, InputError>;

  Found search(const Job& job, TrainingWorkload any_length) const {
    any_length.steps = any_length.tokens = any_length.samples = std::nullopt;
    try {
      return with_best_layout(setting_, with_workload(job, any_length));
    } catch (const InputError& error) {
      return error;
    }
  }

  Scenario setting_;
  std::mutex mutex_;
  std::map<Shape, Found> layouts_;
};

}  // namespace

WorkloadPtr TrainingWorkload::sized(const Scenario& setting, const Job& job) const {
  if (!open.parallel) return nullptr;
  return std::make_shared<TrainingWorkload>(with_best_layout(setting, job));
}

std::function<WorkloadPtr(const Job&)> TrainingWorkload::sizer_of_draws(const Scenario& setting) const {
  if (!open.parallel) return nullptr;
  return [sizer = std::make_shared<DrawnJobSizer>(setting)](const Job& job) { return sizer->size(job); };
}

std::optional<SpeedLimit> TrainingWorkload::speed_limit(const Scenario& setting, const Job& job) const {
  const std::optional<Seconds> least = least_sample_time(setting, job, {.kept = kept_keys(*this)});
  if (!least) return std::nullopt;
  const auto count = [](std::optional<std::int64_t> given) { return static_cast<double>(given.value_or(0)); };
  return SpeedLimit{
      *least, *least * (count(samples) + count(tokens) / seq_len.value_or(1) + count(steps) * count(global_batch))};
}

}  // namespace clustersim
