#pragma once

#include <string>
#include <vector>

#include "analysis/import/findings.h"

namespace clustersim {

// The end of a cable from a switch to a channel adapter.
struct IbAdapter {
  int leaf;
  Bandwidth rate;
  std::string guid;
  std::string_view description;  // "HOST DEVICE", if it was set
  std::string card;              // the same for ports that share one
};

// Groups the adapters into hosts, and adds those that seem to have GPUs or whose names hold `wanted`.
void add_ib_adapters(FoundFabric& fabric, const std::vector<IbAdapter>& adapters, std::string_view wanted,
                     const FoundServer& server);

}  // namespace clustersim
