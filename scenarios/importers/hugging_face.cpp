#include "scenarios/importers/hugging_face.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "scenarios/importers/hugging_face_families.h"
#include "scenarios/importers/hugging_face_layers.h"
#include "scenarios/importers/hugging_face_quantization.h"
#include "scenarios/importers/hugging_face_vision.h"

namespace clustersim {
namespace {

// As vLLM derives it: the least limit that the config states, stretched by the scaling of its rotary positions.
std::optional<double> context_length_of(const HubConfig& config) {
  std::optional<double> length;
  for (const char* key : {"max_position_embeddings", "max_seq_len", "seq_length", "max_sequence_length"}) {
    const TreePtr limit = config.knows(key) ? config.value(key) : nullptr;
    if (limit) length = std::min(to_number(*limit), length.value_or(to_number(*limit)));
  }
  if (config.knows("model_max_length") && config.value("model_max_length")) {
    length = to_number(*config.value("model_max_length"));
  }
  TreePtr rope = value_at(config.maps.front(), "rope_scaling");
  if (!rope) rope = value_at(config.maps.front(), "rope_parameters");
  if (const TreePtr own = value_at(rope, "full_attention")) rope = own;
  const TreePtr factor = value_at(rope, "factor");
  const TreePtr kind = value_at(rope, "rope_type") ? value_at(rope, "rope_type") : value_at(rope, "type");
  if (!length || !factor || !kind || config.knows("positions_are_scaled")) return length;
  if (kind->text == "llama3" || kind->text == "longrope" || kind->text == "su") return length;
  const TreePtr original = kind->text == "yarn" ? value_at(rope, "original_max_position_embeddings") : nullptr;
  return (original ? to_number(*original) : *length) * to_number(*factor);
}

// Model Optimizer's file. Collections of configs put the same prefix before both names.
TreePtr quantization_file_beside(const Tree& config, const std::function<TreePtr(const Tree&)>& read) {
  const std::filesystem::path path = config.place.file->path;
  if (path.empty()) return nullptr;
  const std::string own = path.filename().string();
  const std::string_view usual = "config.json";
  for (const std::string& prefix : {own.ends_with(usual) ? own.substr(0, own.size() - usual.size()) : "", {}}) {
    const std::string name = prefix + "hf_quant_config.json";
    std::error_code error;
    if (std::filesystem::exists(path.parent_path() / name, error)) return read(*make_text(name, config.place));
  }
  return nullptr;
}

TreePtr quantization_settings(const HubConfig& config, const std::function<TreePtr(const Tree&)>& read) {
  TreePtr settings;
  for (const char* key : {"compression_config", "quantization_config"}) {
    if (config.knows(key) && config.value(key)) settings = config.value(key);
  }
  if (settings && !is_from_modelopt(settings)) return settings;
  const TreePtr beside = quantization_file_beside(*config.maps.back(), read);
  return beside ? beside : settings;
}

// Returns what the description should say of them.
std::string import_towers(const HubConfig& config, const TreePtr& multimodal, ShapeMap& shape) {
  const TreePtr vision = value_at(config.maps.back(), "vision_config");
  if (!vision) return " The config has no vision tower, so only the language model is counted.";
  const TreePtr audio = value_at(config.maps.back(), "audio_config") ? config.fill(multimodal->find("audio")) : nullptr;
  double others = vision_parameters(vision, is_set(multimodal->find("gated_vision")), to_number(*shape.find("hidden")));
  for (const TreePtr& more : {audio, shape.find("other_parameters")}) others += more ? to_number(*more) : 0;
  shape.put("other_parameters", others);
  return " The vision tower counts among its parameters, but only the language model is timed.";
}

ShapeMap import_sizes(const HubConfig& config) {
  std::vector<Tree::Entry> fragments{{"", config.common->find("shape")}};
  if (const TreePtr own = config.family->find("shape")) fragments.push_back({"", own});
  ShapeMap shape{config.place(), config.fill(make_list(fragments))->entries};
  if (!shape.find("hidden")) throw LocatedError(config.place(), "This config's hidden_size is null. Give it a number.");
  if (const std::optional<double> length = context_length_of(config)) shape.put("context_length", *length);
  return shape;
}

}  // namespace

TreePtr from_hugging_face(const TreePtr& file, const std::function<TreePtr(const Tree& path)>& read) {
  const TreePtr type = file->find("model_type");
  if (!type) {
    const TreePtr other = file->find("architectures") ? file->find("architectures") : file->find("_class_name");
    if (!other) return file;
    const Tree& name = other->entries.empty() ? *other : *other->entries.front().value;
    throw LocatedError(name.place, "This config has no model_type. " + refusal_of(name.text, file));
  }

  const HubConfig config = language_config(file);
  ShapeMap shape = import_sizes(config);
  const std::vector<TreePtr> layers = import_layers(config, shape);

  std::string description = fmt::format("A {} model, from its Hugging Face config.", type->text);
  if (const TreePtr multimodal = multimodal_family(type->text)) description += import_towers(config, multimodal, shape);
  if (const TreePtr settings = quantization_settings(config, read)) {
    CheckpointFormats formats = read_checkpoint_formats(settings);
    if (const TreePtr experts = value_at(file, "expert_dtype")) formats.experts = format_named(*experts);
    shape.put("quantization", import_quantization(formats, config, shape, layers));
  }
  shape.put("description", make_text(description, shape.place));
  return shape.tree();
}

}  // namespace clustersim
