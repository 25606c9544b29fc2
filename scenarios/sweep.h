#pragma once

#include <cstdint>

#include "scenarios/keys/sweep.h"
#include "scenarios/load.h"

namespace clustersim {

// Reads just the `sweep` key, since the rest may be whole only with a point's settings. Throws InputError.
Sweep read_sweep(const ScenarioSource& source, const Overrides& overrides);

// `common`, with the settings and the seed of one run laid over it.
Overrides overrides_at(const Sweep& sweep, Overrides common, std::int64_t point, std::int64_t replication);

}  // namespace clustersim
