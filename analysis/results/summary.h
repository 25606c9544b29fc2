#pragma once

#include "sim/results/figures.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

// All that a run reports: what `--json` prints, a trace stores and the terminal summary is drawn from.
Figures summary_of(const Scenario& scenario, const Result& result);

}  // namespace clustersim
