#pragma once

#include "analysis/studies/designs.h"
#include "analysis/studies/study.h"
#include "analysis/verdict/contender.h"

namespace clustersim {

struct Choosing {
  DesignSpace space;
  DesignLimits limits;
  bool ecc = false;         // only GPUs whose memory has it
  std::string job;          // whose speed counts; with no name, all jobs'
  bool exhaustive = false;  // simulate even the designs that a bound rules out
  bool smallest = false;    // of each server or GPU, only the smallest design that keeps to the limits
};

struct Choice {
  Figures study;
  std::vector<std::string> scenarios;  // the YAML of each of the study's `designs`
  std::vector<std::string> inputs;
};

// The workload on a stand-in cluster, unsized: to learn its currency, and to find its mistakes.
LoadedScenario load_workload(const ScenarioSource& workload, const Overrides& overrides);

// The verdict, the designs that no other beats on both total cost and speed, cheapest first, and what became of the
// rest. Its InputErrors are ready to print.
Choice choose(const ScenarioSource& workload, Overrides overrides, Choosing choosing, const StudyProgress& progress);

}  // namespace clustersim
