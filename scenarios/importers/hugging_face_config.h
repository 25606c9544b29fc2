#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/text/tree.h"

namespace clustersim {

// A map under construction. Values keep their place in the config, so that errors point there.
struct ShapeMap {
  Place place;
  std::vector<Tree::Entry> entries = {};

  void put(const std::string& key, const TreePtr& value);  // replaces an earlier one; null removes it
  void put(const std::string& key, double value);
  void put_word(const std::string& key, std::string_view word);
  void put_all(const Tree& map);
  TreePtr find(std::string_view key) const;
  TreePtr tree() const { return make_map(entries, place); }
};

// The value at a dotted path. Null when it is not there or is written as null.
TreePtr value_at(const TreePtr& map, std::string_view path);

// Whether a value is there, and is not false or 0.
bool is_set(const TreePtr& value);

// A config, read as its family reads it. Every method throws LocatedError.
struct HubConfig {
  std::string type;
  std::vector<TreePtr> maps;  // the config and those that it falls back on, the first of which wins
  TreePtr family, common;     // from the table of families

  const Place& place() const { return maps.front()->place; }

  // What the family's entry has under `key` of `section`, or else the common entry; null for neither.
  TreePtr lookup(std::string_view section, std::string_view key) const;

  // A key under any of its names: as the config writes it, null included, or else the family's default.
  TreePtr written(std::string_view key) const;
  bool knows(std::string_view key) const { return written(key) || lookup("defaults", key); }
  TreePtr value(std::string_view key) const;  // null when it is switched off

  // A template of the table, with its formulas worked out. A list of maps is merged, leaving out those whose `when`
  // fails. Null for a value that is switched off.
  TreePtr fill(const TreePtr& pattern) const;
  bool allows(const Tree& fragment) const;
};

}  // namespace clustersim
