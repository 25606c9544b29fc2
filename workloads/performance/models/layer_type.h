#pragma once

#include <cstdint>
#include <optional>

#include "topology/architecture.h"

namespace clustersim {

enum class RecurrenceKind : std::uint8_t { linear, gated_delta, mamba, mamba2, convolution };

// A token mixer with a state of fixed size. In Mamba's words, `key_dim` is the state size, `value_dim` the head
// dimension and `key_heads` the groups.
struct Recurrence {
  RecurrenceKind kind = RecurrenceKind::linear;
  int heads = 0, value_dim = 0;
  int key_heads = 0;  // `complete` makes 0 the number of heads
  int key_dim = 0;
  int convolution = 0;  // the tokens that the short convolution before it spans
  int decay_rank = 0;   // of a decay for each channel; 0 for one for each head
  int gate_rank = 0;    // of the output gate; 0 for a full matrix
  Precision state = Precision::bf16;

  bool operator==(const Recurrence&) const = default;
};

// Each query reads only the `top_k` entries of the cache that an indexer scores highest.
struct SparseAttention {
  int top_k = 0;
  int heads = 0, head_dim = 0;  // of the indexer; no heads when the layer takes an earlier one's choice
  Precision keys = Precision::bf16;

  bool operator==(const SparseAttention&) const = default;
};

// Each `ratio` tokens are pooled into one entry of the cache, as in DeepSeek-V4.
struct CompressedAttention {
  int ratio = 1;
  bool overlap = false;  // an entry also pools the tokens of the one before

  bool operator==(const CompressedAttention&) const = default;
};

enum class KeysAndValues : std::uint8_t {
  separate,
  one_projection,  // cached apart, since only the keys are rotated
  one_vector,      // cached once
  borrowed         // from an earlier layer
};

enum class Mlp : std::uint8_t { dense, experts, none };

// A kind of layer: a token mixer, then an MLP. What it leaves empty follows from the model's own keys.
struct LayerType {
  std::optional<bool> attention;
  std::optional<int> heads, kv_heads, head_dim, v_dim, sliding_window;
  std::optional<int> q_rank;
  std::optional<int> output_rank, output_groups;  // each group of heads is narrowed to that rank before the output
  std::optional<bool> output_gate;
  std::optional<KeysAndValues> kv;
  std::optional<SparseAttention> sparse;
  std::optional<CompressedAttention> compressed;

  std::optional<Recurrence> recurrence;

  std::optional<Mlp> mlp;
  std::optional<int> ffn;

  bool operator==(const LayerType&) const = default;
};

inline bool has_attention(const LayerType& type) { return type.attention.value_or(!type.recurrence); }

// Both throw InputError with the path of a key.
Recurrence complete(Recurrence recurrence);
void check_layer_type(const LayerType& type);

}  // namespace clustersim
