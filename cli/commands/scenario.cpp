#include "cli/commands/scenario.h"

#include "cli/terminal/terminal.h"

namespace clustersim {

Overrides overrides_of(const ScenarioOptions& options) { return {options.sets, options.seed}; }

LoadedScenario load_scenario(const ScenarioOptions& options) {
  LoadedScenario loaded = load_scenario(options.path, overrides_of(options));
  print_warnings(loaded.warnings);
  return loaded;
}

}  // namespace clustersim
