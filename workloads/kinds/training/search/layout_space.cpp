#include "workloads/kinds/training/search/layout_space.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace clustersim {
namespace {

std::int64_t least_stage_gpus(const LayoutChoice& choice) {
  return std::lcm(std::int64_t{choice.tensor} * choice.context, std::int64_t{choice.expert} * choice.expert_tensor);
}

}  // namespace

LayoutSpace::LayoutSpace(TrainingWorkload job, std::vector<std::string> kept, int domain)
    : job_(std::move(job)), kept_(std::move(kept)), domain_(domain) {
  if (const auto* transformer = std::get_if<Transformer>(&job_.model.shape)) shape_ = *transformer;
  if (job_.offload.weights && is_open("zero")) {
    job_.zero = 3;
    kept_.emplace_back("zero");
  }
  job_.open = {};
  job_.searched.reset();
  job_.parallel.data.reset();
  if (is_open("pipeline") || is_open("interleave")) job_.parallel.stage_layers.clear();
  pipelines_ = values("pipeline", job_.parallel.pipeline, std::min(shape_.layers, job_.gpus), [](int) { return true; });
  for (int data = 1; data <= job_.gpus; ++data) {
    if (job_.global_batch.value_or(0) % data == 0) replica_counts_.push_back(data);
  }
}

bool LayoutSpace::is_open(std::string_view key) const { return std::ranges::find(kept_, key) == kept_.end(); }

// A pipeline stage keeps its weights and gradients whole, so sharding them only adds to that.
int LayoutSpace::most_zero(const LayoutChoice& choice) const {
  return choice.pipeline > 1 && !job_.offload.optimizer ? 1 : 3;
}

std::vector<int> LayoutSpace::values(std::string_view key, int given, int most,
                                     const std::function<bool(int)>& suits) const {
  if (!is_open(key)) return {given};
  std::vector<int> values{1};
  for (int value = 2; value <= most; ++value) {
    if (suits(value)) values.push_back(value);
  }
  return values;
}

std::vector<LayoutChoice> LayoutSpace::layer_splits() const {
  constexpr int least_ring_tokens = 256;
  const Parallel& given = job_.parallel;
  const int tokens = shape_.layers > 0 ? job_.seq_len.value_or(1) : 1;
  const auto divisors = [this](std::string_view key, int degree, int amount, int most) {
    return values(key, degree, std::min(most, job_.gpus), [amount](int value) { return amount % value == 0; });
  };
  const auto tensors = divisors("tensor", given.tensor, shape_.heads, std::min(shape_.heads, std::max(16, domain_)));
  const auto experts = divisors("expert", given.expert, shape_.experts, shape_.experts);
  std::vector<LayoutChoice> splits;
  for (const int context : divisors("context", given.context, tokens, tokens / least_ring_tokens)) {
    for (const int tensor : tensors) {
      for (const int expert_tensor : values("expert", given.expert_tensor, shape_.experts > 0 ? tensor : 1,
                                            [tensor](int degree) { return degree == tensor; })) {
        std::ranges::transform(experts, std::back_inserter(splits), [&](int expert) {
          return LayoutChoice{.tensor = tensor, .context = context, .expert = expert, .expert_tensor = expert_tensor};
        });
      }
    }
  }
  return splits;
}

std::vector<LayoutChoice> LayoutSpace::shapes(bool least_micro_batch) const {
  const std::int64_t batch = job_.global_batch.value_or(job_.batch_per_replica.value_or(1));
  const std::int64_t most_micro_batch = least_micro_batch ? 1 : std::min<std::int64_t>(batch, 1 << 16);
  const auto micro_batches = values("micro_batch", job_.samples_at_once(), static_cast<int>(most_micro_batch),
                                    [batch](int samples) { return batch % samples == 0; });
  std::vector<LayoutChoice> shapes;
  for (LayoutChoice shape : layer_splits()) {
    if (least_stage_gpus(shape) > job_.gpus) continue;
    shape.gpus = static_cast<int>(least_stage_gpus(shape));
    if (!is_open("recompute")) shape.recompute = job_.recompute;
    if (!is_open("zero")) std::tie(shape.zero, shape.shard_group) = std::tie(job_.zero, job_.shard_group);
    for (const int size : micro_batches) {
      shape.micro_batch = size;
      const bool divides = global_batch(shape) % (std::int64_t{shape.data()} * size) == 0;
      if (divides && (is_open("gpus") || !families(shape).empty())) shapes.push_back(shape);
    }
  }
  return shapes;
}

std::optional<LayoutChoice> LayoutSpace::on_at_most(LayoutChoice choice, int gpus) const {
  const std::int64_t replica = std::int64_t{choice.tensor} * choice.pipeline * choice.context;
  const std::int64_t multiple = least_stage_gpus(choice) * choice.pipeline;
  for (auto count = std::ranges::upper_bound(replica_counts_, gpus / replica); count != replica_counts_.begin();) {
    const std::int64_t data = *--count;
    choice.gpus = static_cast<int>(data * replica);
    if (!is_open("gpus") && choice.gpus != job_.gpus) break;
    if (choice.gpus % multiple == 0 && global_batch(choice) % (data * choice.micro_batch) == 0 &&
        (choice.zero == 0 || data * choice.context % choice.shard_group.value_or(1) == 0)) {
      return choice;
    }
  }
  return std::nullopt;
}

std::vector<LayoutChoice> LayoutSpace::families(const LayoutChoice& shape) const {
  std::vector<LayoutChoice> families;
  LayoutChoice choice = shape;
  for (const int pipeline : pipelines_) {
    choice.pipeline = pipeline;
    if (const std::optional<LayoutChoice> family = on_at_most(choice, job_.gpus)) families.push_back(*family);
  }
  return families;
}

std::optional<LayoutChoice> LayoutSpace::on_fewer_gpus(const LayoutChoice& family) const {
  if (job_.global_batch) return on_at_most(family, family.gpus - 1);
  // Each replica brings its own batch, so one fewer pays only where the job then crosses fewer links.
  if (family.gpus > domain_ && family.gpus % domain_ != 0) return on_at_most(family, family.gpus / domain_ * domain_);
  return on_at_most(family, family.gpus / family.data() * static_cast<int>(std::bit_floor(family.data() - 1U)));
}

std::vector<int> LayoutSpace::interleavings(const LayoutChoice& family) const {
  if (family.pipeline == 1) return {is_open("interleave") ? 1 : job_.parallel.interleave};
  // Of those that give a chunk the same most layers, the fewest chunks are the most even.
  const int stage_layers = divided_up(shape_.layers, family.pipeline);
  return values("interleave", job_.parallel.interleave, (shape_.layers + 2) / family.pipeline, [&](int chunks) {
    return chunks <= 4 || divided_up(stage_layers, chunks) < divided_up(stage_layers, chunks - 1);
  });
}

std::vector<LayoutChoice> LayoutSpace::shardings(const LayoutChoice& choice) const {
  if (!is_open("zero")) return {choice};
  const int holders = choice.data() * choice.context;
  const int neighbours = domain_ / choice.tensor;
  std::vector<LayoutChoice> shardings;
  LayoutChoice sharded = choice;
  // Of two that are equally fast, the one listed first wins.
  for (const int zero : {1, 0, 2, 3}) {
    sharded.zero = zero;
    if (zero > most_zero(choice)) continue;
    if (holders > 1 || zero == 0 || job_.offload.optimizer) shardings.push_back(sharded);
  }
  if (neighbours <= 1 || neighbours >= holders || holders % neighbours != 0) return shardings;
  sharded.shard_group = neighbours;
  for (sharded.zero = 1; sharded.zero <= most_zero(choice); ++sharded.zero) shardings.push_back(sharded);
  return shardings;
}

LayoutChoice LayoutSpace::most_sharded(LayoutChoice choice) const {
  if (is_open("zero")) choice.zero = most_zero(choice);
  return choice;
}

bool LayoutSpace::recompute_more(LayoutChoice& choice) const {
  if (!is_open("recompute") || choice.recompute == Recompute::full) return false;
  choice.recompute = choice.recompute == Recompute::none ? Recompute::selective : Recompute::full;
  return true;
}

std::int64_t LayoutSpace::global_batch(const LayoutChoice& choice) const {
  return job_.global_batch ? *job_.global_batch : job_.batch_per_replica.value_or(1) * choice.data();
}

Pipeline LayoutSpace::pipeline_of(const LayoutChoice& choice) const {
  const std::int64_t micro_batches = global_batch(choice) / choice.data() / choice.micro_batch;
  if (choice.pipeline == 1) return {.micro_batches = micro_batches};
  return {choice.pipeline, choice.interleave, micro_batches, job_.parallel.schedule};
}

TrainingWorkload LayoutSpace::job_with(const LayoutChoice& choice) const {
  TrainingWorkload job = job_;
  job.gpus = choice.gpus;
  job.parallel.tensor = choice.tensor;
  job.parallel.pipeline = choice.pipeline;
  job.parallel.context = choice.context;
  job.parallel.expert = choice.expert;
  job.parallel.expert_tensor = choice.expert_tensor;
  job.parallel.interleave = choice.interleave;
  job.micro_batch = choice.micro_batch;
  job.zero = choice.zero;
  job.shard_group = choice.shard_group;
  job.recompute = choice.recompute;
  return job;
}

TrainingWorkload LayoutSpace::job_of_shape(LayoutChoice choice) const {
  choice.gpus = static_cast<int>(least_stage_gpus(choice));
  choice.pipeline = choice.interleave = 1;
  choice.zero = 0;
  choice.shard_group.reset();
  TrainingWorkload job = job_with(choice);
  job.offload.weights = false;
  job.global_batch.reset();
  job.batch_per_replica = 2 * std::int64_t{choice.micro_batch};
  return job;
}

}  // namespace clustersim
