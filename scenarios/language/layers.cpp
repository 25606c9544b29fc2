#include "scenarios/language/layers.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/language/documents.h"
#include "scenarios/language/migration.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

constexpr std::size_t most_bases = 100;

bool looks_like_path(const std::string& text) {
  const std::string lower = lower_case(text);
  return lower.find_first_of("/\\") != std::string::npos || lower.ends_with(".yaml") || lower.ends_with(".yml") ||
         lower.ends_with(".json");
}

class BaseExpander {
 public:
  BaseExpander(const KeyRules& key, Reader& reader) : key_(key), reader_(reader) {}

  Layers expand(const TreePtr& base) {
    add_bases(base);
    return std::move(layers_);
  }

 private:
  void add_bases(const TreePtr& base) {
    if (!base || base->is_null()) return;
    if (!base->is_list()) {
      add_base(*base);
      return;
    }
    for (const Tree::Entry& item : base->entries) add_base(*item.value);
  }

  void add_base(const Tree& base) {
    if (!base.is_scalar()) throw LocatedError(base.place, "a base is a name or a path, not " + describe(base));
    if (++count_ > most_bases) throw LocatedError(base.place, "this has more than 100 bases, counting theirs");
    if (key_.catalog.empty() || looks_like_path(base.text)) {
      add_file(base);
    } else {
      add_entry(base);
    }
  }

  void add_file(const Tree& path) {
    TreePtr tree = reader_.documents->yaml(path);
    const std::shared_ptr<const InputFile> file = tree->place.file;
    if (!tree->is_map()) throw LocatedError(tree->place, "expected a map of keys, not " + describe(*tree));
    if (std::ranges::find(open_files_, file->path) != open_files_.end()) {
      throw LocatedError(path.place, fmt::format("a cycle of bases: '{}' is its own base", file->name));
    }
    const auto read = [this](const Tree& other) { return reader_.documents->yaml(other); };
    if (key_.convert_file) tree = run_at(*tree, [&] { return key_.convert_file(tree, read); });
    open_files_.push_back(file->path);
    add_bases(tree->find("base"));
    open_files_.pop_back();
    if (!key_.catalog.empty()) {
      add_text("name", stem_of(*file), path.place);
      add_text("source", fmt::format("{} (sha256 {})", file->path, file->sha256), path.place);
    }
    layers_.push_back(tree);
  }

  void add_entry(const Tree& given) {
    const std::string name = catalog_spelling(key_.catalog, given.text);
    const auto entry = std::ranges::find_if(
        catalog(), [&](const CatalogEntry& row) { return row.kind == key_.catalog && row.name == name; });
    if (entry == catalog().end()) refuse_name(given.place, key_.name, name, catalog_names(key_.catalog));
    const auto& [tree, built_in] = reader_.documents->entry(*entry);
    add_bases(tree->find("base"));
    add_text("name", name, tree->place);
    layers_.push_back(tree);
    reader_.calibration.used = true;
    if (reader_.calibration.builtin) layers_.insert(layers_.end(), built_in.begin(), built_in.end());
    // Not layers_of: a null in the user's calibration must not delete the built-in constants.
    const TreePtr own = own_calibration(reader_);
    const TreePtr entries = own ? own->find(key_.catalog) : nullptr;
    const TreePtr constants = entries ? entries->find(name) : nullptr;
    if (constants && constants->is_map()) layers_.push_back(constants);
  }

  void add_text(const char* key, std::string text, const Place& place) {
    layers_.push_back(make_map({{key, make_text(std::move(text), place), place}}, place));
  }

  const KeyRules& key_;
  Reader& reader_;
  Layers layers_;
  std::vector<std::string> open_files_;
  std::size_t count_ = 0;
};

TreePtr child_of(const Tree& tree, const std::string& key) {
  if (!tree.is_list()) return tree.find(key);
  for (std::size_t i = 0; i < tree.entries.size(); ++i) {
    if (std::to_string(i) == key) return tree.entries[i].value;
  }
  return nullptr;
}

// Removes the path from `text`, up to an equals sign or the end. None when it is malformed.
std::optional<KeyPath> take_key_path(std::string_view& text) {
  KeyPath path(1);
  char quote = 0;
  for (; !text.empty() && (quote != 0 || text.front() != '='); text.remove_prefix(1)) {
    const char letter = text.front();
    if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && path.back().empty() && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (quote == 0 && letter == '.') {
      path.emplace_back();
    } else {
      path.back() += letter;
    }
  }
  path.back() = std::string(trimmed(path.back()));
  if (quote != 0 || path.size() > 64 || std::ranges::any_of(path, &std::string::empty)) return std::nullopt;
  return path;
}

}  // namespace

bool is_built_in(const Place& place) { return !place.file || place.file->origin == InputFile::Origin::built_in; }

const Place& place_of(const Given& given) {
  const Place* best = nullptr;
  for (const TreePtr& layer : given.layers) {
    if (!is_built_in(layer->place) && (best == nullptr || !layer->is_path)) best = &layer->place;
  }
  return best == nullptr ? given.parent : *best;
}

void push_layer(Layers& layers, const Tree::Entry& entry) {
  if (!entry.value->is_null()) {
    layers.push_back(entry.value);
  } else if (entry.value->text.empty()) {
    throw LocatedError(entry.place, fmt::format("{} has no value. Give it one, indent the keys that belong to it, or "
                                                "write null to delete it",
                                                in_quotes(entry.key)));
  } else {
    layers.clear();
  }
}

Layers layers_of(const Layers& maps, std::string_view key) {
  Layers layers;
  for (const TreePtr& map : maps) {
    const auto entry = std::ranges::find(map->entries, key, &Tree::Entry::key);
    if (entry != map->entries.end()) push_layer(layers, *entry);
  }
  return layers;
}

Layers with_bases(const Layers& layers, const KeyRules& key, Reader& reader) {
  Layers own;
  TreePtr base;
  for (const TreePtr& layer : layers) {
    if (!layer->is_map()) {
      own.clear();
      base = layer;
      continue;
    }
    if (const TreePtr named = layer->find("base")) {
      // A new base discards an earlier definition that had no base, but keeps what the user changed in the old base.
      if (!named->is_null() && !key.catalog.empty()) {
        std::erase_if(own, [&](const TreePtr& below) { return base ? is_built_in(below->place) : !below->is_path; });
      }
      base = named;
    }
    own.push_back(layer);
  }
  const bool has_name = std::ranges::any_of(own, [](const TreePtr& map) { return map->find("name") != nullptr; });
  if (!base && !has_name && key.default_value) {
    if (std::string name = key.default_value(); !name.empty()) base = make_scalar(std::move(name), own.back()->place);
  }
  Layers all = BaseExpander(key, reader).expand(base);
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

TreePtr path_of_file(const TreePtr& given) {
  if (!given->is_map()) return given;
  const TreePtr path = given->find("path");
  if (!path || given->entries.size() != (given->find("sha256") ? 2U : 1U)) {
    throw LocatedError(given->place, "a file is given as its path, or as {path: PATH, sha256: HASH}");
  }
  return path;
}

TreePtr record_file(const TreePtr& given, const InputFile& file, Reader& reader) {
  if (const TreePtr hash = given->find("sha256"); hash && hash->text != file.sha256) {
    reader.warnings.push_back(
        fmt::format("'{}' has changed since this scenario was stored, so the result may differ", file.path));
  }
  return make_map({{"path", make_text(file.path, given->place)}, {"sha256", make_text(file.sha256, given->place)}},
                  given->place);
}

TreePtr own_calibration(Reader& reader) {
  Calibration& calibration = reader.calibration;
  if (calibration.own || !calibration.file) return calibration.own;
  const TreePtr stored = with_catalog_spelling(reader.documents->yaml(*path_of_file(calibration.file)));
  calibration.own = migrated_calibration(stored);
  if (calibration.own != stored) {
    reader.warnings.push_back(fmt::format(
        "'{}' was fitted to an earlier model of the software, whose constants are used with it. Calibrate again "
        "from the built-in ones for a closer fit",
        stored->place.file->name));
  }
  calibration.file = record_file(calibration.file, *calibration.own->place.file, reader);
  return calibration.own;
}

KeyPath parse_key_path(std::string_view text, const Place& place) {
  std::optional<KeyPath> path = take_key_path(text);
  if (!path || !text.empty()) {
    throw LocatedError(place, "expected a path, such as jobs.pretrain.gpus. Quote a name that has a dot");
  }
  return std::move(*path);
}

TreePtr layer_at(KeyPath path, TreePtr value, const Place& place) {
  for (; !path.empty(); path.pop_back()) {
    value = std::make_shared<const Tree>(
        Tree{.type = Tree::Type::map, .entries = {{path.back(), value, place}}, .place = place, .is_path = true});
  }
  return value;
}

TreePtr with_path_set(const TreePtr& below, const TreePtr& above) {
  if (!above->is_path || !below || !below->is_map()) return above;
  const Tree::Entry& step = above->entries.front();
  std::vector<Tree::Entry> entries = below->entries;
  auto entry = std::ranges::find(entries, step.key, &Tree::Entry::key);
  if (entry == entries.end()) entry = entries.insert(entry, {step.key, nullptr, step.place});
  entry->value = with_path_set(entry->value, step.value);
  if (entry->value->is_null()) entries.erase(entry);
  return make_map(std::move(entries), above->place);
}

TreePtr parse_override(const std::string& assignment, const std::string& option, const SetRules& rules) {
  InputFile source{.name = option, .directory = rules.directory, .origin = InputFile::Origin::option};
  std::string_view rest = assignment;
  std::optional<KeyPath> path = take_key_path(rest);
  if (!path || rest.empty()) {
    throw LocatedError(source, 0, "expected PATH=VALUE, such as jobs.pretrain.gpus=64. Quote a name that has a dot");
  }
  source.text = input_from_text(std::string(rest.substr(1)), option).text;
  source.in_base_units =
      rules.floats_in_base_units && parse_number(source.text) && source.text.find_first_of(".e") != std::string::npos;
  const TreePtr value = parse_yaml(std::move(source));
  return layer_at(std::move(*path), value, value->place);
}

std::string colon_advice(const Tree& tree) {
  return tree.text.find(':') == std::string::npos ? "" : ". Put a space after the colon";
}

LocatedError locate_in(const Tree& written, const InputError& error) {
  if (const auto* located = dynamic_cast<const LocatedError*>(&error)) return *located;
  const Tree* tree = &written;
  const Place* place = &written.place;
  for (const std::string& key : error.path()) {
    tree = child_of(*tree, key).get();
    if (tree == nullptr) break;
    if (!is_built_in(tree->place)) place = &tree->place;
  }
  return {*place, error.what()};
}

void refuse_name(const Place& place, std::string_view what, const std::string& name,
                 std::span<const std::string> valid) {
  throw LocatedError(place, fmt::format("unknown {} {}.{}", what, in_quotes(name), suggest(name, valid)));
}

std::size_t require_name(const Place& place, std::string_view what, const std::string& name,
                         const std::vector<std::string>& valid) {
  const auto found = std::ranges::find(valid, name);
  if (found == valid.end()) refuse_name(place, what, name, valid);
  return found - valid.begin();
}

}  // namespace clustersim
