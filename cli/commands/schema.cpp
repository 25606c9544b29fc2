#include "analysis/results/summary.h"
#include "cli/commands/command.h"
#include "cli/terminal/terminal.h"
#include "scenarios/keys/registries.h"
#include "scenarios/language/shape.h"

namespace clustersim {

Command schema_command(const Caller& caller) {
  struct Options {
    bool markdown = false;
    bool metrics = false;
    bool json = false;
  };
  const auto options = std::make_shared<Options>();
  return {"schema",
          "Print the JSON Schema of a scenario, for editors",
          {{"--markdown", "Print the reference page of every key instead", &options->markdown},
           {"--metrics", "Print the page of every figure of a summary instead", &options->metrics},
           json_flag(options->json)},
          [options, &caller] {
            if (options->markdown && options->json) throw InputError("give --markdown or --json, not both");
            if (options->metrics && (options->markdown || options->json)) throw InputError("give --metrics alone");
            const Registries registries = caller.registries ? *caller.registries : Registries{};
            if (options->metrics) return print(metrics_page(registries.job_kinds));
            const Shape shape = scenario_shape(registries);
            print(options->markdown ? reference_page(shape) : json_schema(shape));
          }};
}

}  // namespace clustersim
