#include "scenarios/language/catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/language/documents.h"
#include "scenarios/language/layers.h"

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

}  // namespace

TreePtr CatalogEntry::parse() const {
  return parse_yaml({.name = fmt::format("catalog/{}/{}.yaml", kind, name),
                     .text = std::string(text),
                     .origin = InputFile::Origin::built_in});
}

std::span<const CatalogEntry> catalog() {
  static const std::vector<CatalogEntry> entries{
#include "catalog_rows.inc"
  };
  return entries;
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
