#include <fmt/core.h>

#include <algorithm>

#include "analysis/import/findings.h"
#include "analysis/import/slurm_files.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// The list of switches or blocks, or null. A file that Slurm wrote has every type's key, and all but one empty.
TreePtr units_of(const Tree& topology, std::string_view type, std::string_view key) {
  const TreePtr definition = topology.find(type);
  const TreePtr units = definition ? definition->find(key) : nullptr;
  if (!units || units->is_null()) return nullptr;
  if (!units->is_list()) throw LocatedError(units->place, "expected a list, not " + describe(*units));
  return units->entries.empty() ? nullptr : units;
}

bool lists_hosts(const Tree& topology) {
  return units_of(topology, "tree", "switches") || units_of(topology, "block", "blocks");
}

bool says_true(const Tree& topology, std::string_view key) {
  const TreePtr value = topology.find(key);
  return value && !value->is_null() && (value->is_map() || to_bool(*value));
}

TreePtr name_at(const Tree& map, std::string_view key) {
  TreePtr name = map.find(key);
  if (!name || !name->is_scalar() || name->text.empty())
    throw LocatedError(map.place, fmt::format("expected '{}: NAME' here", key));
  return name;
}

void add_yaml_host_lists(const TreePtr& value, std::vector<TreePtr>& lists) {
  if (value->is_map()) throw LocatedError(value->place, "expected a host list, such as gpu[01-16]");
  if (value->is_scalar() && !value->text.empty()) lists.push_back(value);
  for (const Tree::Entry& item : value->entries) add_yaml_host_lists(item.value, lists);
}

void add_yaml_units(const TreePtr& units, SlurmEntry::Kind kind, std::vector<SlurmEntry>& entries) {
  if (!units) return;
  using Names = std::vector<std::string>;
  const Names keys =
      kind == SlurmEntry::Kind::block ? Names{"block", "nodes"} : Names{"switch", "nodes", "children", "link_speed"};
  for (const Tree::Entry& unit : units->entries) {
    SlurmEntry entry{name_at(*unit.value, keys.front()), kind};
    for (const auto& [key, value, place] : unit.value->entries) {
      require_name(place, "key", key, keys);
      if (key == "nodes" || key == "children")
        add_yaml_host_lists(value, key == "nodes" ? entry.nodes : entry.switches);
    }
    entries.push_back(std::move(entry));
  }
}

// Slurm takes the first that is the cluster's default. One that lists no hosts gives way to one that does.
std::size_t usual_topology(const Tree& all) {
  const auto best = std::ranges::max_element(all.entries, {}, [](const Tree::Entry& topology) {
    return std::pair(lists_hosts(*topology.value), says_true(*topology.value, "cluster_default"));
  });
  return best - all.entries.begin();
}

}  // namespace

bool is_slurm_yaml(const InputFile& file) {
  return std::ranges::any_of(split(file.text, "\n"), [](std::string_view line) {
    const std::vector<std::string_view> keys = split(line.substr(0, line.find(':')), " \t-[{\"'");
    return keys.size() == 1 && keys.front() == "topology" && line.find(':') != std::string_view::npos;
  });
}

SlurmTopology read_slurm_yaml(const InputFile& file, std::string_view wanted) {
  const TreePtr all = parse_yaml(file);
  if (!all->is_list() || all->entries.empty())
    throw LocatedError(all->place,
                       "Slurm's topology.yaml is a list, each item of which starts with '- topology: NAME'");
  std::vector<std::string> names;
  names.reserve(all->entries.size());
  for (const Tree::Entry& topology : all->entries) names.push_back(name_at(*topology.value, "topology")->text);
  const std::size_t chosen =
      wanted.empty() ? usual_topology(*all) : require_name(all->place, "--topology", std::string(wanted), names);
  const Tree& topology = *all->entries[chosen].value;
  const std::string name = some_names({names[chosen]});

  SlurmTopology found;
  add_yaml_units(units_of(topology, "tree", "switches"), SlurmEntry::Kind::tree_switch, found.entries);
  add_yaml_units(units_of(topology, "block", "blocks"), SlurmEntry::Kind::block, found.entries);
  found.is_flat = found.entries.empty();
  if (found.is_flat && !says_true(topology, "flat")) {
    throw LocatedError(
        topology.place,
        fmt::format(
            "{} has no tree with switches, no block with blocks, and is not flat. Rings and toruses are not read",
            name));
  }
  names.erase(names.begin() + static_cast<std::ptrdiff_t>(chosen));
  if (wanted.empty() && !names.empty()) {
    found.warnings.push_back(fmt::format(
        "Of the file's topologies, {} is read, and not {}. --topology chooses another.", name, some_names(names)));
  }
  return found;
}

}  // namespace clustersim
