#include <algorithm>
#include <span>

#include "workloads/kinds/training/blocks.h"

namespace clustersim {
namespace {

// The lookups of the GPU with the most tables, against the mean. With more GPUs than tables, the tables are split.
double table_imbalance(const Layer& layer, int gpus) {
  return layer.tables < gpus ? 1 : static_cast<double>(divided_up(layer.tables, gpus)) * gpus / layer.tables;
}

// One micro-batch's way through a layer.
struct LayerCost {
  Seconds forward, backward;
  int kernels;  // in each direction
  Bytes kept;
};

LayerCost fused_cost(const TrainingWorkload& job, const Gpu& gpu, const Layer& layer, bool trains) {
  const TrainingSoftware& software = job.software;
  double slowness = 1 / software.gemm_speed;
  if (layer.op == LayerOp::attention) slowness = 1 / software.attention_speed;
  if (layer.op == LayerOp::elementwise) slowness = trains && !layer.sharded ? software.elementwise_traffic : 1;
  const double batch = job.samples_at_once() * (layer.sharded ? table_imbalance(layer, job.gpus) : 1);
  return {forward_time(gpu, layer, batch) * slowness, backward_time(gpu, layer, batch) * slowness, layer.kernels,
          layer.activations * batch};
}

// As in a transformer: two GEMMs with the scores between them, and a softmax and a dropout that each rewrite those.
LayerCost unfused_attention_cost(const TrainingWorkload& job, const Gpu& gpu, Layer layer) {
  const double scores = layer.flops.value / (4 * layer.head_dim);
  const Bytes score = unquantized_width(layer.precision.value_or(job.precision));
  layer.op = LayerOp::gemm;
  layer.kernels *= 2;
  layer.bytes += 2 * scores * score;
  layer.activations += scores * (2 * score + Bytes{1});
  const LayerCost gemms = fused_cost(job, gpu, layer, true);
  const Bytes matrix = score * scores * job.samples_at_once();
  return {gemms.forward + elementwise_time(gpu, 4 * matrix, layer.kernels),
          gemms.backward + elementwise_time(gpu, 5 * matrix, layer.kernels), 2 * layer.kernels, gemms.kept};
}

Block block_of_layer(const TrainingWorkload& job, const Gpu& gpu, Layer layer, bool trains) {
  const Bytes weights = unquantized_width(layer.precision.value_or(job.precision)) * layer.parameters;
  layer.repeat = 1;
  Block block;
  if (layer.sharded) {
    block.tables = weights / job.gpus;
  } else {
    block.dense = {weights, trains ? layer.parameters : 0};
  }

  const LayerCost cost = layer.op == LayerOp::attention && !job.flash_attention
                             ? unfused_attention_cost(job, gpu, layer)
                             : fused_cost(job, gpu, layer, trains);
  block.forward = {.kernels = cost.forward, .host = job.software.launch * cost.kernels};
  const Bytes exchanged = layer.exchange_bytes * job.samples_at_once() * table_imbalance(layer, job.gpus);
  if (layer.exchange == Exchange::all_to_all) {
    block.forward.messages.push_back({GroupKind::everyone, CollectiveOp::all_to_all, exchanged});
  } else if (layer.exchange == Exchange::halo) {
    block.forward.messages.push_back({GroupKind::neighbours, CollectiveOp::send_recv, exchanged});
  }
  block.activations.kept = cost.kept;
  if (!trains) return block;

  block.backward = {.kernels = cost.backward, .host = block.forward.host, .messages = block.forward.messages};
  if (job.recompute == Recompute::full || (job.recompute == Recompute::selective && layer.op == LayerOp::attention)) {
    block.backward.kernels += block.forward.kernels;
    block.backward.host += block.forward.host;
    // Only the input of its first operator is kept.
    block.activations.working = block.activations.kept * (1 - 1.0 / cost.kernels);
    block.activations.kept -= block.activations.working;
  }
  return block;
}

// The parts of one repeated block are recomputed together, from the input of the part with the most weights.
void recompute_together(std::span<Block> parts) {
  const Bytes kept = std::ranges::max(parts, {}, [](const Block& part) { return part.dense.bytes; }).activations.kept;
  Bytes all;
  for (const Block& part : parts) all += part.activations.kept + part.activations.working;
  for (Block& part : parts) {
    part.activations.kept = &part == parts.data() ? kept : Bytes{};
    part.activations.working = all - kept;
  }
}

}  // namespace

Blocks layer_list_blocks(const TrainingWorkload& job, const Gpu& gpu) {
  const auto& model = std::get<LayerList>(job.model.shape);
  Blocks blocks;
  std::vector<int>& chunk = blocks.chunks.emplace_back();
  const std::vector<Layer> layers = passes(model, job.media, job.precision).step;
  for (const Layer& layer : layers) {
    chunk.insert(chunk.end(), layer.repeat, static_cast<int>(blocks.kinds.size()));
    blocks.kinds.push_back(block_of_layer(job, gpu, layer, model.backward));
  }
  if (job.recompute != Recompute::full || !model.backward) return blocks;
  for (std::size_t first = 0, end = 0; first < layers.size(); first = end) {
    while (end < layers.size() && layers[end].repeat == layers[first].repeat) ++end;
    if (layers[first].repeat > 1) recompute_together(std::span(blocks.kinds).subspan(first, end - first));
  }
  return blocks;
}

}  // namespace clustersim
