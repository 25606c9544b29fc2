#include "scenarios/importers/hugging_face.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "scenarios/importers/hugging_face_families.h"

namespace clustersim {
namespace {

// The names that families give one setting.
using Spellings = std::initializer_list<std::string_view>;

// A config with the maps that it falls back on, the first of which wins.
struct HubConfig {
  std::string type;
  std::vector<TreePtr> maps;

  const Place& place() const { return maps.front()->place; }

  // A null in the config switches a setting off, whatever the family's default.
  TreePtr find(Spellings keys) const {
    for (const TreePtr& map : maps) {
      bool is_off = false;
      for (const std::string_view key : keys) {
        TreePtr value = map->find(key);
        if (value && !value->is_null()) return value;
        is_off = is_off || value;
      }
      if (is_off) break;
    }
    return nullptr;
  }

  TreePtr need(Spellings keys) const {
    if (TreePtr value = find(keys)) return value;
    throw LocatedError(place(), fmt::format("This {} config has no {}. Add it.", type, *keys.begin()));
  }

  double number(Spellings keys, double fallback = 0) const {
    const TreePtr value = find(keys);
    return value ? to_number(*value) : fallback;
  }

  bool flag(Spellings keys, bool fallback = false) const {
    const TreePtr value = find(keys);
    return value ? to_bool(*value) : fallback;
  }

  [[noreturn]] void refuse(const Tree& at, std::string_view what) const {
    throw LocatedError(at.place, fmt::format("This {} model has {}, which a transformer shape cannot describe. Write "
                                             "it as a model map, or with kind: layers.",
                                             type, what));
  }
};

// A map under construction. Values keep their place in the config, so that errors point there.
struct ShapeMap {
  Place place;
  std::vector<Tree::Entry> entries = {};

  void copy(const char* key, const TreePtr& value) {
    if (value) entries.push_back({key, value, value->place});
  }
  void set(const char* key, double value) { copy(key, make_scalar(fmt::format("{:.0f}", value), place)); }
  void flag(const char* key, bool value) { copy(key, make_scalar(value ? "true" : "false", place)); }
  TreePtr tree() const { return make_map(entries, place); }
};

TreePtr hidden_size(const HubConfig& config) { return config.need({"hidden_size", "n_embd", "n_embed"}); }

void import_heads(const HubConfig& config, ShapeMap& shape) {
  shape.copy("heads", config.need({"num_attention_heads", "n_head"}));
  if (const TreePtr rank = config.find({"kv_lora_rank"})) {
    ShapeMap mla{shape.place};
    mla.copy("kv_rank", rank);
    mla.copy("q_rank", config.find({"q_lora_rank"}));
    mla.copy("rope_dim", config.need({"qk_rope_head_dim"}));
    mla.copy("v_dim", config.need({"v_head_dim"}));
    shape.copy("mla", mla.tree());
    shape.copy("head_dim", config.need({"qk_nope_head_dim"}));
    return;
  }
  shape.copy("head_dim", config.find({"head_dim", "kv_channels"}));
  if (config.flag({"multi_query"}) && !config.flag({"new_decoder_architecture"})) {
    shape.set("kv_heads", 1);
  } else {
    shape.copy("kv_heads", config.find({"num_key_value_heads", "num_kv_heads"}));
  }
}

// The n for which every nth of `layer_types`, and no other, has full attention; 0 when none has.
double full_attention_period(const HubConfig& config, const Tree& layer_types) {
  std::size_t period = 0;
  for (std::size_t i = 0; i < layer_types.entries.size(); ++i) {
    const Tree& type = *layer_types.entries[i].value;
    const bool full = type.text == "full_attention";
    if (!full && type.text != "sliding_attention" && type.text != "chunked_attention") {
      config.refuse(type, fmt::format("'{}' layers", type.text));
    }
    if (full && period == 0) period = i + 1;
    if (full != (period > 0 && (i + 1) % period == 0)) config.refuse(type, "an irregular pattern of sliding windows");
  }
  return static_cast<double>(period);
}

void import_window(const HubConfig& config, ShapeMap& shape, double layers) {
  const TreePtr types = config.find({"layer_types"});
  const double period = types ? full_attention_period(config, *types) : config.number({"sliding_window_pattern"});
  const TreePtr window = config.find({"sliding_window", "attention_chunk_size"});
  if (!window || period == 1 || !config.flag({"use_sliding_window"}, true)) return;
  if (const TreePtr leading = config.find({"max_window_layers"}); leading && !types) {
    if (to_number(*leading) >= layers) return;
    if (to_number(*leading) > 0) config.refuse(*leading, "sliding windows on its last layers only");
  }
  shape.copy("sliding_window", window);
  shape.set("full_attention_every", period);
}

void import_experts(const HubConfig& config, ShapeMap& shape) {
  const TreePtr experts = config.find({"n_routed_experts", "num_local_experts", "num_experts"});
  if (!experts || to_number(*experts) == 0) return;
  const TreePtr width = config.need({"moe_intermediate_size", "intermediate_size"});
  shape.copy("experts", experts);
  shape.copy("top_k", config.need({"num_experts_per_tok", "experts_per_token"}));
  shape.copy("expert_ffn", width);
  shape.copy("dense_layers", config.find({"first_k_dense_replace"}));
  shape.copy("experts_every", config.find({"decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_freq"}));
  if (const TreePtr dense = config.find({"mlp_only_layers"}); dense && !dense->entries.empty()) {
    config.refuse(*dense, "dense layers at chosen depths");
  }
  if (const TreePtr shared = config.find({"shared_expert_intermediate_size"})) {
    shape.copy("shared_experts", make_scalar(fmt::format("{}", to_number(*shared) / to_number(*width)), shared->place));
  } else {
    shape.copy("shared_experts", config.find({"n_shared_experts"}));
  }
}

TreePtr import_biases(const HubConfig& config) {
  ShapeMap biases{config.place()};
  biases.flag("qkv", config.flag({"attention_bias", "qkv_bias", "use_qkv_bias"}));
  biases.flag("output", config.flag({"attention_bias"}));
  biases.flag("mlp", config.flag({"mlp_bias"}));
  biases.flag("norm", config.flag({"norm_bias"}));
  return biases.tree();
}

// A vision transformer, and the two-layer MLPs that carry its output into the language model.
double vision_parameters(const HubConfig& vision, double language_width) {
  const double width = to_number(*vision.need({"embed_dim", "hidden_size"}));
  const double layers = to_number(*vision.need({"depth", "num_hidden_layers"}));
  const double ffn = vision.number({"intermediate_size"}, width * vision.number({"mlp_ratio"}, 4));
  const TreePtr activation = vision.find({"hidden_act"});
  const bool gated =
      vision.type == "mistral3" || vision.type == "qwen2_5_vl" || (activation && activation->text == "silu");
  const double patch = vision.number({"patch_size"}, 14);
  const double side = vision.number({"image_size"}) / std::max(patch, 1.0);
  const double inputs = 3 * patch * patch * vision.number({"temporal_patch_size"}, 1) +
                        vision.number({"num_position_embeddings"}, side * side);
  const double tower = width * (inputs + layers * (4 * width + (gated ? 3 : 2) * ffn));

  const double merge = vision.number({"spatial_merge_size"});
  if (merge == 0) return tower + language_width * (width + language_width);
  const TreePtr taps = vision.find({"deepstack_visual_indexes"});
  const double merged = width * merge * merge;
  return tower + static_cast<double>(1 + (taps ? taps->entries.size() : 0)) * merged * (merged + language_width);
}

ShapeMap import_language_model(const HubConfig& config) {
  const double hidden = to_number(*hidden_size(config));
  if (const TreePtr inner = config.find({"word_embed_proj_dim"}); inner && to_number(*inner) != hidden) {
    config.refuse(*inner, "embeddings narrower than its layers");
  }
  const bool gated = config.flag({"gated_mlp"}, true);
  TreePtr ffn = config.find({"intermediate_size_mlp", "intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"});
  if (!ffn && gated) ffn = config.need({"intermediate_size"});
  const TreePtr layers = config.need({"num_hidden_layers", "n_layer", "num_layers"});

  ShapeMap shape{config.place()};
  shape.copy("layers", layers);
  shape.copy("hidden", hidden_size(config));
  shape.copy("ffn", ffn);
  shape.copy("vocab", config.need({"vocab_size"}));
  shape.flag("gated_mlp", gated);
  shape.flag("tied_embeddings", config.flag({"tie_word_embeddings"}));
  shape.flag("causal", config.flag({"causal"}, true));
  shape.copy("biases", import_biases(config));
  if (config.flag({"learned_positions"})) {
    shape.copy("learned_positions", config.need({"n_positions", "max_position_embeddings"}));
  }
  if (config.flag({"pooler"})) shape.set("other_parameters", hidden * hidden);
  import_heads(config, shape);
  import_window(config, shape, to_number(*layers));
  import_experts(config, shape);
  return shape;
}

}  // namespace

TreePtr from_hugging_face(const TreePtr& file) {
  const TreePtr type = file->find("model_type");
  if (!type) {
    const TreePtr other = file->find("architectures") ? file->find("architectures") : file->find("_class_name");
    if (!other) return file;
    const Tree& name = other->entries.empty() ? *other : *other->entries.front().value;
    throw LocatedError(name.place, "This config has no model_type. " + refusal_of(name.text, *file));
  }

  // A multimodal config nests its language model, or holds it beside the vision tower.
  std::string family = language_model_of(type->text);
  const bool multimodal = !family.empty();
  const TreePtr nested = multimodal ? file->find("text_config") : nullptr;
  const TreePtr language = nested && nested->is_map() ? nested : file;
  const TreePtr named = language->find("model_type");
  if (!multimodal || (named && !named->text.starts_with(type->text))) family = named->text;

  const TreePtr defaults = family_defaults(family);
  if (!defaults) throw LocatedError(named->place, refusal_of(family, *language));
  const HubConfig config{type->text, {language, file, defaults}};
  ShapeMap shape = import_language_model(config);

  std::string description = fmt::format("A {} model, from its Hugging Face config.", type->text);
  if (const TreePtr vision = multimodal ? config.find({"vision_config"}) : nullptr) {
    shape.set("other_parameters", vision_parameters({type->text, {vision}}, to_number(*hidden_size(config))));
    description += " The vision tower counts among its parameters, but only the language model is timed.";
  } else if (multimodal) {
    description += " The config has no vision tower, so only the language model is counted.";
  }
  shape.copy("description", make_text(description, shape.place));
  return shape.tree();
}

}  // namespace clustersim
