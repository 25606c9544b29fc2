#include "scenarios/importers/hugging_face_layers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "scenarios/text/input_file.h"
#include "sim/registry.h"
#include "workloads/performance/models/limits.h"

namespace clustersim {
namespace {

// One way in which layers differ, such as their token mixer: each layer's word, and the keys that it stands for.
using LayerTraits = std::vector<Named<TreePtr>>;

int layer_number(const Tree& value, int least = 0) {
  const double number = to_number(value);
  if (number >= least && number <= most_layers && number == std::floor(number)) return static_cast<int>(number);
  throw LocatedError(value.place, fmt::format("expected a whole number of layers from {} to {}, not {}", least,
                                              most_layers, describe(value)));
}

// A list's items, or the letters of a text such as "M*EM", or the numbers of one such as "3,4,5".
std::vector<TreePtr> items_of(const Tree& list, bool letters) {
  std::vector<TreePtr> items;
  items.reserve(list.entries.size());
  for (const Tree::Entry& entry : list.entries) items.push_back(entry.value);
  for (const std::string_view word : split(list.text, ", ")) {
    const std::size_t step = letters ? 1 : word.size();
    for (std::size_t i = 0; i < word.size(); i += step) {
      items.push_back(make_scalar(std::string(word.substr(i, step)), list.place));
    }
  }
  return items;
}

// Applies one of a family's rules for its layers. Each method gives no layers when the config does not use the rule.
class LayerRule {
 public:
  // With no `layers`, a list sets their number.
  LayerRule(const HubConfig& config, const Tree& rule, int layers) : config_(config), rule_(rule), layers_(layers) {}

  LayerTraits traits() {
    if (!config_.allows(rule_)) return {};
    if (rule_.find("list")) return listed();
    if (rule_.find("each")) return described();
    return chosen();
  }

 private:
  TreePtr field(std::string_view key) const { return config_.fill(rule_.find(key)); }

  Named<TreePtr> trait_of(const Tree& word) {
    TreePtr renamed = rule_.find("words") ? rule_.find("words")->find(word.text) : nullptr;
    if (!renamed) renamed = config_.lookup("words", word.text);
    const std::string& name = renamed ? renamed->text : word.text;
    TreePtr& keys = filled_[name];
    if (!keys) keys = config_.fill(config_.lookup("types", name));
    if (keys) return {name, keys};
    throw LocatedError(word.place, fmt::format("A {} model is not known to have '{}' layers. Give its shape as a model "
                                               "map, with layer_types.",
                                               config_.type, word.text));
  }

  // A list may go on to the layers for multi-token prediction.
  std::vector<TreePtr> one_for_each_layer(const Tree& list) const {
    std::vector<TreePtr> items = items_of(list, true);
    if (std::ssize(items) < layers_) {
      throw LocatedError(list.place, fmt::format("This describes {} layers, but the model has {}. Make them agree.",
                                                 items.size(), layers_));
    }
    if (layers_ > 0) items.resize(layers_);
    return items;
  }

  LayerTraits listed() {
    const TreePtr list = field("list");
    if (!list) return {};
    LayerTraits traits;
    for (const TreePtr& word : one_for_each_layer(*list)) traits.push_back(trait_of(*word));
    return traits;
  }

  // Each layer has a map of settings, in a list or under its number.
  LayerTraits described() {
    const TreePtr maps = field("each");
    if (!maps) return {};
    std::vector<TreePtr> settings = maps->is_map() ? std::vector<TreePtr>(layers_) : one_for_each_layer(*maps);
    for (const Tree::Entry& entry : maps->entries) {
      const int layer = maps->is_map() ? layer_number(*make_scalar(entry.key, entry.place)) : layers_;
      if (layer < layers_) settings[layer] = entry.value;
    }
    LayerTraits traits(layers_);
    std::map<std::string, std::string> names;
    for (int layer = 0; layer < layers_; ++layer) {
      if (!settings[layer]) continue;
      HubConfig own = config_;
      own.maps.insert(own.maps.begin(), settings[layer]);
      const TreePtr keys = own.fill(rule_.find("type"));
      traits[layer] = {names.try_emplace(to_json(*keys), fmt::format("block{}", names.size())).first->second, keys};
    }
    return traits;
  }

  std::set<int> layers_in(const TreePtr& list) const {
    std::set<int> layers;
    const int first = number("counted_from", 0);
    for (const TreePtr& item : list ? items_of(*list, false) : std::vector<TreePtr>{}) {
      layers.insert(layer_number(*item) - first);
    }
    return layers;
  }

  int number(std::string_view key, int fallback, int least = 0) const {
    const TreePtr value = field(key);
    return value ? layer_number(*value, least) : fallback;
  }

  LayerTraits chosen() {
    const bool is_listed = rule_.find("at") != nullptr;
    if (is_listed && !field("at")) return {};
    const std::set<int> at = layers_in(field("at"));
    const std::set<int> except = layers_in(field("except"));
    const int from = number("from", 0);
    const int before = number("before", layers_);
    const int every = number("every", 1, 1);
    const int offset = number("offset", every - 1, -1);
    LayerTraits traits(layers_);
    for (int layer = 0; layer < layers_; ++layer) {
      const bool is_chosen = layer >= from && layer < before && (layer - offset) % every == 0 &&
                             !except.contains(layer) && (!is_listed || at.contains(layer));
      TreePtr word = rule_.find(is_chosen ? "then" : "else");
      if (layer < from && rule_.find("earlier")) word = rule_.find("earlier");
      if (word) traits[layer] = trait_of(*word);
    }
    return traits;
  }

  const HubConfig& config_;
  const Tree& rule_;
  int layers_;
  std::map<std::string, TreePtr> filled_;
};

// By the first of the rules that the config uses. The keys under a type's `model` go to the model's own shape.
LayerTraits traits_by(const HubConfig& config, const Tree& rules, int layers, ShapeMap& shape) {
  LayerTraits traits;
  for (const Tree::Entry& rule : rules.entries) {
    if (traits.empty()) traits = LayerRule(config, *rule.value, layers).traits();
  }
  for (const Named<TreePtr>& trait : traits) {
    if (const TreePtr keys = value_at(trait.value, "model")) shape.put_all(*keys);
  }
  return traits;
}

// Whether the layers are `word` at every `period`th place from `first` on, and `other` elsewhere. A period of 0 is
// never.
bool is_periodic(const LayerTraits& traits, std::string_view word, std::string_view other, int period, int first = 0) {
  for (int layer = 0; layer < std::ssize(traits); ++layer) {
    if (traits[layer].name != (period > 0 && layer >= first && (layer + 1) % period == 0 ? word : other)) return false;
  }
  return true;
}

int first_layer_of(const LayerTraits& traits, std::string_view word) {
  return static_cast<int>(std::ranges::find(traits, word, &Named<TreePtr>::name) - traits.begin());
}

// Both say the traits with the model's keys for regular patterns, and return whether those can.
bool abbreviate_windows(const LayerTraits& mixers, ShapeMap& shape) {
  const auto is_plain = [](const Named<TreePtr>& mixer) {
    return mixer.value && std::ranges::all_of(mixer.value->entries, [](const auto& entry) {
             return entry.key == "sliding_window" || entry.key == "model";
           });
  };
  if (!std::ranges::all_of(mixers, is_plain)) return false;
  if (!is_set(shape.find("sliding_window"))) return true;
  const int full = first_layer_of(mixers, "full_attention");
  const int period = full < std::ssize(mixers) ? full + 1 : 0;
  if (!is_periodic(mixers, "full_attention", "sliding_attention", period)) return false;
  shape.put("full_attention_every", period);
  return true;
}

bool abbreviate_experts(const LayerTraits& mlps, ShapeMap& shape) {
  if (mlps.empty()) return true;
  const int first = first_layer_of(mlps, "sparse");
  for (int period = 1; period <= first + 1; ++period) {
    if (!is_periodic(mlps, "sparse", "dense", period, first)) continue;
    shape.put("dense_layers", period == first + 1 ? 0 : first);
    shape.put("experts_every", period);
    return true;
  }
  return false;
}

Named<TreePtr> combined_type(const std::vector<LayerTraits>& all, int layer, const Place& place) {
  std::string name;
  ShapeMap keys{place};
  for (const LayerTraits& traits : all) {
    if (traits.empty() || !traits[layer].value) continue;
    name += (name.empty() ? "" : "_") + traits[layer].name;
    keys.put_all(*traits[layer].value);
  }
  keys.put("model", nullptr);
  return {name.empty() ? "plain" : name, keys.tree()};
}

void put_pattern(const std::vector<LayerTraits>& all, int layers, ShapeMap& shape) {
  ShapeMap types{shape.place};
  std::vector<Tree::Entry> pattern;
  for (int layer = 0; layer < layers; ++layer) {
    const auto [name, keys] = combined_type(all, layer, shape.place);
    if (!types.find(name)) types.put(name, keys);
    pattern.push_back({"", make_scalar(name, shape.place), shape.place});
  }
  if (std::ranges::all_of(types.entries, [](const Tree::Entry& type) { return type.value->entries.empty(); })) return;
  const auto same = [](const Tree::Entry& a, const Tree::Entry& b) { return a.value->text == b.value->text; };
  int period = 1;
  while (layers % period != 0 || !std::equal(pattern.begin() + period, pattern.end(), pattern.begin(), same)) ++period;
  pattern.resize(period);
  shape.put("layer_types", types.tree());
  shape.put("layer_pattern", make_list(pattern, shape.place));
}

}  // namespace

std::vector<TreePtr> import_layers(const HubConfig& config, ShapeMap& shape) {
  const auto rules = [&config](std::string_view key) {
    return config.family->find(key) ? config.family->find(key) : config.common->find(key);
  };
  const TreePtr stated = shape.find("layers");
  int layers = stated ? layer_number(*stated, 1) : 0;
  std::vector<LayerTraits> all{traits_by(config, *rules("mixers"), layers, shape)};
  if (!stated) {
    if (all[0].empty()) {
      throw LocatedError(config.place(),
                         fmt::format("This {} config has no list of layer_types. Add it.", config.type));
    }
    shape.put("layers", static_cast<double>(all[0].size()));
    layers = layer_number(*shape.find("layers"));
  }
  all.push_back(traits_by(config, *rules("mlps"), layers, shape));
  if (!shape.find("experts")) all[1].clear();
  for (const Tree::Entry& variant : rules("variants")->entries) {
    all.push_back(traits_by(config, *variant.value, layers, shape));
  }

  std::vector<TreePtr> types(layers);
  for (int layer = 0; layer < layers; ++layer) types[layer] = combined_type(all, layer, shape.place).value;
  if (abbreviate_windows(all[0], shape)) all[0].clear();
  if (abbreviate_experts(all[1], shape)) all[1].clear();
  put_pattern(all, layers, shape);
  return types;
}

}  // namespace clustersim
