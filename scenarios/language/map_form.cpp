#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

using Names = std::vector<std::string>;

// Every catalog entry may have these keys, whether or not its type declares them.
constexpr std::array<std::string_view, 3> label_keys{"name", "description", "source"};

bool is_among(const Names& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

template <class Unwanted>
TreePtr without_keys(const TreePtr& map, Unwanted unwanted) {
  if (std::ranges::none_of(map->entries, unwanted)) return map;
  Tree rest = *map;
  std::erase_if(rest.entries, unwanted);
  return std::make_shared<const Tree>(std::move(rest));
}

TreePtr marked_default(const TreePtr& tree) {
  Tree copy = *tree;
  copy.is_default = true;
  return std::make_shared<const Tree>(std::move(copy));
}

// The first of an alternative's keys that the map gives a value.
const Tree::Entry* first_given(const Tree& map, const Names& alternative) {
  const auto entry = std::ranges::find_if(map.entries, [&](const Tree::Entry& candidate) {
    return !candidate.value->is_null() && !candidate.value->is_default && is_among(alternative, candidate.key);
  });
  return entry == map.entries.end() ? nullptr : &*entry;
}

// The keys of the alternatives that were not chosen. `is_given` tells whether any key of an alternative is.
template <class IsGiven>
Names unchosen_keys(const Declarations& map, IsGiven is_given) {
  Names names;
  for (const Declarations::Choice& choice : map.choices) {
    auto chosen = std::ranges::find_if(choice.alternatives, is_given);
    if (chosen == choice.alternatives.end()) chosen = choice.alternatives.begin();
    for (const Names& alternative : choice.alternatives) {
      if (&alternative != &*chosen) names.insert(names.end(), alternative.begin(), alternative.end());
    }
  }
  return names;
}

std::string default_kind(const KeyRules& key, std::string_view fallback) {
  return key.catalog.empty() && key.default_value ? key.default_value() : std::string(fallback);
}

// Merges the layers of one map, checks its keys, and reads each into its variable.
class MapReader {
 public:
  MapReader(const Given& given, Reader& reader) : given_(given), place_(place_of(given)), map_{.reader = reader} {}

  TreePtr read(const std::function<void(Keys&)>& declare_keys) {
    gather_layers();
    map_.pick_kind = [this](const Names& kinds, std::string_view fallback) {
      return pick_kind(kinds, default_kind(given_.key, fallback));
    };
    Keys keys(map_);
    declare_keys(keys);
    if (bare_kind_ && map_.find("kind") == nullptr) refuse_non_map(*bare_kind_);

    drop_other_kinds();
    refuse_unknown_keys();
    for (const Declarations::Choice& choice : map_.choices) drop_other_alternatives(choice);
    for (const auto& [name, others] : map_.replacements) drop_replaced(name, others);
    const Names unchosen = unchosen_keys(map_, [&](const Names& names) { return any_given(names); });
    if (const std::string missing = first_missing(unchosen); !missing.empty()) {
      if (!map_.kinds.empty() && map_.kind == map_.kinds.size()) return nullptr;  // left out, with no default kind
      throw LocatedError(place_, fmt::format("{} needs {}", subject(), missing));
    }

    map_.layers = &layers_;
    map_.written = make_map(read_keys(unchosen), place_);
    for (const std::function<void()>& hook : map_.hooks) run_at(*map_.written, hook);
    return map_.written;
  }

 private:
  bool from_catalog() const { return !given_.key.catalog.empty(); }
  std::string subject() const { return given_.name.empty() ? "a scenario" : in_quotes(given_.name); }

  [[noreturn]] void refuse_non_map(const Tree& tree) const {
    if (tree.text == "auto")
      throw LocatedError(tree.place, fmt::format("{} cannot be 'auto'. Give a map of keys", subject()));
    throw LocatedError(tree.place,
                       fmt::format("{} takes a map of keys, not {}{}", subject(), describe(tree), colon_advice(tree)));
  }

  void gather_layers() {
    if (from_catalog()) {
      layers_ = with_bases(given_.layers, given_.key, map_.reader);
      return;
    }
    for (const TreePtr& layer : given_.layers) {
      if (layer->is_map()) {
        layers_.push_back(layer);
      } else if (layer->is_scalar() && layer->text.find(':') == std::string::npos) {
        // `parallel: auto` gives way to a map, and a kind's name stands for {kind: NAME}.
        if (given_.key.may_be_auto && layer->text == "auto" && layer != given_.top()) {
          layers_.clear();
          continue;
        }
        bare_kind_ = layer;
        layers_.push_back(make_map({{"kind", layer, layer->place}}, layer->place));
      } else {
        refuse_non_map(*layer);
      }
    }
  }

  std::size_t pick_kind(const Names& kinds, const std::string& fallback) const {
    const Layers written = layers_of(layers_, "kind");
    const std::string& kind = written.empty() ? fallback : written.back()->text;
    const auto index = static_cast<std::size_t>(std::ranges::find(kinds, kind) - kinds.begin());
    if (index < kinds.size() || given_.layers.empty()) return index;
    if (!written.empty()) refuse_name(written.back()->place, "kind", kind, kinds);
    const Names only_kind{"kind"};
    for (const Tree::Entry& entry : layers_.back()->entries) {
      if (suggest(entry.key, only_kind).starts_with(" Did")) refuse_name(entry.place, "key", entry.key, only_kind);
    }
    throw LocatedError(place_, fmt::format("{} needs a 'kind': {}", subject(), fmt::join(kinds, ", ")));
  }

  // A map of another kind replaces what is beneath it. Setting just `kind` by its path keeps the keys that both kinds
  // have, and so does laying a kind over a map that states none.
  void drop_other_kinds() {
    TreePtr kind;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const TreePtr next = layers_[i]->find("kind");
      if (!next || next->is_null() || map_.find("kind") == nullptr) continue;
      const bool is_other = kind ? kind->text != next->text : next->text != map_.find("kind")->default_help;
      const bool replaces = kind && !layers_[i]->is_path;
      for (std::size_t below = 0; is_other && below < i; ++below) {
        if (layers_[below]->is_path && !replaces) continue;
        layers_[below] = without_keys(
            layers_[below], [&](const Tree::Entry& entry) { return replaces || map_.find(entry.key) == nullptr; });
      }
      kind = next;
    }
  }

  bool is_known(const std::string& key) const {
    if (map_.find(key) != nullptr) return true;
    if (given_.name.empty()) return key == "base" || key.starts_with("x-");
    return from_catalog() && (key == "base" || std::ranges::find(label_keys, key) != label_keys.end());
  }

  void refuse_unknown_keys() const {
    for (const TreePtr& layer : layers_) {
      for (const Tree::Entry& entry : layer->entries) {
        if (is_known(entry.key)) continue;
        // Deleting is how an override gets rid of a key that does not belong.
        const auto gives_it = [&](const TreePtr& other) { return first_given(*other, {entry.key}) != nullptr; };
        if (layers_of(layers_, entry.key).empty() && std::ranges::any_of(layers_, gives_it)) continue;
        Names valid;
        for (const KeyRules& key : map_.keys) valid.push_back(key.name);
        if (from_catalog() || given_.name.empty()) valid.emplace_back("base");
        refuse_name(entry.place, "key", entry.key, valid);
      }
    }
  }

  void drop_other_alternatives(const Declarations::Choice& choice) {
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const Tree::Entry* chosen = nullptr;
      Names others;
      for (const Names& alternative : choice.alternatives) {
        const Tree::Entry* entry = first_given(*layers_[i], alternative);
        if (entry == nullptr) {
          others.insert(others.end(), alternative.begin(), alternative.end());
        } else if (chosen == nullptr) {
          chosen = entry;
        } else {
          throw LocatedError(std::max(chosen, entry)->place,
                             fmt::format("give '{}' or '{}', not both", chosen->key, entry->key));
        }
      }
      for (std::size_t below = 0; chosen != nullptr && below < i; ++below) {
        layers_[below] =
            without_keys(layers_[below], [&](const Tree::Entry& old) { return is_among(others, old.key); });
      }
    }
  }

  void drop_replaced(const std::string& name, const Names& others) {
    if (!any_given({name})) return;
    for (TreePtr& layer : layers_) {
      if (first_given(*layer, {name}) != nullptr) return;
      if (layer->is_path) continue;
      layer = without_keys(layer, [&](const Tree::Entry& old) { return is_among(others, old.key); });
    }
  }

  bool any_given(const Names& names) const {
    return std::ranges::any_of(names, [&](const std::string& name) { return !layers_of(layers_, name).empty(); });
  }

  std::string first_missing(const Names& unchosen) const {
    // Choices may nest, and the outermost is declared last, such as a log's `file` or else the keys that generate one.
    for (const auto& choice : std::views::reverse(map_.choices)) {
      const auto& alternatives = choice.alternatives;
      if (!choice.required || is_among(unchosen, alternatives.front().front())) continue;
      if (std::ranges::any_of(alternatives, [&](const Names& names) { return any_given(names); })) continue;
      Names firsts;
      for (const Names& names : alternatives) firsts.push_back(names.front());
      return fmt::format("'{}'", fmt::join(firsts, "' or '"));
    }
    for (const KeyRules& key : map_.keys) {
      if (!key.required || key.default_value || is_among(unchosen, key.name)) continue;
      if (layers_of(layers_, key.name).empty()) return fmt::format("'{}'. {}", key.name, key.help);
    }
    return "";
  }

  std::vector<Tree::Entry> read_keys(const Names& unchosen) const {
    std::vector<Tree::Entry> entries;
    entries.reserve(map_.keys.size());
    for (const std::string_view label : label_keys) {
      if (!from_catalog() || map_.find(label) != nullptr) continue;
      const Layers texts = layers_of(layers_, label);
      if (texts.empty() || (label != "name" && is_built_in(texts.back()->place))) continue;
      if (!texts.back()->is_scalar()) throw LocatedError(texts.back()->place, "expected text");
      entries.push_back({std::string(label), make_text(texts.back()->text, texts.back()->place)});
    }
    for (const KeyRules& key : map_.keys) {
      if (is_among(unchosen, key.name)) continue;
      if (TreePtr written = read_key(key)) entries.push_back({key.name, std::move(written)});
    }
    return entries;
  }

  TreePtr read_key(const KeyRules& key) const {
    Given given{layers_of(layers_, key.name), key, key.name, place_};
    const bool left_out = given.layers.empty();
    if (left_out) {
      std::string text = key.default_value ? key.default_value() : "";
      if (text.empty() && (!key.slot->is_map() || !key.catalog.empty())) return nullptr;
      if (!text.empty()) given.layers = {make_scalar(std::move(text), place_)};
    }
    const TreePtr written = read_child(*key.slot, given, key.name, map_.reader);
    return left_out && written ? marked_default(written) : written;
  }

  const Given& given_;
  const Place& place_;
  Declarations map_;
  Layers layers_;
  TreePtr bare_kind_;
};

Shape::Field field_of(const Declarations& map, const KeyRules& key) {
  Shape::Field field{.rules = key, .default_text = key.default_help};
  if (field.default_text.empty() && key.default_value) field.default_text = key.default_value();
  if (field.default_text.empty() && !key.required && !key.slot->is_map()) {
    if (const TreePtr value = key.slot->write(nullptr, key, map.reader)) field.default_text = trimmed(to_yaml(*value));
  }
  for (const Declarations::Choice& choice : map.choices) {
    const auto has_key = [&](const Names& names) { return is_among(names, key.name); };
    if (std::ranges::none_of(choice.alternatives, has_key)) continue;
    for (const Names& names : choice.alternatives) {
      if (!has_key(names)) field.instead_of.push_back(names.front());
    }
  }
  field.shape = key.slot->shape(key, map.reader);
  field.rules.slot = nullptr;
  field.rules.default_value = nullptr;
  return field;
}

class MapForm : public Form {
 public:
  explicit MapForm(std::function<void(Keys&)> declare_keys) : declare_keys_(std::move(declare_keys)) {}

  bool is_map() const override { return true; }

  TreePtr read(const Given& given, Reader& reader) const override {
    if (given.key.may_be_auto && !given.layers.empty() && given.top()->text == "auto") {
      read({{}, given.key, given.name, given.parent}, reader);
      return given.top();
    }
    try {
      return MapReader(given, reader).read(declare_keys_);
    } catch (const LocatedError& error) {
      if (!error.is_built_in() || is_built_in(place_of(given))) throw;
      throw LocatedError(place_of(given), fmt::format("the catalog's entry does not fit here: {}", error.what()));
    }
  }

  TreePtr write(const TreePtr& written, const KeyRules& key, Reader& reader) const override {
    const auto written_at = [&](std::string_view name) { return written ? written->find(name) : nullptr; };
    Declarations map{.reader = reader, .is_new = false};
    map.pick_kind = [&](const Names& kinds, std::string_view fallback) {
      const std::string kind = written_at("kind") ? written_at("kind")->text : default_kind(key, fallback);
      return written ? static_cast<std::size_t>(std::ranges::find(kinds, kind) - kinds.begin()) : kinds.size();
    };
    Keys keys(map);
    declare_keys_(keys);

    std::vector<Tree::Entry> entries;
    for (const std::string_view label : label_keys) {
      if (map.find(label) == nullptr && written_at(label)) entries.push_back({std::string(label), written_at(label)});
    }
    const Names unchosen =
        unchosen_keys(map, [&](const Names& names) { return written && first_given(*written, names); });
    for (const KeyRules& child : map.keys) {
      const TreePtr given = written_at(child.name);
      if (is_among(unchosen, child.name) || (child.slot->is_map() && written && !given)) continue;
      const TreePtr value = child.as_written ? given : child.slot->write(given, child, reader);
      if (!value || (value->is_map() && value->entries.empty() && given && given->is_default)) continue;
      entries.push_back({child.name, value});
    }
    return make_map(std::move(entries));
  }

  Shape shape(const KeyRules& key, Reader& reader) const override {
    Shape shape{.type = Shape::Type::map, .what = "map"};
    for (std::size_t kind = 0, kinds = 1; kind < kinds; ++kind) {
      Declarations map{.reader = reader};
      map.pick_kind = [&](const Names&, std::string_view) { return kind; };
      Keys keys(map);
      declare_keys_(keys);
      kinds = map.kinds.size();
      if (kinds > 0) shape.kinds.push_back({map.kinds[kind].name, std::string(map.kinds[kind].value)});
      for (std::size_t i = 0; i < map.keys.size(); ++i) {
        const bool of_kind = i >= map.kind_begin && i < map.kind_end;
        if (of_kind || kind == 0)
          (of_kind ? shape.kinds.back().fields : shape.fields).push_back(field_of(map, map.keys[i]));
      }
    }
    for (Shape::Field& field : shape.fields) {
      if (field.rules.name != "kind" || shape.kinds.empty()) continue;
      field.default_text = default_kind(key, field.rules.default_help);
      field.rules.required = field.default_text.empty();
    }
    return shape;
  }

 private:
  std::function<void(Keys&)> declare_keys_;
};

}  // namespace

Slot map_slot(std::function<void(Keys&)> declare_keys) { return std::make_shared<MapForm>(std::move(declare_keys)); }

TreePtr read_child(const Form& form, const Given& given, std::string_view branch, Reader& reader) {
  if (!reader.draw) return form.read(given, reader);
  const RandomStream parent = std::exchange(reader.draw->random, reader.draw->random.branch(branch));
  if (reader.draw->redraws != nullptr) reader.draw->branches.emplace_back(branch);
  TreePtr written = form.read(given, reader);
  if (reader.draw->redraws != nullptr) reader.draw->branches.pop_back();
  reader.draw->random = parent;
  return written;
}

}  // namespace clustersim
