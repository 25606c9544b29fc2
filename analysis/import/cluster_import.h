#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/text/tree.h"
#include "sim/units.h"

namespace clustersim {

// What the files cannot tell. Each is the flag of its name, and is assumed when it is left out.
struct ImportOptions {
  std::string gpu, server, hosts, topology;
  Bandwidth nic_rate;
  std::optional<int> nodes, nics;
  std::optional<double> oversubscription;
  bool no_job = false;
};

struct ImportedCluster {
  std::string yaml;                // a scenario
  std::vector<std::string> kinds;  // of each file
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;  // what the scenario leaves out or only approximates

  // One line of YAML, with a comment and an entry among the assumptions when its value is `assumed`.
  std::string line(int depth, std::string_view key, const std::string& value, bool assumed = false,
                   std::string_view hint = "");
  void warn(const std::string& warning);  // once, however many node groups give it
};

// Takes a file that describes a server, one that describes a fabric, or one of each. Throws InputError.
ImportedCluster import_cluster(std::vector<InputFile> files, const ImportOptions& options);

}  // namespace clustersim
