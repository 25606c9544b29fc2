#pragma once

#include <cstdint>
#include <vector>

#include "scenarios/language/slot.h"
#include "scenarios/text/tree.h"

namespace clustersim {

struct Sweep;

// From the layers of the `sweep` key. Throws LocatedError.
Sweep sweep_from(const std::vector<TreePtr>& layers, std::uint64_t seed);

// The key in a scenario that is loaded for one run. It is checked, and left out of the resolved scenario.
Slot sweep_slot();

}  // namespace clustersim
