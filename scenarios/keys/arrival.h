#pragma once

#include "scenarios/language/keys.h"
#include "workloads/job/arrival.h"

namespace clustersim {

Registry<Kind<Arrival>> builtin_arrivals();

// Adds `count` or `duration`, and `arrival`, to the map that `keys` belongs to. When another alternative replaces all
// three, `load.arrival` stays null.
void declare(Keys& keys, Load& load);

}  // namespace clustersim
