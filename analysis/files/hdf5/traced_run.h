#pragma once

#include "analysis/files/staged_file.h"
#include "scenarios/load.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

// Simulates the scenario. Unless `trace` is null, writes there the file that docs/trace.md specifies, as the run goes.
Figures run_to_summary(const LoadedScenario& loaded, StagedFile* trace, const Progress& progress);

}  // namespace clustersim
