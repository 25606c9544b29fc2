#pragma once

#include <vector>

#include "analysis/import/findings.h"

namespace clustersim {

// No file says which NICs are on the compute fabric. This chooses among all of a server's, and warns of what a server
// of like NICs, evenly spread, cannot keep. `switch_gpus` has the GPUs under each outermost PCIe switch.
void set_compute_nics(FoundServer& server, const std::vector<FoundNic>& nics, const std::vector<int>& switch_gpus);

}  // namespace clustersim
