#pragma once

#include "workloads/performance/kernels/recurrence.h"

namespace clustersim {

// The small heads that score every cached entry, to choose those that sparse attention reads. They share one key.
struct IndexerShape {
  double heads = 0, head_dim = 0;
  Precision keys = Precision::bf16;

  bool operator==(const IndexerShape&) const = default;
};

// How one layer mixes tokens, on one GPU: by attention, by a recurrence, by both or by neither. A part that the layer
// lacks has no heads, and takes no time or memory.
struct AttentionShape {
  double heads = 0, kv_heads = 0;
  double qk_dim = 0, v_dim = 0;  // of one head
  double latent = 0;             // MLA: the values cached per token, shared by all heads
  double window = 0;             // how many keys a query sees at most; 0 for all
  bool causal = true;
  bool borrows_cache = false;  // it reads an earlier layer's

  double top_k = 0;  // sparse attention: how many entries of the cache a query reads at most; 0 for all
  IndexerShape indexer;

  double compression = 1;  // the tokens that are pooled into one entry
  double recent = 0;       // the latest tokens, which a query also sees unpooled
  double pooling = 0;      // the FP32 numbers kept of the tokens that wait to be pooled

  RecurrentShape recurrent;

  bool operator==(const AttentionShape&) const = default;
};

// The values in one entry of this GPU's KV cache.
constexpr double cached_values(const AttentionShape& shape) {
  return shape.latent > 0 ? shape.latent : shape.kv_heads * (shape.qk_dim + shape.v_dim);
}

// What one more token adds to this GPU's cache, an indexer's keys included, before a window lets any go.
Bytes cache_bytes_per_token(const AttentionShape& shape, Precision kv_cache);

// What each sequence holds on this GPU whatever its length.
Bytes state_bytes(const AttentionShape& shape, Precision kv_cache = Precision::bf16);

// Training and prefill: in each of `batch` sequences, the last `queries` of `keys` tokens attend.
struct Attention {
  AttentionShape shape;
  double batch = 1, queries = 0, keys = 0;
  Precision precision = Precision::bf16;
  bool flash = true;  // else the whole matrix of scores, masked or not, goes through memory
};

// The query-key pairs of one sequence that the mask, the window, compression and sparsity leave.
double attended_pairs(const AttentionShape& shape, double queries, double keys);

// Of the forward pass, over those pairs, with the indexer and the recurrence.
Flops flops(const Attention& attention);

Seconds attention_time(const Gpu& gpu, const Attention& attention);
Seconds attention_backward_time(const Gpu& gpu, const Attention& attention);

// Decode: each of `batch` sequences reads its cache once, and updates its state. A window caps the mean context.
struct DecodeAttention {
  AttentionShape shape;
  double batch = 1;
  double context = 0;                 // cached tokens, summed over the batch
  Precision cache = Precision::bf16;  // any width: the GPU need not compute in it
  double queries = 1;                 // of each sequence; more when verifying speculated tokens
  bool narrow = false;                // it computes in the precision of the cache, not in 16 bits
};

Seconds attention_time(const Gpu& gpu, const DecodeAttention& decode);

}  // namespace clustersim
