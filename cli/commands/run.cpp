#include "analysis/files/hdf5/traced_run.h"
#include "analysis/results/json.h"
#include "cli/commands/output_file.h"
#include "cli/commands/scenario.h"
#include "cli/summary/summary.h"
#include "cli/terminal/progress_bar.h"

namespace clustersim {
namespace {

struct RunOptions : ScenarioOptions {
  std::string trace;
};

void run_scenario(const RunOptions& options) {
  const LoadedScenario loaded = load_scenario(options);
  std::optional<OutputFile> file;
  if (!options.trace.empty() && options.trace != "/dev/null") file.emplace(options.trace, loaded.inputs);
  const Figures summary = run_at(*loaded.written, [&] {
    ProgressBar bar(options.caller->sees_progress);
    return run_to_summary(loaded, file ? &file->staged() : nullptr,
                          [&](Time now, double done) { bar.show(done, human(now.seconds()) + " simulated"); });
  });
  options.caller->warn(texts_at(summary, "warnings"));
  options.caller->print(options.json ? json_text(summary) : summary_text(summary));
}

}  // namespace

Command run_command(const Caller& caller) {
  const auto options = options_for<RunOptions>(caller);
  return {"run", "Simulate a scenario and print a summary",
          scenario_arguments(*options, {{"-o,--output", "Write an HDF5 trace", &options->trace, "TRACE.h5"}}),
          [options] { run_scenario(*options); }};
}

}  // namespace clustersim
