#pragma once

#include <string_view>
#include <vector>

#include "workloads/operations/scenario.h"

namespace clustersim {

// Twice as much of one resource.
struct Upgrade {
  std::string_view resource;  // "gpu_compute"
  std::string_view change;    // in words
  // Changes a sized scenario. False when it has none of the resource.
  bool (*apply)(Scenario&);
};

// Of two that gain alike, the first is named the bottleneck.
const std::vector<Upgrade>& upgrades();

}  // namespace clustersim
