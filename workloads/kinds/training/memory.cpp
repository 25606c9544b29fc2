#include "workloads/kinds/training/memory.h"

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

template <class Visit>
void each_block_of_stage(const Layout& layout, const Blocks& blocks, int stage, Visit visit) {
  for (int chunk = stage; chunk < layout.pipeline.chunks(); chunk += layout.pipeline.stages) {
    for (const int kind : blocks.chunks[chunk]) visit(chunk, blocks.kinds[kind]);
  }
}

// The most that the micro-batches in flight keep at once.
Bytes peak_in_flight(const Layout& layout, const Blocks& blocks, int stage) {
  std::vector<Bytes> kept(blocks.chunks.size());
  each_block_of_stage(layout, blocks, stage, [&](int chunk, const Block& block) { kept[chunk] += block.kept; });
  Bytes held;
  Bytes peak;
  for (const Pass& pass : passes_of(layout.pipeline, stage, true)) {
    held += kept[pass.chunk] * (pass.backward ? -1 : 1);
    peak = std::max(peak, held);
  }
  return peak;
}

}  // namespace

double updated_parameters(const Layout& layout, const Blocks& blocks, int stage) {
  double parameters = 0;
  each_block_of_stage(layout, blocks, stage, [&](int, const Block& block) {
    parameters += block.dense.trained / layout.dense.shards + block.experts.trained / layout.experts.shards;
  });
  return parameters;
}

TrainingMemory stage_memory(const TrainingWorkload& job, const Layout& layout, const Blocks& blocks, int stage) {
  TrainingMemory memory;
  Bytes tables;
  Bytes recomputed;
  Bytes most_kept;
  Bytes most_weights;  // of one block, which ZeRO holds whole while it runs
  Bytes most_gradients;
  each_block_of_stage(layout, blocks, stage, [&](int, const Block& block) {
    Bytes whole_weights;
    Bytes whole_gradients;
    for (const auto& [weights, shards] :
         {std::pair{block.dense, layout.dense.shards}, std::pair{block.experts, layout.experts.shards}}) {
      const Bytes gradients = gradient_width(job) * weights.trained;
      memory.weights += weights.bytes / (job.zero >= 3 ? shards : 1);
      memory.gradients += gradients / (job.zero >= 2 ? shards : 1);
      if (job.zero >= 3 && (shards > 1 || job.offload.weights)) whole_weights += weights.bytes;
      if (job.zero >= 2 && (shards > 1 || job.offload.optimizer)) whole_gradients += gradients;
    }
    tables += block.tables;
    recomputed = std::max(recomputed, block.recomputed);
    most_kept = std::max(most_kept, block.kept);
    most_weights = std::max(most_weights, whole_weights);
    most_gradients = std::max(most_gradients, whole_gradients);
  });
  memory.optimizer = optimizer_width(job) * updated_parameters(layout, blocks, stage);
  memory.activations = peak_in_flight(layout, blocks, stage);
  const double prefetched = job.overlap.data ? job.prefetch : 0;
  memory.buffers = job.software.reserved_memory + most_weights * (1 + prefetched) + most_gradients;

  if (job.offload.optimizer) memory.host += std::exchange(memory.optimizer, {});
  if (job.offload.optimizer && job.zero >= 2) memory.host += std::exchange(memory.gradients, {});
  if (job.offload.weights) memory.host += std::exchange(memory.weights, {});
  if (job.offload.activations) {
    memory.host += std::exchange(memory.activations, std::min(memory.activations, 2 * most_kept));
  }
  memory.weights += tables;
  memory.activations += recomputed;
  return memory;
}

TrainingMemory memory_of(const TrainingWorkload& job, const Gpu& gpu, Bytes enough) {
  const Layout layout = layout_of(job);
  const Blocks blocks = blocks_of(job, layout, gpu);
  TrainingMemory fullest;
  for (int stage = 0; stage < layout.pipeline.stages && fullest.total() <= enough; ++stage) {
    const TrainingMemory memory = stage_memory(job, layout, blocks, stage);
    if (stage == 0 || memory.total() > fullest.total()) fullest = memory;
  }
  return fullest;
}

SavedState saved_state(const TrainingWorkload& job, const Blocks& blocks) {
  const double tensor = job.parallel.tensor;
  const double experts = static_cast<double>(job.parallel.expert) * job.parallel.expert_tensor;
  Bytes weights;
  Bytes tables;
  double trained = 0;
  for (const std::vector<int>& chunk : blocks.chunks) {
    for (const int kind : chunk) {
      const Block& block = blocks.kinds[kind];
      weights += block.dense.bytes * tensor + block.experts.bytes * experts;
      trained += block.dense.trained * tensor + block.experts.trained * experts;
      tables += block.tables * job.gpus;
    }
  }
  // The GPUs also hold padding, and copies of norms and tied embeddings.
  if (job.finetune == Finetune::full && std::holds_alternative<Transformer>(job.model.shape)) {
    trained = parameters(job.model);
    weights = value_width(job) * trained;
  }
  return {weights + tables, (value_width(job) + optimizer_width(job)) * trained + tables};
}

}  // namespace clustersim
