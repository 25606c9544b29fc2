#include "workloads/performance/models/transformer.h"

#include <fmt/core.h>

#include "sim/error.h"
#include "workloads/performance/models/shard.h"

namespace clustersim {
namespace {

// A gated MLP has three matrices to the plain one's two, so Llama narrows it to 2/3 and rounds up to 256.
int usual_ffn(const Transformer& model) {
  return model.gated_mlp ? (8 * model.hidden / 3 + 255) / 256 * 256 : 4 * model.hidden;
}

void complete_attention(Transformer& model) {
  if (model.head_dim == 0) {
    if (model.hidden % model.heads != 0) {
      throw InputError(fmt::format("{} heads do not divide a hidden size of {}. Change one, or give head_dim.",
                                   model.heads, model.hidden),
                       {"heads"});
    }
    model.head_dim = model.hidden / model.heads;
  }
  if (model.kv_heads == 0) model.kv_heads = model.heads;
  if (model.heads % model.kv_heads != 0) {
    throw InputError(fmt::format("kv_heads must divide the {} heads, and {} does not.", model.heads, model.kv_heads),
                     {"kv_heads"});
  }

  LatentAttention& mla = model.mla;
  if (mla.kv_rank == 0 && (mla.q_rank > 0 || mla.rope_dim > 0 || mla.v_dim > 0)) {
    throw InputError("Latent attention needs kv_rank, the width of the compressed keys and values.", {"mla"});
  }
  if (mla.kv_rank > 0 && mla.v_dim == 0) mla.v_dim = model.head_dim;
}

void complete_experts(Transformer& model) {
  if (model.experts == 0) {
    if (model.top_k > 1 || model.shared_experts > 0) {
      const char* key = model.top_k > 1 ? "top_k" : "shared_experts";
      throw InputError(fmt::format("{} needs experts, the number of routed experts in a layer.", key), {key});
    }
    return;
  }
  if (model.top_k == 0) {
    throw InputError("A model with experts needs top_k, the number of them that each token visits.", {"experts"});
  }
  if (model.top_k > model.experts) {
    throw InputError(fmt::format("A token cannot visit {} of {} experts. Make top_k at most {}.", model.top_k,
                                 model.experts, model.experts),
                     {"top_k"});
  }
  if (model.dense_layers >= model.layers - model.layers % model.experts_every) {
    const char* key = model.dense_layers > 0 ? "dense_layers" : "experts_every";
    throw InputError(fmt::format("None of the {} layers is left with experts. Lower {}.", model.layers, key), {key});
  }
  if (model.expert_ffn == 0) model.expert_ffn = model.ffn;
}

}  // namespace

Transformer complete(Transformer model) {
  if (model.ffn == 0) model.ffn = usual_ffn(model);
  complete_attention(model);
  complete_experts(model);
  return model;
}

bool has_experts(const Transformer& model, int layer) {
  return model.experts > 0 && layer >= model.dense_layers && (layer + 1) % model.experts_every == 0;
}

bool has_window(const Transformer& model, int layer) {
  return model.sliding_window > 0 && (model.full_attention_every == 0 || (layer + 1) % model.full_attention_every != 0);
}

double parameters(const Transformer& model) {
  double total = end_parameters(model, {}, true, true);
  for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) {
    total += count * (shard.parameters + shard.expert_parameters);
  }
  return total;
}

Flops forward_flops_per_token(const Transformer& model, double seq_len) {
  const auto per_token = [](const Projection& weight) {
    return Flops{2 * weight.n * weight.k * weight.groups * weight.share};
  };
  Flops total = per_token(output_projection(model));
  for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) {
    total += count * flops(Attention{shard.attention, 1, seq_len, seq_len}) / seq_len;
    for (const Projection& projection : shard.projections) total += count * per_token(projection);
  }
  return total;
}

}  // namespace clustersim
