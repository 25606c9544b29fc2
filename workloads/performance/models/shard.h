#pragma once

#include <cstdint>
#include <vector>

#include "workloads/performance/kernels/attention.h"
#include "workloads/performance/kernels/gemm.h"
#include "workloads/performance/models/transformer.h"

// What one GPU holds and runs of a transformer. Training and serving both time these shapes.
namespace clustersim {

// `tensor` splits attention, dense MLPs, shared experts and the vocabulary. Routed experts are dealt out over `expert`
// GPUs, and each is split over `expert_tensor`.
struct Sharding {
  int tensor = 1, expert = 1, expert_tensor = 1;
};

// Throws InputError, with the path {"tensor"}, {"expert"} or {"expert_tensor"}, when the model does not divide.
void check_sharding(const Transformer& model, const Sharding& sharding);

// Whether `ways` GPUs can share the heads of every layer.
bool splits_heads(const Transformer& model, int ways);

// One GPU's slice of a weight matrix, from `k` inputs to `n` outputs.
struct Projection {
  LayerPart part = LayerPart::attention;
  double n = 0, k = 0;
  double groups = 1;  // the experts on this GPU
  double share = 1;   // of all tokens, those that visit one of them

  bool quantized = false;           // false for what `Quantization` leaves in 16 bits, routers and the output layer
  std::optional<Precision> format;  // when it is quantized, but not to `Quantization::weights`
};

struct LayerShard {
  std::vector<Projection> projections;  // in the order they run
  AttentionShape attention;
  double parameters = 0;         // outside the routed experts, with norms and biases
  double expert_parameters = 0;  // 0 in a dense layer

  // Values that well-fused memory-bound operators read and write in the forward pass, and in how many kernels.
  double residual_values = 0;  // per token: norms and residual adds, which only sequence parallelism splits
  double inner_values = 0;     // per token: rotary embedding and the activation function
  double expert_values = 0;    // per routed token: gathering it, its activation function, and scattering it back
  int elementwise_kernels = 0;

  double mixer_values = 0;  // per token: what attention and the recurrence keep for the backward pass
  int all_reduces = 0;      // under tensor parallelism: one after the token mixer, and one after the MLP
};

LayerShard layer_shard(const Transformer& model, int layer, const Sharding& sharding = {});

struct LikeLayers {
  LayerShard shard;
  int count = 0;
};

// Layers `first` to `first + count - 1`, with those that are alike together.
std::vector<LikeLayers> layer_shards(const Transformer& model, int first, int count, const Sharding& sharding = {});

// The output layer, with the vocabulary padded to divide. The input embedding has the same shape.
Projection output_projection(const Transformer& model, const Sharding& sharding = {});

// What the first stage holds besides its layers (embeddings, `other_parameters`), and the last (final norm, output
// layer). A GPU that is both holds tied embeddings once.
double end_parameters(const Transformer& model, const Sharding& sharding, bool first_stage, bool last_stage);

// `tokens` are the rows that reach this GPU's projection. For experts those are the routed tokens (under even routing,
// tokens * top_k / expert, over all the tokens that the expert group serves), and an expert that gets none is not read.
Gemm gemm_of(const Projection& projection, double tokens, Precision precision);

}  // namespace clustersim
