#include "workloads/performance/kernels/attention.h"

#include <algorithm>

#include "workloads/performance/kernels/gemm.h"

namespace clustersim {
namespace {

// A limit of 0 is none.
double capped(double count, double limit) { return limit > 0 ? std::min(limit, count) : count; }

// The pairs of one sequence, when a query sees at most `limit` tokens.
double pairs_within(double limit, bool causal, double queries, double keys) {
  if (!causal) return queries * capped(keys, limit);
  const auto pairs_of_first = [limit](double tokens) {
    const double ramp = capped(tokens, limit);
    return ramp * (ramp + 1) / 2 + (tokens - ramp) * ramp;
  };
  return pairs_of_first(keys) - pairs_of_first(std::max(0.0, keys - queries));
}

// The most tokens that the entries which a query reads can stand for; 0 for no limit.
double reach_of(const AttentionShape& shape) {
  return shape.top_k > 0 ? capped(shape.top_k * shape.compression, shape.window) : shape.window;
}

// The entries that the last of `keys` tokens reads.
double visible_keys(const AttentionShape& shape, double keys) {
  return capped(keys, reach_of(shape)) / shape.compression + std::min(keys, shape.recent);
}

// In 8 bits, a key has an FP32 scale beside it.
Bytes indexer_key_bytes(const IndexerShape& indexer) {
  if (indexer.heads == 0) return {};
  return indexer.head_dim * width(indexer.keys) + (width(indexer.keys) < Bytes{2} ? width(Precision::fp32) : Bytes{});
}

double indexed_pairs(const Attention& attention) {
  const AttentionShape& shape = attention.shape;
  return attention.batch * pairs_within(shape.window, shape.causal, attention.queries, attention.keys) /
         shape.compression;
}

// One kernel writes a score for each pair, and another reads them to choose the best.
Seconds indexer_time(const Gpu& gpu, const Attention& attention) {
  const AttentionShape& shape = attention.shape;
  const IndexerShape& indexer = shape.indexer;
  if (indexer.heads == 0) return {};
  const double pairs = indexed_pairs(attention);
  const Flops arithmetic{2 * indexer.heads * indexer.head_dim * pairs};
  const Precision precision = gpu.flops.at(indexer.keys) > FlopRate{} ? indexer.keys : Precision::bf16;
  const Bytes keys = attention.batch * attention.keys / shape.compression * indexer_key_bytes(indexer);
  const Bytes scores = pairs * width(Precision::fp32);
  return gpu.architecture.attention_floor +
         roofline(gpu.architecture, arithmetic / attention_rate(gpu, precision), memory_time(gpu, keys + scores)) +
         elementwise_time(gpu, scores);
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

  // The queries of sparse attention choose different keys, so together they may read them all.
  const double keys_read = std::min(attention.keys, capped(attention.keys, shape.window) + attention.queries);
  const Bytes traffic = passes * attention.batch * head_dims *
                        (shape.heads * attention.queries + shape.kv_heads * keys_read) *
                        width(compute_precision(attention.precision));

  return architecture.attention_floor +
         roofline(architecture, arithmetic / attention_rate(gpu, attention.precision), memory_time(gpu, traffic));
}

// Queries that choose their own keys cannot share expanded ones, so sparse latent attention works on the latent itself,
// as in decoding. That costs more for each pair, and a short sequence is faster as dense attention under a mask.
Seconds fused_time(const Gpu& gpu, const Attention& attention, double work, double passes) {
  if (attention.shape.top_k == 0 || attention.shape.latent == 0) return flash_time(gpu, attention, work, passes);
  Attention masked = attention;
  masked.shape.top_k = 0;
  Attention sparse = attention;
  sparse.shape.kv_heads = 1;
  sparse.shape.qk_dim = sparse.shape.v_dim = attention.shape.latent;
  return std::min(flash_time(gpu, masked, work, passes), flash_time(gpu, sparse, work, passes));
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

Seconds softmax_forward_time(const Gpu& gpu, const Attention& attention) {
  if (attention.shape.heads == 0) return {};
  if (attention.flash) return fused_time(gpu, attention, 1, 1);
  // The masked softmax and the dropout each read and write the matrix.
  const auto [scores, values, matrix] = unfused(attention);
  return gemm_time(gpu, scores) + elementwise_time(gpu, 4 * matrix, 2) + gemm_time(gpu, values);
}

Seconds softmax_backward_time(const Gpu& gpu, const Attention& attention) {
  if (attention.shape.heads == 0) return {};
  // Five GEMMs to the forward pass's two, since the scores are computed again.
  if (attention.flash) return fused_time(gpu, attention, 2.5, 2);
  // The softmax also reads its own output.
  const auto [scores, values, matrix] = unfused(attention);
  Seconds time = elementwise_time(gpu, 5 * matrix, 2);
  for (const Gemm& gemm : {scores, values}) {
    time += gemm_time(gpu, input_gradient(gemm)) + gemm_time(gpu, weight_gradient(gemm));
  }
  return time;
}

Seconds cache_reading_time(const Gpu& gpu, const DecodeAttention& decode) {
  const Architecture& architecture = gpu.architecture;
  const AttentionShape& shape = decode.shape;
  if (shape.heads == 0) return {};
  const double context = decode.batch * visible_keys(shape, decode.context / decode.batch);

  // Latent attention folds its up-projections into the query and the output, so each head works on the latent itself.
  const double head_dims = shape.latent > 0 ? 2 * shape.latent : shape.qk_dim + shape.v_dim;
  const Flops arithmetic{2 * decode.queries * shape.heads * head_dims * context};
  const Bytes traffic = context * cached_values(shape) * width(decode.cache);
  const Seconds streaming = traffic / (gpu.memory_bandwidth * architecture.kv_cache_efficiency);

  const FlopRate rate = attention_rate(gpu, decode.narrow ? decode.cache : Precision::bf16);
  return architecture.attention_floor +
         roofline(architecture, arithmetic / rate, streaming + std::min(streaming, architecture.kv_cache_ramp));
}

}  // namespace

Bytes cache_bytes_per_token(const AttentionShape& shape, Precision kv_cache) {
  const Bytes entry = shape.borrows_cache ? Bytes{} : cached_values(shape) * width(kv_cache);
  return (entry + indexer_key_bytes(shape.indexer)) / shape.compression;
}

Bytes state_bytes(const AttentionShape& shape, Precision kv_cache) {
  return state_bytes(shape.recurrent) + shape.recent * cached_values(shape) * width(kv_cache) +
         shape.pooling * width(Precision::fp32);
}

double attended_pairs(const AttentionShape& shape, double queries, double keys) {
  const double recent = shape.recent > 0 ? pairs_within(shape.recent, shape.causal, queries, keys) : 0;
  return pairs_within(reach_of(shape), shape.causal, queries, keys) / shape.compression + recent;
}

Flops flops(const Attention& attention) {
  const AttentionShape& shape = attention.shape;
  return Flops{2 * attention.batch * shape.heads * (shape.qk_dim + shape.v_dim) *
               attended_pairs(shape, attention.queries, attention.keys)} +
         Flops{2 * shape.indexer.heads * shape.indexer.head_dim * indexed_pairs(attention)} +
         attention.batch * attention.queries * flops_per_token(shape.recurrent);
}

Seconds attention_time(const Gpu& gpu, const Attention& attention) {
  if (attention.batch * attention.queries <= 0) return {};
  return softmax_forward_time(gpu, attention) + indexer_time(gpu, attention) +
         recurrence_time(gpu, attention.shape.recurrent, attention.batch, attention.queries, 1);
}

// A recurrence computes its states again, as FlashAttention does its scores.
Seconds attention_backward_time(const Gpu& gpu, const Attention& attention) {
  if (attention.batch * attention.queries <= 0) return {};
  return softmax_backward_time(gpu, attention) + 2 * indexer_time(gpu, attention) +
         recurrence_time(gpu, attention.shape.recurrent, attention.batch, attention.queries, 2.5);
}

Seconds attention_time(const Gpu& gpu, const DecodeAttention& decode) {
  if (decode.batch <= 0) return {};
  const AttentionShape& shape = decode.shape;
  const Seconds time =
      cache_reading_time(gpu, decode) + state_update_time(gpu, shape.recurrent, decode.batch, decode.queries);
  if (shape.indexer.heads == 0) return time;
  return time + indexer_time(gpu, {shape, decode.batch, decode.queries, decode.context / decode.batch});
}

}  // namespace clustersim
