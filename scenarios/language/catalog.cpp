#include "scenarios/language/catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/language/documents.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/packed_tree.h"

namespace clustersim {
namespace {

TreePtr flatten_layers(const Layers& layers) {
  if (!layers.back()->is_map()) return layers.back();
  std::vector<Tree::Entry> entries;
  Layers maps;
  for (const TreePtr& layer : layers) {
    if (!layer->is_map()) maps.clear();
    maps.push_back(layer->is_map() ? layer : make_map({{"base", layer}}));
  }
  for (const TreePtr& map : maps) {
    for (const Tree::Entry& entry : map->entries) {
      const Layers values = layers_of(maps, entry.key);
      if (values.empty() || std::ranges::find(entries, entry.key, &Tree::Entry::key) != entries.end()) continue;
      entries.push_back({entry.key, flatten_layers(values)});
    }
  }
  return make_map(std::move(entries));
}

std::shared_ptr<const InputFile> file_of(const CatalogEntry& entry) {
  return std::make_shared<const InputFile>(InputFile{.name = fmt::format("catalog/{}/{}.yaml", entry.kind, entry.name),
                                                     .text = std::string(entry.text),
                                                     .origin = InputFile::Origin::built_in});
}

}  // namespace

TreePtr CatalogEntry::parse() const { return PackedTree(packed).unpack(file_of(*this)); }

std::span<const CatalogEntry> catalog() {
  using std::literals::operator""sv;
  static const std::vector<CatalogEntry> entries{
#include "catalog_rows.inc"
  };
  return entries;
}

std::vector<TreePtr> built_in_constants(const CatalogEntry& entry) {
  std::vector<TreePtr> layers;
  for (const CatalogEntry& file : catalog()) {
    const auto entries = file.is_calibration() ? PackedTree(file.packed).find(entry.kind) : std::nullopt;
    if (const auto constants = entries ? entries->find(entry.name) : std::nullopt) {
      layers.push_back(constants->unpack(file_of(file)));
    }
  }
  return layers;
}

TreePtr entry_in_full(const CatalogEntry& entry) {
  Reader reader{.documents = std::make_shared<Documents>()};
  const KeyRules key{.catalog = std::string(entry.kind)};
  Tree full = *flatten_layers(with_bases({make_scalar(std::string(entry.name))}, key, reader));
  std::erase_if(full.entries, [](const Tree::Entry& item) { return item.key == "base"; });
  return make_map(std::move(full.entries));
}

std::string catalog_gpu_of(std::string_view server) {
  for (const CatalogEntry& entry : catalog()) {
    if (entry.kind == "servers" && entry.name == server) return entry_in_full(entry)->find("gpu")->text;
  }
  return "";
}

std::string catalog_spelling(std::string_view kind, std::string_view name) {
  const std::string lower = lower_case(name);
  const auto is_named = [&](const CatalogEntry& entry) { return entry.kind == kind && entry.name == lower; };
  return std::ranges::any_of(catalog(), is_named) ? lower : std::string(name);
}

TreePtr with_catalog_spelling(const TreePtr& calibration) {
  Tree spelt = *calibration;
  for (Tree::Entry& kind : spelt.entries) {
    Tree named = *kind.value;
    for (Tree::Entry& entry : named.entries) {
      const std::string name = catalog_spelling(kind.key, entry.key);
      if (name != entry.key && named.find(name)) throw LocatedError(entry.place, in_quotes(name) + " is given twice");
      entry.key = name;
    }
    kind.value = std::make_shared<const Tree>(std::move(named));
  }
  return std::make_shared<const Tree>(std::move(spelt));
}

std::vector<std::string> catalog_kinds() {
  std::vector<std::string> kinds;
  for (const CatalogEntry& entry : catalog()) {
    if (!entry.is_calibration() && (kinds.empty() || kinds.back() != entry.kind)) kinds.emplace_back(entry.kind);
  }
  return kinds;
}

std::vector<std::string> catalog_names(std::string_view kind) {
  std::vector<std::string> names;
  for (const CatalogEntry& entry : catalog()) {
    if (entry.kind == kind) names.emplace_back(entry.name);
  }
  return names;
}

}  // namespace clustersim
