#include "workloads/kinds/serving/replica_memory.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "workloads/kinds/serving/model_slice.h"

namespace clustersim {
namespace {

constexpr std::int64_t least_kv_tokens = 1024;

// On one GPU of a pipeline stage.
struct StageMemory {
  Bytes weights, activations, graphs;
  SequenceCache sequence;
};

// The engine's own limits are for each data-parallel group, and the job's for the whole replica.
BatchLimits batch_limits(const ServingWorkload& service, const ReplicaPool& pool, const BatchLimits& own) {
  // One image fills a GPU, so generators gain nothing from batches.
  const auto* layers = std::get_if<LayerList>(&service.model.shape);
  const std::int64_t own_batch = layers != nullptr && layers->media.denoising_steps ? 1 : own.max_batch;
  const std::int64_t max_batch = pool.max_batch.value_or(own_batch * pool.parallel.data);
  const std::int64_t tokens = pool.max_batch_tokens.value_or(own.max_batch_tokens * pool.parallel.data);
  if (!pool.decodes) return {max_batch, tokens};
  // Each sequence that decodes takes tokens of an iteration. A limit on those that the user gave always holds.
  const std::int64_t each = 1 + service.speculated_tokens();
  if (!pool.max_batch_tokens) return {max_batch, std::max(tokens, max_batch * each)};
  return {std::clamp<std::int64_t>(tokens / each, 1, max_batch), std::max(tokens, each)};
}

// An engine finds its peak by running its largest batch, and then sampling as many sequences as it may hold. The
// experts' buffers stay allocated through both.
Bytes peak_activations(const ModelSlice& slice, const ServingSoftware& software, const BatchLimits& limits) {
  const ServingLayout& layout = slice.layout;
  double widest = 0;
  double widest_expert = 0;
  for (const auto& [shard, count] : slice.layers) {
    for (const Projection& projection : shard.projections) {
      double& most = projection.part == LayerPart::experts ? widest_expert : widest;
      most = std::max(most, projection.n + projection.k);
    }
  }
  const auto of_group = [&](std::int64_t limit) { return static_cast<double>(limit) / layout.data; };
  const Bytes column = width(slice.formats.unquantized) * of_group(limits.max_batch_tokens);
  const double routed = 1.0 * slice.model.top_k * layout.data / layout.expert;
  const double logits = slice.output ? of_group(limits.max_batch) * slice.model.vocab : 0;
  return std::max(column * (widest + 2 * slice.model.hidden), software.sampling_memory * logits) +
         column * routed * widest_expert;
}

bool has_full_attention(const Transformer& model) {
  return std::ranges::any_of(layer_shards(model, 0, model.layers), [](const LikeLayers& layers) {
    const AttentionShape& attention = layers.shard.attention;
    return attention.window == 0 && cache_bytes_per_token(attention, Precision::bf16) > Bytes{};
  });
}

void add_slice(StageMemory& memory, const ModelSlice& slice, const ServingWorkload& service) {
  memory.weights += slice.weights;
  const bool grows = has_full_attention(slice.model);
  for (const auto& [shard, count] : slice.layers) {
    if (service.software.cuda_graphs) memory.graphs += service.software.graph_memory * count;
    if (!slice.model.causal) continue;
    memory.sequence.state += state_bytes(shard.attention, service.kv_cache) * count;
    const Bytes token = cache_bytes_per_token(shard.attention, service.kv_cache) * count;
    const double window = shard.attention.window;
    if (window > 0 && grows) {
      memory.sequence.windows[window] += token;
    } else {
      // The cache is counted in tokens, so a model with nothing but windows takes the mean request's share of each.
      memory.sequence.token += token * (window > 0 ? std::min(1.0, window / mean_tokens(service.requests)) : 1);
    }
  }
}

StageMemory layer_list_memory(const ServingWorkload& service, const LayerList& model, const BatchLimits& limits) {
  const Passes all = passes(model, service.requests.media, service.weights);
  StageMemory memory;
  const auto add = [&](const std::vector<Layer>& layers, double batch) {
    for (const Layer& layer : layers) {
      memory.weights += width(layer.precision.value_or(service.weights)) * layer.parameters * layer.repeat;
      memory.activations = std::max(memory.activations, layer.bytes / std::max(1, layer.kernels) * batch);
    }
  };
  add(all.once, 1);  // decoders work through a batch piece by piece
  add(all.step, static_cast<double>(limits.max_batch) * all.guidance);
  return memory;
}

StageMemory stage_memory(const ServingWorkload& service, const ServingLayout& layout, int stage, const Gpu& gpu,
                         const BatchLimits& limits) {
  if (const auto* model = std::get_if<LayerList>(&service.model.shape)) {
    return layer_list_memory(service, *model, limits);
  }
  const ModelSlice slice = stage_slice(service, layout, stage, gpu);
  StageMemory memory;
  memory.activations = peak_activations(slice, service.software, limits);
  add_slice(memory, slice, service);
  if (stage < layout.pipeline - 1) return memory;
  if (const std::optional<ModelSlice> draft = draft_slice(service, layout, gpu)) add_slice(memory, *draft, service);
  return memory;
}

}  // namespace

ReplicaMemory replica_memory(const ServingWorkload& service, const ReplicaPool& pool, const Gpu& gpu, Bytes usable) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const ServingSoftware software = running_on(gpu, service.software);
  const ServingLayout& layout = pool.parallel;
  const Bytes share =
      software.memory_utilization ? gpu.memory * *software.memory_utilization : gpu.memory - software.reserved_memory;
  const Bytes budget = service.kv_cache_memory ? usable : std::min(usable, share);
  const bool linked = layout.stage_gpus() > 1 && gpu.peer_link.rate > Bandwidth{};
  const Bytes runtime = software.runtime_memory + (linked ? software.collective_memory : Bytes{});
  const auto longest = static_cast<double>(service.max_context.value_or(least_kv_tokens));

  ReplicaMemory replica;
  replica.limits = batch_limits(service, pool, software.limits);
  replica.shortfall = Bytes{-infinity};
  replica.capacity = replica.kv_tokens = infinity;
  const double typical = mean_tokens(service.requests);
  double states = infinity;
  for (int stage = 0; stage < layout.pipeline; ++stage) {
    const StageMemory memory = stage_memory(service, layout, stage, gpu, replica.limits);
    const Bytes working = memory.activations + memory.graphs;
    const Bytes room = software.budgets_workspace ? budget - working : std::min(budget, usable - working);
    const Bytes free = room - memory.weights - runtime;
    const Bytes one_sequence = memory.sequence.of(longest);
    const Bytes least = service.kv_cache_memory.value_or(one_sequence / software.kv_cache_share);
    const Bytes kv_cache = service.kv_cache_memory.value_or(std::max(least, free) * software.kv_cache_share);
    const SequenceCache& sequence = memory.sequence;
    replica.sequence.add(sequence, layout.tensor);
    const auto limit = [&](double& most, Bytes each) {
      if (each > Bytes{}) most = std::min(most, kv_cache / each * layout.data);
    };
    limit(replica.capacity, sequence.token);
    limit(replica.kv_tokens, (sequence.of(typical) - sequence.state) / typical);
    limit(states, sequence.state);
    if (least - free <= replica.shortfall) continue;
    replica.weights = memory.weights;
    replica.workspace = working + runtime;
    replica.kv_cache = one_sequence > Bytes{} ? kv_cache : Bytes{};
    replica.shortfall = least - free;
  }
  replica.shortfall = std::max(replica.shortfall, Bytes{});
  if (replica.shortfall > Bytes{}) {
    replica.capacity = replica.kv_tokens = infinity;
  } else if (states < static_cast<double>(replica.limits.max_batch)) {
    replica.limits.max_batch = std::max<std::int64_t>(1, static_cast<std::int64_t>(states));
  }
  return replica;
}

}  // namespace clustersim
