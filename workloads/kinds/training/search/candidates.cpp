#include "workloads/kinds/training/search/candidates.h"

#include <algorithm>

#include "workloads/kinds/training/memory.h"

namespace clustersim {

LayoutCandidates::LayoutCandidates(const LayoutSpace& space, LayoutPlacements& placements, GroupTimes& times,
                                   const Gpu& gpu, Bytes usable)
    : space_(space), placements_(placements), times_(times), gpu_(gpu), usable_(usable) {
  const TrainingWorkload& job = space.job();
  for (const LayoutChoice& shape : space.shapes()) {
    const ModelCost* cost = cost_of(shape);
    if (cost == nullptr) continue;
    const double replicas = 1.0 * job.gpus / shape.tensor / shape.context;
    queue_.push({cost->total.time(job.software) / (replicas * shape.micro_batch), added_++, Level::shape, shape});
  }
}

void LayoutCandidates::add(Level level, const LayoutChoice& choice, Seconds step) {
  queue_.push({step / static_cast<double>(space_.global_batch(choice)), added_++, level, choice});
}

const ModelCost* LayoutCandidates::cost_of(const LayoutChoice& choice) {
  const auto [entry, added] = costs_.try_emplace({choice.tensor, choice.context, choice.expert, choice.expert_tensor,
                                                  choice.micro_batch, static_cast<int>(choice.recompute)});
  std::optional<ModelCost>& cost = entry->second;
  if (!added) return cost ? &*cost : nullptr;
  effort_ += Seconds{3e-5};
  try {
    const TrainingWorkload job = space_.job_of_shape(choice);
    return &cost.emplace(model_cost(job, layout_of(job), placements_.of(job).value_or(placements_.whole()), times_));
  } catch (const InputError& error) {
    if (!refusal_) refusal_ = error;
    return nullptr;
  }
}

const std::vector<int>* LayoutCandidates::chunk_layers(const Pipeline& pipeline) {
  const auto [entry, added] = chunk_layers_.try_emplace({pipeline.stages, pipeline.interleave});
  std::optional<std::vector<int>>& layers = entry->second;
  if (!added) return layers ? &*layers : nullptr;
  if (!std::holds_alternative<Transformer>(space_.job().model.shape)) return &layers.emplace();
  try {
    return &layers.emplace(layers_by_chunk(space_.job(), pipeline.stages, pipeline.interleave));
  } catch (const InputError& error) {
    if (!refusal_) refusal_ = error;
    return nullptr;
  }
}

// The state and the kept activations of a stage, as sharded as they can be. It is never more than `stage_memory`.
Bytes LayoutCandidates::least_memory(const LayoutChoice& choice, const BlockCost& stage, double in_flight) const {
  const TrainingWorkload& job = space_.job();
  Bytes bytes = job.offload.activations ? Bytes{} : stage.kept * in_flight;
  const int zero = std::min(space_.most_sharded(choice).zero, choice.pipeline > 1 ? 1 : 3);
  const double stage_gpus = 1.0 * choice.gpus / choice.pipeline;
  for (const auto& [weights, holders] : {std::pair{stage.dense, stage_gpus / choice.tensor},
                                         {stage.experts, stage_gpus / choice.expert / choice.expert_tensor}}) {
    if (job.offload.optimizer || job.offload.weights) break;
    const auto sharded = [&, among = holders](Bytes whole, int from) { return zero >= from ? whole / among : whole; };
    bytes += sharded(optimizer_width(job) * weights.trained, 1) + sharded(gradient_width(job) * weights.trained, 2) +
             (zero < 3 ? weights.bytes : Bytes{});
  }
  return bytes * (1 + job.software.fragmentation) + job.software.reserved_memory;
}

// Stages hold from one micro-batch up to one for each stage.
Bytes LayoutCandidates::least_mean_memory(const LayoutChoice& family, const ModelCost& cost) const {
  BlockCost mean;
  mean.add(cost.total, 1.0 / family.pipeline);
  const std::int64_t micro_batches = space_.global_batch(family) / family.data() / family.micro_batch;
  const auto most = static_cast<double>(std::min<std::int64_t>(micro_batches, family.pipeline));
  return least_memory(family, mean, std::max(1.0, most / 2));
}

// One that cannot fit ends its line, since fewer GPUs have more to hold.
void LayoutCandidates::add_family(LayoutChoice family) {
  effort_ += Seconds{5e-7};
  const ModelCost* cost = cost_of(family);
  while (cost != nullptr && least_mean_memory(family, *cost) > usable_) {
    cost = space_.recompute_more(family) ? cost_of(family) : nullptr;
  }
  if (cost == nullptr) return;
  const Seconds through = cost->total.time(space_.job().software);
  const double micro_batches = static_cast<double>(space_.global_batch(family)) / family.data() / family.micro_batch;
  add(Level::family, family, through * micro_batches / family.pipeline);
}

void LayoutCandidates::add_pipeline(LayoutChoice choice) {
  const Pipeline pipeline = space_.pipeline_of(choice);
  const std::vector<int>* layers = chunk_layers(pipeline);
  if (layers == nullptr) return;
  const auto in_flight = static_cast<double>(std::min<std::int64_t>(pipeline.micro_batches, pipeline.stages));
  for (const ModelCost* cost = cost_of(choice); cost != nullptr;
       cost = space_.recompute_more(choice) ? cost_of(choice) : nullptr) {
    effort_ += Seconds{2e-6};
    const std::vector<BlockCost> chunks = cost->chunks(*layers);
    BlockCost first;
    for (int chunk = 0; chunk < pipeline.chunks(); chunk += pipeline.stages) first.add(chunks[chunk]);
    if (least_memory(choice, first, in_flight / pipeline.copies()) > usable_) continue;
    add(Level::pipeline, choice, pipeline_bound(space_.job().software, pipeline, chunks, choice.gpus));
    return;
  }
}

void LayoutCandidates::add_placed(Level level, const LayoutChoice& choice) {
  try {
    effort_ += Seconds{1e-4} + Seconds{3e-6} * choice.pipeline;
    const TrainingWorkload job = space_.job_with(choice);
    const Layout layout = layout_of(job);
    const std::optional<TrainingSite> site = placements_.of(job);
    if (!site) return;
    const auto [passes, step] = step_bounds(job, layout, *site, times_);
    add(level, choice, level == Level::layout ? step : passes);
  } catch (const InputError& error) {
    if (!refusal_) refusal_ = error;
  }
}

void LayoutCandidates::open(const Branch& branch) {
  LayoutChoice choice = branch.choice;
  if (branch.level == Level::shape) {
    for (const LayoutChoice& family : space_.families(choice)) add_family(family);
  } else if (branch.level == Level::family) {
    if (const std::optional<LayoutChoice> smaller = space_.on_fewer_gpus(choice)) add_family(*smaller);
    for (const int interleave : space_.interleavings(choice)) {
      choice.interleave = interleave;
      add_pipeline(choice);
    }
  } else if (branch.level == Level::pipeline) {
    // The sharding that comes first is the likeliest to be wanted, so its groups are the ones to plan.
    add_placed(Level::placed, space_.shardings(choice).front());
  } else {
    for (const LayoutChoice& sharded : space_.shardings(choice)) add_placed(Level::layout, sharded);
  }
}

std::optional<LayoutCandidate> LayoutCandidates::next(Seconds limit) {
  while (!queue_.empty() && queue_.top().bound < limit) {
    Branch branch = queue_.top();
    queue_.pop();
    if (branch.level != Level::layout) {
      open(branch);
      continue;
    }
    effort_ += Seconds{1e-4};
    if (memory_of(space_.job_with(branch.choice), gpu_, usable_).total() <= usable_) {
      return LayoutCandidate{branch.choice, branch.bound};
    }
    if (space_.recompute_more(branch.choice)) add_placed(Level::layout, branch.choice);
  }
  return std::nullopt;
}

std::optional<std::pair<LayoutChoice, Bytes>> LayoutCandidates::leanest() {
  std::multimap<Bytes, LayoutChoice> by_least;
  for (LayoutChoice shape : space_.shapes(true)) {
    while (space_.recompute_more(shape)) continue;
    const ModelCost* cost = cost_of(shape);
    if (cost == nullptr) continue;
    for (const LayoutChoice& family : space_.families(shape))
      by_least.emplace(least_mean_memory(family, *cost), family);
  }
  std::pair<LayoutChoice, Bytes> leanest{{}, Bytes{INFINITY}};
  for (auto [least, family] : by_least) {
    if (least >= leanest.second) break;
    family.interleave = space_.interleavings(family).front();
    // ZeRO's buffers can outweigh what it saves.
    for (const LayoutChoice& lean : {space_.most_sharded(family), family}) {
      const TrainingWorkload job = space_.job_with(lean);
      if (!is_valid(job) || !placements_.of(job)) continue;
      if (const Bytes need = memory_of(job, gpu_, leanest.second).total(); need < leanest.second)
        leanest = {lean, need};
    }
  }
  return when(std::isfinite(leanest.second.value), leanest);
}

bool LayoutCandidates::can_use_all_gpus() {
  return std::ranges::any_of(space_.shapes(true), [this](const LayoutChoice& shape) {
    return cost_of(shape) != nullptr &&
           std::ranges::count(space_.families(shape), space_.job().gpus, &LayoutChoice::gpus) > 0;
  });
}

}  // namespace clustersim
