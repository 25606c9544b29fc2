#include "workloads/performance/kernels/attention.h"

#include <algorithm>

#include "workloads/performance/kernels/gemm.h"

namespace clustersim {
namespace {

double visible_keys(const AttentionShape& shape, double keys) {
  return shape.window > 0 ? std::min(shape.window, keys) : keys;
}

// FlashAttention, as `work` forward passes of arithmetic and `passes` of reading Q, K and V and writing the output.
Seconds flash_time(const Gpu& gpu, const Attention& attention, double work, double passes) {
  const Architecture& architecture = gpu.architecture;
  const AttentionShape& shape = attention.shape;
  const double head_dims = shape.qk_dim + shape.v_dim;

  constexpr double tile_queries = 256;
  const double queries = attention.batch * shape.heads * attention.queries + idle_tiles(gpu) * tile_queries;
  const double mean_keys = attended_pairs(shape, attention.queries, attention.keys) / attention.queries;
  const Flops arithmetic{work * 2 * head_dims * queries * (mean_keys + architecture.attention_startup)};

  const double keys_read = std::min(attention.keys, visible_keys(shape, attention.keys) + attention.queries);
  const Bytes traffic = passes * attention.batch * head_dims *
                        (shape.heads * attention.queries + shape.kv_heads * keys_read) *
                        width(compute_precision(attention.precision));

  return architecture.attention_floor +
         roofline(architecture, arithmetic / attention_rate(gpu, attention.precision), memory_time(gpu, traffic));
}

// The two batched GEMMs of unfused attention, and the matrix of scores between them.
struct UnfusedAttention {
  Gemm scores, values;
  Bytes matrix;
};

UnfusedAttention unfused(const Attention& attention) {
  const double heads = attention.batch * attention.shape.heads;
  const Precision precision = compute_precision(attention.precision);
  return {{attention.queries, attention.keys, attention.shape.qk_dim, heads, precision},
          {attention.queries, attention.shape.v_dim, attention.keys, heads, precision},
          heads * attention.queries * attention.keys * unquantized_width(precision)};
}

}  // namespace

double attended_pairs(const AttentionShape& shape, double queries, double keys) {
  if (!shape.causal) return queries * visible_keys(shape, keys);
  const auto pairs_of_first = [&shape](double tokens) {
    const double ramp = visible_keys(shape, tokens);
    return ramp * (ramp + 1) / 2 + (tokens - ramp) * ramp;
  };
  return pairs_of_first(keys) - pairs_of_first(std::max(0.0, keys - queries));
}

Flops flops(const Attention& attention) {
  const AttentionShape& shape = attention.shape;
  return Flops{2 * attention.batch * shape.heads * (shape.qk_dim + shape.v_dim) *
               attended_pairs(shape, attention.queries, attention.keys)};
}

Seconds attention_time(const Gpu& gpu, const Attention& attention) {
  if (attention.batch * attention.queries <= 0) return {};
  if (attention.flash) return flash_time(gpu, attention, 1, 1);
  // The masked softmax and the dropout each read and write the matrix.
  const auto [scores, values, matrix] = unfused(attention);
  return gemm_time(gpu, scores) + elementwise_time(gpu, 4 * matrix, 2) + gemm_time(gpu, values);
}

Seconds attention_backward_time(const Gpu& gpu, const Attention& attention) {
  if (attention.batch * attention.queries <= 0) return {};
  // Five GEMMs to the forward pass's two, since the scores are computed again.
  if (attention.flash) return flash_time(gpu, attention, 2.5, 2);
  // The softmax also reads its own output.
  const auto [scores, values, matrix] = unfused(attention);
  Seconds time = elementwise_time(gpu, 5 * matrix, 2);
  for (const Gemm& gemm : {scores, values}) {
    time += gemm_time(gpu, input_gradient(gemm)) + gemm_time(gpu, weight_gradient(gemm));
  }
  return time;
}

Seconds attention_time(const Gpu& gpu, const DecodeAttention& decode) {
  if (decode.batch <= 0) return {};
  const Architecture& architecture = gpu.architecture;
  const AttentionShape& shape = decode.shape;
  const double context = decode.batch * visible_keys(shape, decode.context / decode.batch);

  // Latent attention folds its up-projections into the query and the output, so each head works on the latent itself.
  const double head_dims = shape.latent > 0 ? 2 * shape.latent : shape.qk_dim + shape.v_dim;
  const Flops arithmetic{2 * decode.queries * shape.heads * head_dims * context};
  const Bytes traffic = context * cached_values(shape) * width(decode.cache);
  const Seconds streaming = traffic / (gpu.memory_bandwidth * architecture.kv_cache_efficiency);

  return architecture.attention_floor + roofline(architecture, arithmetic / attention_rate(gpu, Precision::bf16),
                                                 streaming + std::min(streaming, architecture.kv_cache_ramp));
}

}  // namespace clustersim
