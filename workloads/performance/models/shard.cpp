#include "workloads/performance/models/shard.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "sim/error.h"

namespace clustersim {
namespace {

double slice_of(double size, int ways) { return std::ceil(size / ways); }

double norm_parameters(const Transformer& model) { return model.hidden * (model.biases.norm ? 2.0 : 1.0); }

bool splits_heads(const Transformer& model, int tensor) {
  if (model.heads % tensor != 0) return false;
  return model.mla.kv_rank > 0 || model.kv_heads % tensor == 0 || tensor % model.kv_heads == 0;
}

template <class Predicate>
std::string degrees_that(Predicate divides, int most) {
  std::string list = "1";
  for (int degree = 2; degree <= most; ++degree) {
    if (divides(degree)) list += fmt::format(", {}", degree);
  }
  return list;
}

void add_projection(LayerShard& shard, const Projection& projection, bool bias) {
  shard.projections.push_back(projection);
  (projection.part == LayerPart::experts ? shard.expert_parameters : shard.parameters) +=
      projection.groups * projection.n * (projection.k + (bias ? 1 : 0));
}

void add_attention(LayerShard& shard, const Transformer& model, int tensor) {
  const LatentAttention& mla = model.mla;
  const double hidden = model.hidden;
  const auto project = [&shard](double n, double k, bool bias) {
    add_projection(shard, {LayerPart::attention, n, k}, bias);
  };

  AttentionShape& shape = shard.attention;
  shape.heads = slice_of(model.heads, tensor);
  shape.causal = model.causal;
  if (mla.kv_rank == 0) {
    shape.kv_heads = slice_of(model.kv_heads, tensor);
    shape.qk_dim = shape.v_dim = model.head_dim;
    project((shape.heads + 2 * shape.kv_heads) * model.head_dim, hidden, model.biases.qkv);
  } else {
    // Every GPU keeps the down-projections and the latent whole.
    shape.kv_heads = shape.heads;
    shape.qk_dim = model.head_dim + mla.rope_dim;
    shape.v_dim = mla.v_dim;
    shape.latent = mla.kv_rank + mla.rope_dim;
    project(mla.q_rank + shape.latent, hidden, model.biases.qkv);
    project(shape.heads * shape.qk_dim, mla.q_rank > 0 ? mla.q_rank : hidden, false);
    project(shape.heads * (model.head_dim + shape.v_dim), mla.kv_rank, false);
    shard.parameters += mla.q_rank + mla.kv_rank;  // their norms
    shard.elementwise_kernels += 2;
  }
  project(hidden, shape.heads * shape.v_dim, model.biases.output);

  if (model.learned_positions == 0) {
    shard.inner_values += 2 * (shape.heads + shape.kv_heads) * shape.qk_dim;
    ++shard.elementwise_kernels;
  }
}

// `down` is the MLP's last matrix. Returns the values that its activation function reads and writes for a token.
double add_mlp(LayerShard& shard, const Transformer& model, const Projection& down) {
  Projection up = down;
  up.n = down.k * (model.gated_mlp ? 2 : 1);
  up.k = down.n;
  add_projection(shard, up, model.biases.mlp);
  add_projection(shard, down, model.biases.mlp);
  ++shard.elementwise_kernels;
  return up.n + down.k;
}

void add_experts(LayerShard& shard, const Transformer& model, const Sharding& sharding) {
  const double hidden = model.hidden;
  const double experts = model.experts;
  add_projection(shard, {LayerPart::router, experts, hidden}, model.biases.mlp);
  const Projection down{LayerPart::experts, hidden, slice_of(model.expert_ffn, sharding.expert_tensor),
                        slice_of(experts, sharding.expert), model.top_k / experts};
  const double gather_and_scatter = 2 * hidden * (1 + 1.0 / model.top_k);
  shard.expert_values = add_mlp(shard, model, down) + gather_and_scatter;
  shard.elementwise_kernels += 3;  // choosing, gathering and scattering
}

}  // namespace

void check_sharding(const Transformer& model, const Sharding& sharding) {
  if (!splits_heads(model, sharding.tensor)) {
    const auto splits = [&model](int tensor) { return splits_heads(model, tensor); };
    throw InputError(fmt::format("{} GPUs cannot share the model's {} heads and {} KV heads evenly. Use one of: {}.",
                                 sharding.tensor, model.heads, model.kv_heads, degrees_that(splits, model.heads)),
                     {"tensor"});
  }
  if (model.experts == 0) {
    if (sharding.expert == 1) return;
    throw InputError("Expert parallelism needs a model with experts, and this one is dense. Use 1.", {"expert"});
  }
  if (model.experts % sharding.expert != 0) {
    const auto splits = [&model](int expert) { return model.experts % expert == 0; };
    throw InputError(fmt::format("{} GPUs cannot share the model's {} experts evenly. Use one of: {}.", sharding.expert,
                                 model.experts, degrees_that(splits, model.experts)),
                     {"expert"});
  }
  if (sharding.expert_tensor > model.expert_ffn) {
    throw InputError(fmt::format("An expert is {0} wide, so at most {0} GPUs can share it.", model.expert_ffn),
                     {"expert_tensor"});
  }
}

LayerShard layer_shard(const Transformer& model, int layer, const Sharding& sharding) {
  // Each of the two norms, fused with the residual add before it, reads two vectors and writes two.
  LayerShard shard;
  shard.parameters = 2 * norm_parameters(model);
  shard.residual_values = 8.0 * model.hidden;
  shard.elementwise_kernels = 2;

  add_attention(shard, model, sharding.tensor);
  if (has_window(model, layer)) shard.attention.window = model.sliding_window;

  double dense_width = model.ffn;
  if (has_experts(model, layer)) {
    add_experts(shard, model, sharding);
    dense_width = static_cast<double>(model.shared_experts) * model.expert_ffn;
  }
  if (dense_width > 0) {
    const Projection down{LayerPart::mlp, static_cast<double>(model.hidden), slice_of(dense_width, sharding.tensor)};
    shard.inner_values += add_mlp(shard, model, down);
  }
  return shard;
}

std::vector<LikeLayers> layer_shards(const Transformer& model, int first, int count, const Sharding& sharding) {
  std::vector<LikeLayers> kinds;
  std::array<std::size_t, 4> places{};  // in `kinds`, counted from 1
  for (int layer = first; layer < first + count; ++layer) {
    std::size_t& place = places[(has_experts(model, layer) ? 2U : 0U) + (has_window(model, layer) ? 1U : 0U)];
    if (place == 0) {
      kinds.push_back({layer_shard(model, layer, sharding), 0});
      place = kinds.size();
    }
    ++kinds[place - 1].count;
  }
  return kinds;
}

Projection output_projection(const Transformer& model, const Sharding& sharding) {
  return {LayerPart::mlp, slice_of(model.vocab, sharding.tensor), static_cast<double>(model.hidden)};
}

double end_parameters(const Transformer& model, const Sharding& sharding, bool first_stage, bool last_stage) {
  const Projection table = output_projection(model, sharding);
  double total = 0;
  if (first_stage) total += (table.n + model.learned_positions) * table.k + model.other_parameters / sharding.tensor;
  if (last_stage) total += norm_parameters(model) + (first_stage && model.tied_embeddings ? 0 : table.n * table.k);
  return total;
}

Gemm gemm_of(const Projection& projection, double tokens, Precision precision) {
  double groups = projection.groups;
  if (projection.share < 1) {
    // A token skips a given expert with probability 1 - share, and experts with no token are not run. The slowest GPU
    // runs at least one.
    const double all_tokens = tokens / (projection.groups * projection.share);
    groups = std::max(1.0, groups * (1 - std::pow(1 - projection.share, all_tokens)));
  }
  return {tokens / groups, projection.n, projection.k, groups, precision};
}

}  // namespace clustersim
