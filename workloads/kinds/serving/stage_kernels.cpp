#include "workloads/kinds/serving/stage_kernels.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clustersim {
namespace {

// The largest of n draws lies about this many standard deviations above their mean.
double deviations_of_largest(double draws) { return std::sqrt(2 * std::log(draws)); }

}  // namespace

template <class Compute>
Seconds StageKernels::TimeByTokens::at(double tokens, const Compute& compute) {
  constexpr double most_remembered = 1 << 15;
  if (tokens > most_remembered) return compute(tokens);
  const auto index = static_cast<std::size_t>(tokens);
  if (static_cast<double>(index) != tokens) return compute(tokens);
  if (index >= times_.size()) times_.resize(index + 1);
  if (times_[index] == Seconds{}) times_[index] = compute(tokens);
  return times_[index];
}

StageKernels::StageKernels(ModelSlice slice, Precision kv_cache, const ServingSoftware& software, const Gpu& gpu)
    : slice_(std::move(slice)),
      kv_cache_(kv_cache),
      software_(software),
      gpu_(gpu),
      latent_gpu_(gpu),
      // Attention kernels compute in the FP8 of their cache on the GPUs that are built for it.
      attention_precision_(kv_cache == Precision::fp8 && gpu.flops.fp8 > FlopRate{} ? kv_cache
                                                                                    : slice_.formats.unquantized) {
  latent_gpu_.architecture.kv_cache_efficiency *= software.latent_attention_speed;
  for (const auto& [shard, count] : slice_.layers) {
    if (shard.attention.latent > 0) prefill_launches_ += count * software.latent_launches;
    constexpr double attention = 1;
    const double all_reduces = slice_.layout.tensor > 1 ? shard.all_reduces : 0;
    const double sorting = shard.expert_parameters > 0 ? software.expert_launches : 0;
    launches_ += count * (static_cast<double>(shard.projections.size()) + shard.elementwise_kernels + attention +
                          all_reduces + sorting);
  }
}

Seconds StageKernels::time(const BatchShape& shape, double queries, double crowding) {
  const double tokens = shape.prefill_tokens + shape.decodes * queries;
  Seconds time = crowding == 1 ? by_tokens_.at(tokens, [this](double rows) { return linear_time(rows, rows); })
                               : linear_time(tokens, tokens * crowding);
  for (const auto& [shard, count] : slice_.layers) time += layer_attention(shard.attention, shape, queries) * count;
  if (!slice_.output) return time;
  const double logits = shape.prefills + shape.decodes * queries;
  return time + by_logits_.at(logits, [this](double rows) { return output_time(rows); });
}

// Every GPU waits for the one whose experts got the most tokens, by chance or by their popularity. Placing experts by
// their load evens out popularity, but the most popular one can be spread only over its redundant copies.
double StageKernels::routed_tokens(double tokens) const {
  const ServingLayout& layout = slice_.layout;
  const double gpus = layout.expert;
  const double experts = slice_.model.experts - layout.redundant_experts;
  const double all = tokens * layout.data * slice_.model.top_k;
  const double mean = all / gpus;
  const double skew = software_.expert_skew * (layout.balances() ? software_.balanced_skew : 1);
  const double variance = (mean + std::pow(mean * skew, 2) * gpus / experts) * (1 - 1 / gpus);
  double excess = deviations_of_largest(gpus) * std::sqrt(variance);
  if (layout.balances()) {
    const double hottest = (1 + software_.expert_skew * deviations_of_largest(experts)) / experts;  // its share
    excess = std::max(excess, all * hottest / (1 + layout.redundant_experts * hottest) - mean);
  }
  return std::min(all, mean + software_.expert_imbalance * excess);
}

// Skewed routing touches fewer experts, so it is treated as uniform routing of fewer tokens. With popularity
// drawn from a gamma law of variance v, a mean of x visits leaves (1 + v x)^(-1/v) of them idle, not exp(-x).
Gemm StageKernels::expert_gemm(const Projection& projection, double tokens) const {
  const double groups = slice_.layout.data;
  const double all = tokens * groups;
  const double crowding = std::pow(software_.expert_skew, 2) * projection.share;
  const double as_if = crowding > 0 && all > 1 ? 1 + std::log1p(crowding * (all - 1)) / crowding : all;
  Gemm gemm = gemm_of(projection, routed_tokens(as_if / groups), slice_.formats.of(projection));
  gemm.m = routed_tokens(tokens) / gemm.groups;
  gemm.k += software_.expert_startup;
  return gemm;
}

Seconds StageKernels::projection_time(const Projection& projection, double tokens) const {
  const WeightFormats& formats = slice_.formats;
  const bool routed = projection.part == LayerPart::experts;
  Gemm gemm = routed ? expert_gemm(projection, tokens) : gemm_of(projection, tokens, formats.of(projection));
  gemm.unpacked = is_narrow(gemm.precision) && !is_narrow(formats.arithmetic(gemm.precision));
  if (routed) gemm.speed = software_.expert_arithmetic;
  const double speed = (routed ? software_.expert_speed : 1) * (gemm.unpacked ? software_.int4_speed : 1);
  const double unfused =
      gemm.precision == Precision::fp4 ? software_.unfused_fp4_quantization : software_.unfused_quantization;
  return gemm_time(gpu_, gemm) / speed + quantization_time(gpu_, gemm) * unfused;
}

// Everything but attention. These kernels depend only on the number of tokens, not on their sequences.
Seconds StageKernels::linear_time(double tokens, double mean_tokens) const {
  Seconds time;
  for (const auto& [shard, count] : slice_.layers) {
    const double routed = shard.expert_parameters > 0 ? routed_tokens(mean_tokens) : 0;
    const double values = tokens * (shard.residual_values + shard.inner_values) + routed * shard.expert_values;
    const Bytes traffic = width(slice_.formats.unquantized) * values * software_.elementwise_traffic;
    Seconds layer = elementwise_time(gpu_, traffic, shard.elementwise_kernels);
    for (const Projection& projection : shard.projections) {
      layer += projection_time(projection, projection.part == LayerPart::experts ? mean_tokens : tokens);
    }
    time += layer * count;
  }
  return time;
}

// The logits are gathered before sampling, so more GPUs do not make that faster.
Seconds StageKernels::output_time(double rows) const {
  const Projection output = slice_.output.value_or(Projection{});
  return gemm_time(gpu_, gemm_of(output, rows, slice_.formats.unquantized)) +
         elementwise_time(gpu_, software_.sampling_traffic * rows * slice_.model.vocab, 0);
}

Seconds StageKernels::layer_attention(const AttentionShape& heads, const BatchShape& shape, double queries) const {
  Seconds time;
  if (shape.prefills > 0) {
    // The prompts' chunks are timed as equal ones with the same total of tokens and of query-key pairs.
    const double piece = shape.prefill_tokens / shape.prefills;
    const double keys = std::max(piece, shape.prefill_pairs / shape.prefill_tokens + piece / 2);
    time += attention_time(gpu_, Attention{heads, shape.prefills, piece, keys, attention_precision_});
  }
  if (shape.decodes > 0) {
    const DecodeAttention decode{heads,     shape.decodes, shape.context,
                                 kv_cache_, queries,       is_narrow(attention_precision_)};
    const Seconds kernels = attention_time(heads.latent > 0 ? latent_gpu_ : gpu_, decode);
    const double sharing_heads = heads.kv_heads > 0 && heads.latent == 0 ? heads.heads / heads.kv_heads - 1 : 0;
    time += kernels + (kernels - gpu_.architecture.attention_floor) * software_.grouped_query_cost * sharing_heads;
  }
  return time;
}

}  // namespace clustersim
