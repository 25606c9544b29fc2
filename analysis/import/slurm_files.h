#pragma once

// Slurm's topology as its files state it. Names and host lists are scalars, which know their places.

#include <string>
#include <vector>

#include "scenarios/text/tree.h"

namespace clustersim {

struct SlurmEntry {
  // An aggregated block is one that Slurm makes of several others, to plan larger jobs.
  enum class Kind : std::uint8_t { tree_switch, block, aggregated_block };

  TreePtr name;
  Kind kind;
  std::vector<TreePtr> nodes, switches;  // host lists
  bool has_level = false;                // from scontrol, which lists all the nodes below a switch
};

struct SlurmTopology {
  std::vector<SlurmEntry> entries;
  bool is_flat = false;
  std::vector<std::string> warnings;
};

// topology.conf with the files that it includes, or the same as `scontrol show topology` prints it.
bool is_slurm_conf(const InputFile& file);
SlurmTopology read_slurm_conf(const InputFile& file);

// The topology of this name in a topology.yaml, or else the cluster's default.
bool is_slurm_yaml(const InputFile& file);
SlurmTopology read_slurm_yaml(const InputFile& file, std::string_view wanted);

}  // namespace clustersim
