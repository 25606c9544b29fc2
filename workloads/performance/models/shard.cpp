#include "workloads/performance/models/shard.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "sim/error.h"
#include "workloads/performance/models/token_mixers.h"

namespace clustersim {
namespace {

double norm_parameters(const Transformer& model) { return model.hidden * (model.biases.norm ? 2.0 : 1.0); }

// Heads are dealt out. Those of keys are too, or else copied when there are more GPUs than heads.
bool shares_evenly(int heads, int key_heads, int ways) {
  return heads % ways == 0 && (key_heads % ways == 0 || ways % key_heads == 0);
}

// The heads that `ways` GPUs cannot share, in words; empty when there are none.
std::string uneven_heads(const Transformer& model, int ways) {
  const int distinct = std::max(1, std::min(static_cast<int>(model.layer_pattern.size()), model.layers));
  for (int layer = 0; layer < distinct; ++layer) {
    const LayerType type = layer_type(model, layer);
    if (has_attention(type) && !shares_evenly(*type.heads, model.mla.kv_rank > 0 ? 1 : *type.kv_heads, ways)) {
      return fmt::format("{} heads and {} KV heads", *type.heads, *type.kv_heads);
    }
    if (const auto& own = type.recurrence; own && !shares_evenly(own->heads, own->key_heads, ways)) {
      return fmt::format("{} recurrent heads and their {} key heads", own->heads, own->key_heads);
    }
  }
  return "";
}

template <class Predicate>
std::string degrees_that(Predicate divides, int most) {
  std::string list = "1";
  for (int degree = 2; degree <= most; ++degree) {
    if (divides(degree)) list += fmt::format(", {}", degree);
  }
  return list;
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
  const double routed = routed_width(model);
  if (model.expert_hidden) add_projection(shard, {LayerPart::router, routed, hidden}, model.biases.mlp);
  const Projection down{LayerPart::experts, routed, slice_of(model.expert_ffn, sharding.expert_tensor),
                        slice_of(experts, sharding.expert), model.top_k / experts};
  const double gather_and_scatter = 2 * routed * (1 + 1.0 / model.top_k);
  shard.expert_values = add_mlp(shard, model, down) + gather_and_scatter;
  shard.elementwise_kernels += 3;  // choosing, gathering and scattering
  if (model.expert_hidden) add_projection(shard, {LayerPart::router, hidden, routed}, model.biases.mlp);
}

void add_feed_forward(LayerShard& shard, const Transformer& model, const LayerType& type, const Sharding& sharding) {
  LayerPart part = LayerPart::mlp;
  double inner = *type.ffn;
  if (type.mlp == Mlp::experts) {
    add_experts(shard, model, sharding);
    part = LayerPart::shared_experts;
    inner = static_cast<double>(model.shared_experts) * model.shared_expert_ffn.value_or(model.expert_ffn);
  }
  if (inner == 0) return;
  shard.inner_values += add_mlp(shard, model, {part, 1.0 * model.hidden, slice_of(inner, sharding.tensor)});
}

// What goes round a token mixer or an MLP. The norm, fused with the residual add before it, reads two vectors and
// writes two. Hyper-connections (arXiv 2512.24880) weigh n streams into the input, the output and each other.
void add_residual(LayerShard& shard, const Transformer& model) {
  shard.parameters += norm_parameters(model);
  shard.residual_values += 4.0 * model.hidden;
  ++shard.elementwise_kernels;
  ++shard.all_reduces;
  const double streams = model.residual_streams;
  if (streams == 1) return;
  add_projection(shard, {LayerPart::router, (2 + streams) * streams, streams * model.hidden}, false);
  shard.residual_values += 3 * streams * model.hidden;
  shard.elementwise_kernels += 2;
}

}  // namespace

bool splits_heads(const Transformer& model, int ways) { return uneven_heads(model, ways).empty(); }

void check_sharding(const Transformer& model, const Sharding& sharding) {
  if (const std::string heads = uneven_heads(model, sharding.tensor); !heads.empty()) {
    const auto splits = [&model](int tensor) { return splits_heads(model, tensor); };
    throw InputError(fmt::format("{} GPUs cannot share the model's {} evenly. Use one of: {}.", sharding.tensor, heads,
                                 degrees_that(splits, model.heads)),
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
  const LayerType type = layer_type(model, layer);
  LayerShard shard;
  if (has_attention(type) || type.recurrence) add_residual(shard, model);
  if (has_attention(type)) add_attention(shard, model, type, sharding.tensor);
  if (type.recurrence) add_recurrence(shard, model, *type.recurrence, sharding.tensor);
  if (type.mlp != Mlp::none) {
    add_residual(shard, model);
    add_feed_forward(shard, model, type, sharding);
  }
  const LayerFormats formats = layer_formats(model.quantization, layer);
  for (Projection& projection : shard.projections) {
    const std::optional<Precision> format = formats[static_cast<std::size_t>(projection.part)];
    projection.quantized = !format || width(*format) < Bytes{2};
    if (projection.quantized) projection.format = format;
  }
  return shard;
}

std::vector<LikeLayers> layer_shards(const Transformer& model, int first, int count, const Sharding& sharding) {
  std::vector<LikeLayers> kinds;
  std::vector<std::pair<LayerType, LayerFormats>> seen;
  for (int layer = first; layer < first + count; ++layer) {
    const std::pair kind{layer_type(model, layer), layer_formats(model.quantization, layer)};
    const auto place = static_cast<std::size_t>(std::ranges::find(seen, kind) - seen.begin());
    if (place == seen.size()) {
      seen.push_back(kind);
      kinds.push_back({layer_shard(model, layer, sharding), 0});
    }
    ++kinds[place].count;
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
