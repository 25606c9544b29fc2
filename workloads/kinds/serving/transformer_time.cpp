#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "workloads/kinds/serving/model_time.h"
#include "workloads/operations/site/draw.h"

namespace clustersim {
namespace {

// Remembers a time for each small whole number of tokens.
class TimeByTokens {
 public:
  template <class Compute>
  Seconds at(double tokens, const Compute& compute) {
    constexpr double most_remembered = 1 << 15;
    if (tokens > most_remembered) return compute(tokens);
    const auto index = static_cast<std::size_t>(tokens);
    if (static_cast<double>(index) != tokens) return compute(tokens);
    if (index >= times_.size()) times_.resize(index + 1);
    if (times_[index] == Seconds{}) times_[index] = compute(tokens);
    return times_[index];
  }

 private:
  std::vector<Seconds> times_;
};

// The layers of one pipeline stage, as one of its GPUs runs them.
class StageKernels {
 public:
  StageKernels(const ServingWorkload& service, const Transformer& model, const ServingLayout& layout, int stage,
               const Gpu& gpu)
      : service_(service), model_(model), layout_(layout), gpu_(gpu) {
    const LayerRange range = stage_layers(model, stage, layout.pipeline);
    layers_ = layer_shards(model, range.first, range.count, layout.sharding());
    if (model.causal && stage == layout.pipeline - 1) output_ = output_projection(model, layout.sharding());
    for (const auto& [shard, count] : layers_) {
      const double attention_and_all_reduces = layout.tensor > 1 ? 3 : 1;
      const double sorting = shard.expert_parameters > 0 ? service.software.expert_launches : 0;
      kernels_ += count * (static_cast<double>(shard.projections.size()) + shard.elementwise_kernels +
                           attention_and_all_reduces + sorting);
    }
  }

  // `shape` is one tensor group's, and each of its decoding sequences has `queries` new tokens.
  // The experts see the tokens of all groups, whose mean is `mean_tokens` if they are not alike.
  StageWork work(const BatchShape& shape, double queries, std::optional<double> mean_tokens = {}) {
    const double tokens = shape.prefill_tokens + shape.decodes * queries;
    Seconds time = mean_tokens ? linear_time(tokens, *mean_tokens)
                               : by_tokens_.at(tokens, [this](double rows) { return linear_time(rows, rows); });
    for (const auto& [shard, count] : layers_) time += layer_attention(shard.attention, shape, queries) * count;
    if (output_) {
      time +=
          by_logits_.at(shape.prefills + shape.decodes * queries, [this](double rows) { return output_time(rows); });
    }
    return {.compute = time, .kernels = kernels_, .tokens = tokens};
  }

 private:
  // Of activations, attention, routers and the output layer.
  Precision unquantized() const { return width(service_.weights) < Bytes{2} ? Precision::bf16 : service_.weights; }

  // Every GPU waits for the one whose experts got the most tokens, by chance or by their popularity. The largest of n
  // counts lies about sqrt(2 ln n) standard deviations above their mean.
  double routed_tokens(double tokens) const {
    const ServingSoftware& software = service_.software;
    const double gpus = layout_.expert;
    const double all = tokens * layout_.data * model_.top_k;
    const double mean = all / gpus;
    const double variance = (mean + std::pow(mean * software.expert_skew, 2) * gpus / model_.experts) * (1 - 1 / gpus);
    return std::min(all, mean + software.expert_imbalance * std::sqrt(2 * std::log(gpus) * variance));
  }

  // Skewed routing touches fewer experts, so it is treated as uniform routing of fewer tokens. With popularity
  // drawn from a gamma law of variance v, a mean of x visits leaves (1 + v x)^(-1/v) of them idle, not exp(-x).
  Gemm expert_gemm(const Projection& projection, double tokens) const {
    const double all = tokens * layout_.data;
    const double crowding = std::pow(service_.software.expert_skew, 2) * projection.share;
    const double as_if = crowding > 0 && all > 1 ? 1 + std::log1p(crowding * (all - 1)) / crowding : all;
    Gemm gemm = gemm_of(projection, routed_tokens(as_if / layout_.data), service_.weights);
    gemm.m = routed_tokens(tokens) / gemm.groups;
    return gemm;
  }

  Seconds projection_time(const Projection& projection, double tokens) const {
    const ServingSoftware& software = service_.software;
    if (projection.part == LayerPart::router) return gemm_time(gpu_, gemm_of(projection, tokens, unquantized()));
    const bool routed = projection.part == LayerPart::experts;
    const Gemm gemm = routed ? expert_gemm(projection, tokens) : gemm_of(projection, tokens, service_.weights);
    const double speed =
        (routed ? software.expert_speed : 1) * (gemm.precision == Precision::int4 ? software.int4_speed : 1);
    const double unfused =
        gemm.precision == Precision::fp4 ? software.unfused_fp4_quantization : software.unfused_quantization;
    return gemm_time(gpu_, gemm) / speed + quantization_time(gpu_, gemm) * unfused;
  }

  // Everything but attention. These kernels depend only on the number of tokens, not on their sequences.
  Seconds linear_time(double tokens, double mean_tokens) const {
    const ServingSoftware& software = service_.software;
    Seconds time;
    for (const auto& [shard, count] : layers_) {
      const double routed = shard.expert_parameters > 0 ? routed_tokens(mean_tokens) : 0;
      const double values = tokens * (shard.residual_values + shard.inner_values) + routed * shard.expert_values;
      const Bytes traffic = width(unquantized()) * values * software.elementwise_traffic;
      Seconds layer = elementwise_time(gpu_, traffic, shard.elementwise_kernels);
      for (const Projection& projection : shard.projections) {
        layer += projection_time(projection, projection.part == LayerPart::experts ? mean_tokens : tokens);
      }
      time += layer * count;
    }
    return time;
  }

  // The logits are gathered before sampling, so more GPUs do not make that faster.
  Seconds output_time(double rows) const {
    return gemm_time(gpu_, gemm_of(*output_, rows, unquantized())) +
           elementwise_time(gpu_, service_.software.sampling_traffic * rows * model_.vocab, 0);
  }

  Seconds layer_attention(const AttentionShape& heads, const BatchShape& shape, double queries) const {
    Seconds time;
    if (shape.prefills > 0) {
      // The prompts' chunks are timed as equal ones with the same total of tokens and of query-key pairs.
      const double piece = shape.prefill_tokens / shape.prefills;
      const double keys = std::max(piece, shape.prefill_pairs / shape.prefill_tokens + piece / 2);
      time += attention_time(gpu_, Attention{heads, shape.prefills, piece, keys, unquantized()});
    }
    if (shape.decodes > 0) {
      const DecodeAttention decode{heads, shape.decodes, shape.context, service_.kv_cache, queries};
      const double sharing_heads = heads.latent > 0 ? 0 : heads.heads / heads.kv_heads - 1;
      const Seconds floor = gpu_.architecture.attention_floor;
      time +=
          floor + (attention_time(gpu_, decode) - floor) * (1 + service_.software.grouped_query_cost * sharing_heads);
    }
    return time;
  }

  const ServingWorkload& service_;
  const Transformer& model_;
  ServingLayout layout_;
  const Gpu& gpu_;
  std::vector<LikeLayers> layers_;
  std::optional<Projection> output_;
  double kernels_ = 0;
  TimeByTokens by_tokens_, by_logits_;
};

// Sequences are dealt out evenly over the tensor groups, and none is split.
BatchShape busiest_group(const BatchShape& shape, double groups) {
  const auto share = [&](double sequences) { return sequences > 0 ? std::ceil(sequences / groups) / sequences : 0; };
  const BatchShape prefills = shape * share(shape.prefills);
  const BatchShape decodes = shape * share(shape.decodes);
  return {prefills.prefills, std::round(prefills.prefill_tokens), prefills.prefill_pairs, decodes.decodes,
          decodes.context};
}

class TransformerTime : public ModelTime {
 public:
  TransformerTime(const ServingWorkload& service, const ServingLayout& layout, const Gpu& gpu)
      : gpu_(driven_by(service.software, gpu)),
        layout_(layout),
        speculated_(service.speculated_tokens()),
        weights_(service.weights) {
    const auto& model = std::get<Transformer>(service.model.shape);
    for (int stage = 0; stage < layout.pipeline; ++stage) stages_.emplace_back(service, model, layout, stage, gpu_);
    for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) {
      pair_flops_ += flops(Attention{shard.attention, 1, 1, 1}) / attended_pairs(shard.attention, 1, 1) * count;
    }
    token_flops_ = forward_flops_per_token(model, 1);
    if (service.speculative && service.speculative->draft_model) {
      draft_.emplace(service, std::get<Transformer>(service.speculative->draft_model->shape), ServingLayout{}, 0, gpu_);
    }
  }

  StageWork work(int stage, const BatchShape& batch) override {
    const BatchShape shape = layout_.data > 1 ? busiest_group(batch, layout_.data) : batch;
    // Engines pad the groups of an iteration that only decodes to one size.
    std::optional<double> mean_tokens;
    if (layout_.data > 1 && batch.prefills > 0) {
      mean_tokens = (batch.prefill_tokens + batch.decodes * (1 + speculated_)) / layout_.data;
    }
    StageWork work = stages_[stage].work(shape, 1 + speculated_, mean_tokens);
    if (draft_ && stage == layout_.pipeline - 1) {
      // The draft model reads the prompts in its first pass.
      work.compute += draft_->work(shape, 1).compute;
      const BatchShape decodes{.decodes = shape.decodes, .context = shape.context};
      if (shape.decodes > 0) work.compute += draft_->work(decodes, 1).compute * (speculated_ - 1);
    }
    return work;
  }

  double draw(const BatchShape& shape, Seconds compute) const override {
    const double queries = 1 + speculated_;
    const Flops all = token_flops_ * (shape.prefill_tokens + shape.decodes * queries) +
                      pair_flops_ * (shape.prefill_pairs + shape.context * queries);
    return draw_while_streaming(gpu_, all / layout_.gpus() / sustained_rate(gpu_, weights_) / compute);
  }

 private:
  Gpu gpu_;
  ServingLayout layout_;
  double speculated_;
  Precision weights_;
  Flops token_flops_, pair_flops_;  // of the whole model
  std::vector<StageKernels> stages_;
  std::optional<StageKernels> draft_;  // whole, on each GPU of the last stage
};

}  // namespace

Gpu driven_by(const ServingSoftware& software, Gpu gpu) {
  Architecture& architecture = gpu.architecture;
  const auto scale = [](double& efficiency, double speed) { efficiency = std::min(1.0, efficiency * speed); };
  scale(architecture.gemm_efficiency, software.arithmetic_speed * architecture.serving_speed);
  scale(architecture.memory_efficiency, software.streaming_speed * architecture.serving_memory_speed);
  scale(architecture.kv_cache_efficiency, software.decode_attention_speed);
  architecture.kernel_floor *= software.kernel_floors;
  architecture.attention_floor *= software.kernel_floors;
  return gpu;
}

double group_tokens(const BatchShape& shape, const ServingLayout& layout, int speculated) {
  const BatchShape group = layout.data > 1 ? busiest_group(shape, layout.data) : shape;
  return group.prefill_tokens + group.decodes * (1 + speculated);
}

std::unique_ptr<ModelTime> transformer_time(const ServingWorkload& service, const ServingLayout& layout,
                                            const Gpu& gpu) {
  return std::make_unique<TransformerTime>(service, layout, gpu);
}

}  // namespace clustersim
