#pragma once

#include "cli/commands/command.h"
#include "cli/terminal/terminal.h"
#include "scenarios/language/layers.h"
#include "scenarios/load.h"

namespace clustersim {

inline Overrides overrides_of(const ScenarioOptions& options) { return {options.sets, options.seed}; }

// Loads the scenario with its --set and --seed beside `overrides`, and prints the warnings about its text.
inline LoadedScenario load_scenario(const ScenarioOptions& options, Overrides overrides = {}) {
  overrides.sets = options.sets;
  overrides.seed = options.seed;
  LoadedScenario loaded = load_scenario(options.path, overrides);
  print_warnings(loaded.warnings);
  return loaded;
}

}  // namespace clustersim
