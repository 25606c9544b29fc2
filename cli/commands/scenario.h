#pragma once

#include "cli/commands/command.h"
#include "scenarios/load.h"

namespace clustersim {

Overrides overrides_of(const ScenarioOptions& options);

// Loads the scenario with its --set and --seed, and prints the warnings about its text.
LoadedScenario load_scenario(const ScenarioOptions& options);

// Returns `work()`. An InputError from it gets the file, line and column of its path in the scenario.
auto locating_errors(const LoadedScenario& loaded, const auto& work) {
  try {
    return work();
  } catch (const LocatedError&) {
    throw;
  } catch (const InputError& error) {
    throw loaded.locate(error);
  }
}

}  // namespace clustersim
