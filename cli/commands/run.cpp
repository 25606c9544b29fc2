#include <memory>

#include "analysis/files/hdf5/trace_writer.h"
#include "analysis/results/summary.h"
#include "cli/commands/output_file.h"
#include "cli/commands/scenario.h"
#include "cli/summary/summary.h"
#include "cli/terminal/progress_bar.h"
#include "cli/terminal/terminal.h"

namespace clustersim {
namespace {

struct RunOptions {
  ScenarioOptions scenario;
  std::string trace;
};

Figures simulate_to_summary(const LoadedScenario& loaded, Recorder& recorder) {
  const Result result = locating_errors(loaded, [&] {
    ProgressBar bar;
    return simulate(loaded.scenario, recorder,
                    [&](Time now, double done) { bar.show(done, human(now.seconds()) + " simulated"); });
  });
  print_warnings(result.warnings);
  return summary_of(loaded.scenario, result);
}

Figures simulate_with_trace(const LoadedScenario& loaded, const std::string& path) {
  if (path.empty() || path == "/dev/null") {
    Recorder none;
    return simulate_to_summary(loaded, none);
  }
  OutputFile file(path, loaded.inputs);
  TraceWriter trace(file.staged(), loaded.resolved, loaded.scenario.seed);
  Figures summary = simulate_to_summary(loaded, trace);
  trace.finish(summary);
  return summary;
}

void run_scenario(const RunOptions& options) {
  const Figures summary = simulate_with_trace(load_scenario(options.scenario), options.trace);
  if (options.scenario.json) {
    print_json(summary);
  } else {
    print(summary_text(summary));
  }
}

}  // namespace

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  return {"run", "Simulate a scenario and print a summary",
          scenario_arguments(options->scenario, {{"-o,--output", "Write an HDF5 trace", &options->trace, "TRACE.h5"}}),
          [options] { run_scenario(*options); }};
}

}  // namespace clustersim
