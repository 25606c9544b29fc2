#include "workloads/kinds/serving/model_slice.h"

#include <cmath>
#include <utility>

namespace clustersim {
namespace {

double matrix_parameters(const Projection& projection) { return projection.groups * projection.n * projection.k; }

double attention_share(const Transformer& model) {
  double attention = 0;
  for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) {
    for (const Projection& projection : shard.projections) {
      if (projection.part == LayerPart::attention || projection.part == LayerPart::attention_output)
        attention += matrix_parameters(projection) * count;
    }
  }
  return attention / parameters(model);
}

// Kernels for 4-bit experts work in whole tiles, so engines pad the hidden size to 256 and the inner width to 128.
void pad_4_bit_experts(LayerShard& shard, const WeightFormats& formats) {
  const auto pad = [](double& side, double tile) { side = std::ceil(side / tile) * tile; };
  double input_tile = 256;
  for (Projection& projection : shard.projections) {
    if (projection.part != LayerPart::experts || width(formats.of(projection)) >= Bytes{1}) continue;
    pad(projection.n, 256);
    pad(projection.k, std::exchange(input_tile, 128));
  }
}

ModelSlice slice_of_layers(Transformer model, Precision weights, const ServingLayout& layout, LayerRange range,
                           const Gpu& gpu) {
  model.quantization = served_quantization(model, weights);
  if (model.experts > 0) model.experts += layout.redundant_experts;
  Quantization& quantization = model.quantization;
  const WeightFormats formats{weights, is_narrow(weights) ? Precision::bf16 : weights, quantization.weights_only,
                              gpu.flops};
  // FP4 is NVFP4 on a GPU that computes in it. The checkpoints that are made for the others are in MXFP4.
  if (weights == Precision::fp4 && gpu.flops.fp4 <= FlopRate{})
    quantization.group_size = quantization.group_size.value_or(32);
  std::vector<LikeLayers> layers = layer_shards(model, range.first, range.count, layout.sharding());
  Bytes bytes;
  for (auto& [shard, count] : layers) {
    double norms_and_biases = shard.parameters + shard.expert_parameters;
    for (const Projection& projection : shard.projections) norms_and_biases -= matrix_parameters(projection);
    bytes += width(formats.unquantized) * norms_and_biases * count;
    pad_4_bit_experts(shard, formats);
    for (const Projection& projection : shard.projections) {
      bytes += stored_width(quantization, formats.of(projection)) * matrix_parameters(projection) * count;
    }
  }
  std::optional<Projection> output;
  if (model.causal && range.first + range.count == model.layers) output = output_projection(model, layout.sharding());
  return {std::move(model), layout, formats, std::move(layers), output, bytes};
}

ModelSlice slice_of_stage(const Transformer& model, Precision weights, const ServingLayout& layout, int stage,
                          const Gpu& gpu) {
  ModelSlice slice = slice_of_layers(model, weights, layout, stage_layers(model, layout, stage), gpu);
  slice.weights += width(slice.formats.unquantized) *
                   end_parameters(model, layout.sharding(), stage == 0, stage == layout.pipeline - 1);
  return slice;
}

}  // namespace

bool describes_checkpoint(const Quantization& stated, Precision weights) {
  if (stated.weights) return stated.weights == weights;
  const bool qualifies_weights =
      stated.weights_only || stated.group_size || !stated.unquantized.empty() || !stated.unquantized_layers.empty();
  return !stated.exceptions.empty() || (is_narrow(weights) && qualifies_weights);
}

Quantization served_quantization(const Transformer& model, Precision weights) {
  const bool described = describes_checkpoint(model.quantization, weights);
  Quantization own = described ? model.quantization : Quantization{};
  own.weights = weights;
  // The 4-bit checkpoints of gpt-oss, DeepSeek-R1 and Kimi K2 keep attention in 16 bits, where that costs so little.
  constexpr double negligible = 0.02;
  if (!described && width(weights) < Bytes{1} && attention_share(model) < negligible) {
    own.unquantized = {LayerPart::attention};
  }
  return own;
}

ModelSlice stage_slice(const ServingWorkload& service, const ServingLayout& layout, int stage, const Gpu& gpu) {
  return slice_of_stage(std::get<Transformer>(service.model.shape), service.weights, layout, stage, gpu);
}

std::optional<ModelSlice> draft_slice(const ServingWorkload& service, const ServingLayout& layout, const Gpu& gpu) {
  if (!service.speculative) return std::nullopt;
  if (const std::optional<Model>& draft = service.speculative->draft_model) {
    const auto& model = std::get<Transformer>(draft->shape);
    // A precision of the job's own holds for the draft too. That of the target's checkpoint does not.
    const bool of_target = std::get<Transformer>(service.model.shape).quantization.weights == service.weights;
    const Precision weights = model.quantization.weights.value_or(of_target ? Precision::bf16 : service.weights);
    return slice_of_stage(model, weights, {}, 0, gpu);
  }
  const int layers = service.draft_layers();
  if (layers == 0) return std::nullopt;
  const auto& model = std::get<Transformer>(service.model.shape);
  return slice_of_layers(model, service.weights, layout, {model.layers - layers, layers}, gpu);
}

}  // namespace clustersim
