#pragma once

#include "analysis/studies/what_if.h"

namespace clustersim {

// What makes a scenario faster with the hardware that it has. docs/models/studies.md has the method.
struct Repairs {
  std::vector<Figures> rows;  // the greatest gain first, and layouts last
  StudiedScenario repaired;   // with all of them but the layouts
  double gain = 0;            // of that
  std::optional<RepairKind> greatest;
};

// For the named job, or with no name for all.
Repairs find_repairs(const StudiedScenario& given, const std::string& job);

}  // namespace clustersim
