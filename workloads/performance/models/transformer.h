#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/registry.h"
#include "sim/units.h"
#include "workloads/performance/models/layer_type.h"
#include "workloads/performance/models/quantization.h"

namespace clustersim {

// Multi-head latent attention, as in DeepSeek-V2. `head_dim` is then the part of a key that carries no position.
struct LatentAttention {
  int kv_rank = 0;  // 0 for ordinary attention
  int q_rank = 0;   // 0 when queries are not compressed
  int rope_dim = 0;
  int v_dim = 0;

  bool operator==(const LatentAttention&) const = default;
};

// Biases are left out of times, and counted as parameters.
struct Biases {
  bool qkv = false, output = false, mlp = false, norm = false;

  bool operator==(const Biases&) const = default;
};

struct Transformer {
  int layers = 0, hidden = 0, heads = 0, vocab = 0;
  int ffn = 0, kv_heads = 0, head_dim = 0;  // `complete` fills in those left at 0
  bool gated_mlp = true;
  bool tied_embeddings = false;

  int experts = 0;  // 0 for a dense model
  int top_k = 0, expert_ffn = 0;
  int shared_experts = 0;  // that every token visits, each `expert_ffn` wide
  int dense_layers = 0;    // leading layers that have an MLP of width `ffn` in place of experts
  int experts_every = 1;   // after those, only every nth layer has experts

  LatentAttention mla;
  int sliding_window = 0;        // 0 for none
  int full_attention_every = 0;  // every nth layer sees past the window; 0 for none of them
  bool causal = true;            // false for an encoder such as BERT

  Biases biases;
  int learned_positions = 0;
  double other_parameters = 0;  // held in memory but never run, such as a vision tower

  std::optional<int> shared_expert_ffn;  // when it is not `expert_ffn`
  std::optional<int> expert_hidden;      // the width that tokens are narrowed to for the routed experts
  int residual_streams = 1;              // hyper-connections carry several from layer to layer

  // The layers are `layer_pattern`, repeated or cut to their number. With no types, all have the one that says nothing.
  std::vector<Named<LayerType>> layer_types;
  std::vector<std::string> layer_pattern;

  std::int64_t context_length = 0;  // 0 when it is not stated
  int prediction_layers = 0;        // for multi-token prediction; not among `layers` or the parameters
  Quantization quantization;

  bool operator==(const Transformer&) const = default;
};

// Fills in the sizes that follow from the others, and checks them. Throws InputError with the path of a model's key.
Transformer complete(Transformer model);

// A layer's type, with all that it leaves out taken from the model's own keys. Layers count from 0.
LayerType layer_type(const Transformer& model, int layer);
bool has_experts(const Transformer& model, int layer);
bool has_window(const Transformer& model, int layer);

// The values of a token that travel to a routed expert.
inline int routed_width(const Transformer& model) { return model.expert_hidden.value_or(model.hidden); }

double parameters(const Transformer& model);

// The forward pass's GEMMs and attention for one token of a sequence, with masked pairs left out. MFU counts three
// times this for a training step.
Flops forward_flops_per_token(const Transformer& model, double seq_len);

}  // namespace clustersim
