#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/text/tree.h"

namespace clustersim {

// The file scenarios/catalog/KIND/NAME.yaml, as it was compiled in.
struct CatalogEntry {
  std::string_view kind;
  std::string_view name;
  std::string_view text;
  std::string_view packed;  // a PackedTree

  // These hold fitted constants, as KIND: {NAME: {key: value}}, and cannot be named in a scenario.
  bool is_calibration() const { return kind == "calibration"; }
  TreePtr parse() const;
};

// By kind, then by name.
std::span<const CatalogEntry> catalog();

// What the built-in calibration says of an entry, from each of its files that names it.
std::vector<TreePtr> built_in_constants(const CatalogEntry& entry);

// The entry over its bases, with the built-in calibration. Entries that its keys name stay names.
TreePtr entry_in_full(const CatalogEntry& entry);

// The GPU of the catalog's server of this name, or nothing if it has no such server.
std::string catalog_gpu_of(std::string_view server);

// A name is accepted in any letter case. Returns it as the catalog spells it, or as it is if there is no such entry.
std::string catalog_spelling(std::string_view kind, std::string_view name);
// The same for the entries' names in a calibration. Throws LocatedError if it names one twice.
TreePtr with_catalog_spelling(const TreePtr& calibration);

std::vector<std::string> catalog_kinds();
std::vector<std::string> catalog_names(std::string_view kind);

}  // namespace clustersim
