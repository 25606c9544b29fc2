#include "workloads/kinds/training/search/layout_space.h"

#include <algorithm>
#include <bit>

namespace clustersim {

LayoutSpace::LayoutSpace(TrainingWorkload job, std::vector<std::string> kept, int domain)
    : job_(std::move(job)), kept_(std::move(kept)), domain_(domain) {
  if (const auto* transformer = std::get_if<Transformer>(&job_.model.shape)) shape_ = *transformer;
  if (job_.offload.weights && is_open("zero")) {
    job_.zero = 3;
    kept_.emplace_back("zero");
  }
  job_.parallel.data.reset();
  if (is_open("pipeline") || is_open("interleave")) job_.parallel.stage_layers.clear();
}

bool LayoutSpace::is_open(std::string_view key) const { return std::ranges::find(kept_, key) == kept_.end(); }

// A pipeline stage keeps its weights and gradients whole, so sharding them only adds to that.
int LayoutSpace::most_zero(const LayoutChoice& family) const {
  return family.pipeline > 1 && !job_.offload.optimizer ? 1 : 3;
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

std::vector<LayoutChoice> LayoutSpace::families() const {
  constexpr int least_ring_tokens = 256;
  const Parallel& given = job_.parallel;
  const int gpus = job_.gpus;
  // A share of the cluster need not be used up, so its degrees need not divide it.
  const auto splits = [&](int degree, int amount) {
    return gpus % degree == 0 || (job_.open.gpus && degree <= gpus && amount % degree == 0);
  };
  const int tokens = shape_.layers > 0 ? job_.seq_len.value_or(1) : 1;
  const auto tensors = values("tensor", given.tensor, std::min(shape_.heads, std::max(16, domain_)),
                              [&](int t) { return shape_.heads % t == 0 && splits(t, shape_.heads); });
  const auto pipelines = values("pipeline", given.pipeline, shape_.layers, [&](int p) {
    return splits(p, shape_.layers) || splits(p, static_cast<int>(std::bit_floor(1U * shape_.layers)));
  });
  const auto contexts = values("context", given.context, tokens / least_ring_tokens,
                               [&](int c) { return tokens % c == 0 && splits(c, tokens); });

  std::vector<LayoutChoice> families;
  for (const int pipeline : pipelines) {
    for (const int context : contexts) {
      for (const int tensor : tensors) add_expert_splits({gpus, tensor, pipeline, context}, families);
    }
  }
  return families;
}

void LayoutSpace::add_expert_splits(LayoutChoice split, std::vector<LayoutChoice>& families) const {
  const Parallel& given = job_.parallel;
  const auto experts = values("expert", given.expert, shape_.experts, [&](int e) { return shape_.experts % e == 0; });
  for (const int expert_tensor : values("expert", given.expert_tensor, shape_.experts > 0 ? split.tensor : 1,
                                        [&](int degree) { return degree == split.tensor; })) {
    split.expert_tensor = expert_tensor;
    for (const int expert : experts) {
      split.expert = expert;
      add_batchings(split, families);
    }
  }
}

void LayoutSpace::add_batchings(LayoutChoice split, std::vector<LayoutChoice>& families) const {
  constexpr std::int64_t most_micro_batch = 1 << 16;
  const std::int64_t replica = std::int64_t{split.tensor} * split.pipeline * split.context;
  const std::int64_t expert_group = std::int64_t{split.expert} * split.expert_tensor;
  const std::int64_t least_batch = is_open("micro_batch") ? 1 : job_.samples_at_once();
  const auto divides = [&](std::int64_t data) {
    return job_.global_batch.value_or(0) % (data * least_batch) == 0 &&
           data * split.tensor * split.context % expert_group == 0;
  };
  std::int64_t data = job_.gpus / replica;
  while (job_.open.gpus && data > 0 && !divides(data)) --data;
  if (data == 0 || !divides(data) || (!job_.open.gpus && data * replica != job_.gpus)) return;

  split.gpus = static_cast<int>(data * replica);
  if (!is_open("interleave")) split.interleave = job_.parallel.interleave;
  if (!is_open("recompute")) split.recompute = job_.recompute;
  if (!is_open("zero")) {
    split.zero = job_.zero;
    split.shard_group = job_.shard_group;
  }
  const std::int64_t batch = job_.global_batch ? *job_.global_batch / data : job_.batch_per_replica.value_or(1);
  for (const int size :
       values("micro_batch", job_.samples_at_once(), static_cast<int>(std::min(batch, most_micro_batch)),
              [&](int samples) { return batch % samples == 0; })) {
    split.micro_batch = size;
    families.push_back(split);
  }
}

std::vector<LayoutChoice> LayoutSpace::members(const LayoutChoice& family) const {
  const int stage_layers = divided_up(shape_.layers, family.pipeline);
  const int holders = family.gpus / family.tensor / family.pipeline;
  const int neighbours = domain_ / family.tensor;
  std::vector<LayoutChoice> members;
  LayoutChoice member = family;
  for (const int interleave : values("interleave", family.interleave, family.pipeline > 1 ? stage_layers : 1,
                                     [&](int chunks) { return chunks <= 4 || stage_layers % chunks == 0; })) {
    member.interleave = interleave;
    if (!is_open("zero")) {
      members.push_back(member);
      continue;
    }
    member.shard_group.reset();
    // Of two that are equally fast, the one listed first wins.
    for (const int zero : {1, 0, 2, 3}) {
      member.zero = zero;
      if (zero > most_zero(family)) continue;
      if (holders > 1 || zero == 0 || job_.offload.optimizer) members.push_back(member);
    }
    member.zero = most_zero(family);
    member.shard_group = neighbours;
    if (neighbours > 1 && neighbours < holders && holders % neighbours == 0) members.push_back(member);
  }
  return members;
}

LayoutChoice LayoutSpace::leanest(LayoutChoice family) const {
  if (is_open("recompute")) family.recompute = Recompute::full;
  if (is_open("zero")) family.zero = most_zero(family);
  return family;
}

bool LayoutSpace::recompute_more(LayoutChoice& choice) const {
  if (!is_open("recompute") || choice.recompute == Recompute::full) return false;
  choice.recompute = choice.recompute == Recompute::none ? Recompute::selective : Recompute::full;
  return true;
}

TrainingWorkload LayoutSpace::job_with(const LayoutChoice& choice) const {
  TrainingWorkload job = job_;
  job.open = {};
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

}  // namespace clustersim
