#include "cli/commands/command.h"
#include "cli/commands/scenario.h"
#include "cli/terminal/terminal.h"

namespace clustersim {

Command check_command(const Caller& caller) {
  const auto options = options_for<ScenarioOptions>(caller);
  return {"check", "Validate a scenario, and print it with every default filled in", scenario_arguments(*options),
          [options] {
            const LoadedScenario loaded = load_scenario(*options);
            print_warnings(run_at(*loaded.written, [&] { return check(loaded.scenario); }));
            print(options->json ? to_json(*parse_yaml({.text = loaded.resolved})) : loaded.resolved);
          }};
}

}  // namespace clustersim
