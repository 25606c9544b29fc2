#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/load.h"

// The clusters that `choose` tries. Each can be bought: it has whole servers, and whole NVLink racks.
namespace clustersim {

struct DesignSpace {
  // Each is YAML, as --set takes it. With no servers and no GPUs, the catalog's servers.
  std::vector<std::string> servers;
  std::vector<std::string> gpus;  // each in the servers that it is sold in
  std::vector<std::string> fabrics;
  std::vector<int> nodes;  // by default 1, 2, 4, ... servers or racks
  int most_gpus = 1024;
  std::vector<Tree::Entry> owned;  // node groups that every design keeps
};

struct Design {
  std::size_t family;        // designs of one server or one GPU share it, and come smallest first
  std::string server;        // empty for buying nothing
  std::optional<int> nodes;  // none for `auto`
  std::string fabric;        // empty for one node
  int gpus_per_node = 0;
  int nodes_per_unit = 1;  // in which it is sold
  std::vector<Tree::Entry> owned;
  std::vector<std::string> sets;  // what else it changes

  // The overrides, with this design in place of the scenario's nodes and fabric. What is bought is the last group.
  Overrides laid_over(Overrides overrides) const;
};

// Whether it plugs into a slot, rather than sits on a board that links it to the others.
bool is_card(const Gpu& gpu);

// The scenario's node groups that are `owned`, with all their keys.
std::vector<Tree::Entry> owned_nodes(const ScenarioSource& source);

// Without `growing`, nothing in the workload gains from more nodes than it needs, so their count is `auto`. Throws
// InputError when a server or a GPU is wrong.
std::vector<Design> designs_in(const DesignSpace& space, bool growing);

}  // namespace clustersim
