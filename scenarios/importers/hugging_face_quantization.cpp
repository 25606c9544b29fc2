#include "scenarios/importers/hugging_face_quantization.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace clustersim {
namespace {

struct StoredPart {
  int layer;
  std::string part;
  WeightFormat format;

  bool is_quantized() const { return format.weights != Precision::bf16; }
};

// Each part of a layer, with the key of its name among the family's `modules`.
std::vector<std::pair<const char*, const char*>> parts_of_layer(const TreePtr& type, const ShapeMap& shape) {
  std::vector<std::pair<const char*, const char*>> parts;
  const TreePtr attention = type->find("attention");
  if (type->find("recurrence")) {
    parts = {{"attention", "recurrence"}, {"attention_output", "recurrence_output"}};
  } else if (!attention || is_set(attention)) {
    parts = {{"attention", "attention"}, {"attention_output", "attention_output"}};
  }
  const TreePtr mlp = type->find("mlp");
  if (mlp ? mlp->text == "experts" : shape.find("experts") != nullptr) {
    if (is_set(shape.find("shared_experts"))) parts.emplace_back("shared_experts", "shared_experts");
    parts.emplace_back("experts", "experts");
  } else if (!mlp || mlp->text == "dense") {
    parts.emplace_back("mlp", "mlp");
  }
  return parts;
}

// Where a checkpoint may keep its layers. Releases of transformers nest a multimodal model's in two ways.
std::vector<std::string> layer_stacks(const HubConfig& config) {
  std::vector<std::string> stacks;
  for (const Tree::Entry& stack : config.lookup("modules", "layers")->entries) stacks.push_back(stack.value->text);
  if (config.maps.front() != config.maps.back() || config.maps.back()->find("vision_config")) {
    stacks.insert(stacks.end(), {"model.language_model.layers", "language_model.model.layers"});
  }
  return stacks;
}

std::vector<StoredPart> stored_parts(const CheckpointFormats& formats, const HubConfig& config, const ShapeMap& shape,
                                     const std::vector<TreePtr>& types) {
  const std::vector<std::string> stacks = layer_stacks(config);
  std::vector<StoredPart> parts;
  for (int layer = 0; layer < std::ssize(types); ++layer) {
    for (const auto& [part, key] : parts_of_layer(types[layer], shape)) {
      StoredPart& stored = parts.emplace_back(StoredPart{layer, part, formats.usual});
      if (stored.part == "experts") stored.format = formats.experts.value_or(formats.usual);
      std::vector<std::string> names = stacks;
      for (std::string& name : names) name += fmt::format(".{}.{}", layer, config.lookup("modules", key)->text);
      for (const CheckpointFormats::Exception& exception : formats.exceptions) {
        const auto is_named = [&exception](const std::string& name) { return exception.modules.includes(name); };
        if (std::ranges::any_of(names, is_named)) stored.format = exception.format;
      }
    }
  }
  return parts;
}

template <class Items>
TreePtr list_of_words(const Items& items, const Place& place) {
  std::vector<Tree::Entry> entries;
  entries.reserve(items.size());
  for (const auto& item : items) entries.push_back({"", make_scalar(fmt::format("{}", item), place), place});
  return entries.empty() ? nullptr : make_list(entries, place);
}

// The layers, or the parts, that are nowhere quantized.
template <class Key>
std::set<Key> wholly_unquantized(const std::vector<StoredPart>& parts, Key StoredPart::* key) {
  std::set<Key> found;
  for (const StoredPart& stored : parts) found.insert(stored.*key);
  for (const StoredPart& stored : parts) {
    if (stored.is_quantized()) found.erase(stored.*key);
  }
  return found;
}

// One exception for each part and format that the two lists do not account for. An exception for attention also
// covers its output, so that of the output follows wherever attention has one.
TreePtr exceptions_to(Precision usual, const std::set<std::string>& unquantized,
                      const std::set<int>& unquantized_layers, const std::vector<StoredPart>& parts,
                      const Place& place) {
  std::map<std::pair<std::string, Precision>, std::vector<int>> differing;
  std::map<std::string, std::size_t> counts;
  Precision attention = usual;
  for (const auto& [layer, part, format] : parts) {
    ++counts[part];
    if (unquantized_layers.contains(layer)) continue;
    Precision expected = unquantized.contains(part) ? Precision::bf16 : usual;
    if (part == "attention_output" && attention != usual) expected = attention;
    if (format.weights != expected) differing[{part, format.weights}].push_back(layer);
    if (part == "attention") attention = format.weights;
  }
  std::vector<Tree::Entry> exceptions;
  for (const auto& [kind, layers] : differing) {
    ShapeMap exception{place};
    exception.put("parts", list_of_words(std::vector{kind.first}, place));
    if (layers.size() < counts[kind.first]) exception.put("layers", list_of_words(layers, place));
    exception.put_word("weights", name_of(kind.second));
    exceptions.push_back({"", exception.tree(), place});
  }
  return exceptions.empty() ? nullptr : make_list(exceptions, place);
}

}  // namespace

TreePtr import_quantization(const CheckpointFormats& formats, const HubConfig& config, const ShapeMap& shape,
                            const std::vector<TreePtr>& types) {
  ShapeMap map{shape.place};
  if (formats.kv_cache) map.put_word("kv_cache", name_of(*formats.kv_cache));
  const std::vector<StoredPart> parts = stored_parts(formats, config, shape, types);
  const auto narrowest = std::ranges::min_element(parts, {}, [](const auto& one) { return width(one.format.weights); });
  if (narrowest == parts.end() || !narrowest->is_quantized()) {
    const auto quantizes = [](const auto& exception) { return exception.format.weights != Precision::bf16; };
    if (formats.kv_cache && std::ranges::none_of(formats.exceptions, quantizes)) return map.tree();
    refuse_format(*formats.settings,
                  fmt::format("This quantizes no module that a {} model is known to have", config.type));
  }

  const WeightFormat usual = narrowest->format;
  map.put_word("weights", name_of(usual.weights));
  map.put_word("weights_only", usual.weights_only ? "true" : "false");
  if (usual.group_size > 0 && width(usual.weights) < Bytes{1}) map.put("group_size", usual.group_size);

  const std::set<int> layers = wholly_unquantized(parts, &StoredPart::layer);
  std::set<std::string> unquantized = wholly_unquantized(parts, &StoredPart::part);
  map.put("exceptions", exceptions_to(usual.weights, unquantized, layers, parts, map.place));
  if (unquantized.contains("attention")) unquantized.erase("attention_output");
  map.put("unquantized", list_of_words(unquantized, map.place));
  map.put("unquantized_layers", list_of_words(layers, map.place));
  return map.tree();
}

}  // namespace clustersim
