#include "workloads/performance/models/transformer.h"

#include <fmt/core.h>

#include <algorithm>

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
  if (model.shared_expert_ffn && model.shared_experts == 0) {
    throw InputError("shared_expert_ffn needs shared_experts, the number of them in a layer.", {"shared_expert_ffn"});
  }
  if (model.experts == 0) {
    for (const auto& [key, given] : {std::pair{"top_k", model.top_k > 1},
                                     {"shared_experts", model.shared_experts > 0},
                                     {"expert_hidden", model.expert_hidden.has_value()}}) {
      if (!given) continue;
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

// Checks what a type can only get wrong together with the model's own keys.
void check_type_in_model(const LayerType& type, const Transformer& model) {
  if (type.mlp == Mlp::experts && model.experts == 0) {
    throw InputError("The model has no experts. Give it experts and top_k, or write 'mlp: dense'.", {"mlp"});
  }
  if (!has_attention(type)) return;
  if (model.mla.kv_rank > 0) {
    for (const auto& [key, given] : {std::pair{"kv_heads", type.kv_heads.has_value()},
                                     {"q_rank", type.q_rank.has_value()},
                                     {"kv", type.kv.has_value()}}) {
      if (given) throw InputError(fmt::format("The model's mla decides '{}'. Leave it out.", key), {key});
    }
    return;
  }
  const int heads = type.heads.value_or(model.heads);
  const int kv_heads = type.kv_heads.value_or(model.kv_heads);
  if (heads % kv_heads != 0) {
    throw InputError(fmt::format("kv_heads must divide the {} heads, and {} does not.", heads, kv_heads),
                     {type.kv_heads ? "kv_heads" : "heads"});
  }
}

void complete_pattern(Transformer& model) {
  std::vector<std::string> names;
  names.reserve(model.layer_types.size());
  for (const Named<LayerType>& type : model.layer_types) names.push_back(type.name);
  if (model.layer_pattern.empty()) model.layer_pattern = names;
  for (std::size_t i = 0; i < model.layer_pattern.size(); ++i) {
    const std::string& name = model.layer_pattern[i];
    if (std::ranges::find(names, name) != names.end()) continue;
    throw InputError(
        fmt::format("layer_types has no '{}'.{}", name, names.empty() ? " Describe it there." : suggest(name, names)),
        {"layer_pattern", std::to_string(i)});
  }
  for (const Named<LayerType>& type : model.layer_types) {
    if (std::ranges::find(model.layer_pattern, type.name) == model.layer_pattern.end()) {
      throw InputError(fmt::format("No layer is '{}'. Add it to layer_pattern, or set it to null.", type.name),
                       {"layer_types", type.name});
    }
    run_under({"layer_types", type.name}, [&] { check_type_in_model(type.value, model); });
  }
}

// The model's keys for windows and experts only reach the layers whose types leave those open.
void check_model_keys_apply(const Transformer& model) {
  if (model.layer_types.empty()) return;
  bool windows = false;
  bool mlps = false;
  bool experts = false;
  for (const auto& [name, type] : model.layer_types) {
    windows = windows || (has_attention(type) && !type.sliding_window);
    mlps = mlps || (!type.mlp && !type.ffn);
    experts = experts || mlps || type.mlp == Mlp::experts;
  }
  for (const auto& [key, idle] : {std::pair{"sliding_window", model.sliding_window > 0 && !windows},
                                  {"full_attention_every", model.full_attention_every > 0 && !windows},
                                  {"dense_layers", model.dense_layers > 0 && !mlps},
                                  {"experts_every", model.experts_every > 1 && !mlps},
                                  {"experts", model.experts > 0 && !experts}}) {
    if (!idle) continue;
    throw InputError(fmt::format("'{}' reaches no layer, since each of the layer_types decides that for itself. Change "
                                 "the types, and leave it out.",
                                 key),
                     {key});
  }
}

LayerType type_as_written(const Transformer& model, int layer) {
  if (model.layer_pattern.empty()) return {};
  const std::string& name = model.layer_pattern[layer % model.layer_pattern.size()];
  return std::ranges::find(model.layer_types, name, &Named<LayerType>::name)->value;
}

}  // namespace

Transformer complete(Transformer model) {
  if (model.ffn == 0) model.ffn = usual_ffn(model);
  complete_attention(model);
  complete_experts(model);
  complete_pattern(model);
  check_model_keys_apply(model);
  return model;
}

LayerType layer_type(const Transformer& model, int layer) {
  const auto is_nth = [layer](int n) { return n > 0 && (layer + 1) % n == 0; };
  const bool routes = model.experts > 0 && layer >= model.dense_layers && is_nth(model.experts_every);
  LayerType type = type_as_written(model, layer);
  type.mlp = type.mlp.value_or(routes && !type.ffn ? Mlp::experts : Mlp::dense);
  type.ffn = type.ffn.value_or(model.ffn);
  if (!has_attention(type)) return type;
  type.heads = type.heads.value_or(model.heads);
  type.kv_heads = type.kv_heads.value_or(model.kv_heads);
  type.head_dim = type.head_dim.value_or(model.head_dim);
  type.v_dim = type.v_dim.value_or(model.mla.kv_rank > 0 ? model.mla.v_dim : *type.head_dim);
  type.sliding_window = type.sliding_window.value_or(is_nth(model.full_attention_every) ? 0 : model.sliding_window);
  return type;
}

bool has_experts(const Transformer& model, int layer) { return layer_type(model, layer).mlp == Mlp::experts; }

bool has_window(const Transformer& model, int layer) { return layer_type(model, layer).sliding_window > 0; }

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
