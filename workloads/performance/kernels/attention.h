#pragma once

#include "workloads/performance/kernels/roofline.h"

namespace clustersim {

// The heads of one layer that one GPU holds.
struct AttentionShape {
  double heads = 0, kv_heads = 0;
  double qk_dim = 0, v_dim = 0;  // of one head
  double latent = 0;             // MLA: the values cached per token, shared by all heads
  double window = 0;             // how many keys a query sees at most; 0 for all
  bool causal = true;

  bool operator==(const AttentionShape&) const = default;
};

// Values that one token adds to this GPU's KV cache.
constexpr double cached_values(const AttentionShape& shape) {
  return shape.latent > 0 ? shape.latent : shape.kv_heads * (shape.qk_dim + shape.v_dim);
}

// Training and prefill: in each of `batch` sequences, the last `queries` of `keys` tokens attend.
struct Attention {
  AttentionShape shape;
  double batch = 1, queries = 0, keys = 0;
  Precision precision = Precision::bf16;
  bool flash = true;  // else the whole matrix of scores, masked or not, goes through memory
};

// The query-key pairs of one sequence that the mask and the window leave.
double attended_pairs(const AttentionShape& shape, double queries, double keys);

// Of the forward pass, over those pairs.
Flops flops(const Attention& attention);

Seconds attention_time(const Gpu& gpu, const Attention& attention);
Seconds attention_backward_time(const Gpu& gpu, const Attention& attention);

// Decode: each of `batch` sequences reads its cache once. A window caps the mean context.
struct DecodeAttention {
  AttentionShape shape;
  double batch = 1;
  double context = 0;                 // cached tokens, summed over the batch
  Precision cache = Precision::bf16;  // any width: the GPU need not compute in it
  double queries = 1;                 // of each sequence; more when verifying speculated tokens
};

Seconds attention_time(const Gpu& gpu, const DecodeAttention& decode);

}  // namespace clustersim
