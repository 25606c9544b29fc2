#pragma once

#include <vector>

#include "analysis/studies/study.h"
#include "analysis/verdict/contender.h"
#include "scenarios/load.h"

namespace clustersim {

struct ComparedDesign {
  std::string file;
  LoadedScenario loaded;
};

// Loads each file without sizing, and with the first one's seed. The workload's top-level keys, other than `name` and
// `cluster`, fill in those that a design lacks. Without a workload file, the first design does that for those that have
// no jobs.
std::vector<ComparedDesign> load_designs(const std::vector<std::string>& files, const std::string& workload,
                                         Overrides overrides,
                                         const std::function<ScenarioSource(const std::string& file)>& read);

// The verdict, and each design's summary with its differences from the first that runs. Performance for its cost and
// power is that of `job`, or else of the first.
Figures compare(const std::vector<ComparedDesign>& designs, const std::string& job, int replications,
                const StudyProgress& progress, const DesignLimits& limits = {});

}  // namespace clustersim
