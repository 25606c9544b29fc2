#pragma once

#include "scenarios/language/keys.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

void declare(Keys& keys, Scenario& scenario);
void declare(Keys& keys, Settings& settings);
void declare(Keys& keys, TraceSettings& trace);

}  // namespace clustersim
