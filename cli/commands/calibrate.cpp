#include "analysis/calibrate/calibrate.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/output_file.h"
#include "cli/commands/scenario.h"
#include "cli/terminal/progress_bar.h"
#include "cli/terminal/terminal.h"
#include "cli/terminal/text.h"
#include "sim/results/wording.h"

namespace clustersim {
namespace {

struct CalibrateOptions : ScenarioOptions {
  std::vector<std::string> measurements;
  std::string output;
  std::string op;
  LogOptions logs;
};

LogOptions log_options_of(const CalibrateOptions& options) {
  LogOptions logs = options.logs;
  if (logs.hints.ranks && *logs.hints.ranks < 2) throw InputError("--gpus must be at least 2.");
  if (logs.gpus_per_node && *logs.gpus_per_node < 1) throw InputError("--gpus-per-node must be at least 1.");
  std::vector<std::string> names;
  for (const auto& [name, op] : collective_ops()) {
    if (name == options.op) logs.hints.op = op;
    names.push_back(name);
  }
  if (options.op.empty() || logs.hints.op) return logs;
  throw InputError(fmt::format("--op: there is no operation '{}'.{}", options.op, suggest(options.op, names)));
}

TextRow compared_row(const Figures& point) {
  const auto size = static_cast<std::int64_t>(number_or_zero(point, "size_bytes"));
  TextRow row{known(point, "size_bytes") ? whole(size) + " B" : shown(point, "figure"), shown(point, "measured")};
  for (const char* key : {"before", "after", "kept_out"}) {
    const double error = number_or_zero(point, key) / number_at(point, "measured") - 1;
    row.push_back(shown(point, key));
    row.push_back(known(point, key) ? fmt::format("{:+.1f}%", 100 * error) : "");
  }
  return row;
}

std::string calibration_text(const Figures& result, const std::string& output) {
  std::string text;
  for (const Figures& measurement : list_at(result, "measurements")) {
    std::vector<TextRow> rows{{"", "measured", "before", "", "after", "", "kept out", ""}};
    std::ranges::transform(list_at(measurement, "points"), std::back_inserter(rows), compared_row);
    std::string flag = is_true(measurement, "flagged") ? ": FLAGGED" : "";
    if (!is_true(measurement, "used")) flag += ", and left out of the fit";
    text += fmt::format("{}{}\n{}\n", printable(filled(measurement, "{title} ({place})")), flag,
                        text_table(rows, "rrrrrrrr", 2));
  }

  std::vector<TextRow> constants{{"Constant", "before", "after", ""}};
  for (const Figures& constant : list_at(result, "constants")) {
    constants.push_back({shown(constant, "path"), shown(constant, "before"), shown(constant, "after"),
                         is_true(constant, "at_bound") ? "at its bound" : ""});
  }
  text += constants.size() > 1 ? text_table(constants, "lrr") : "No constant moved.\n";

  std::vector<TextRow> errors{{"Mean error", "points", "before", "after", "kept out"}};
  for (const auto& [kind, value, metric] : figures_under(result, "errors")) {
    const auto& error = std::get<Figures>(value);
    errors.push_back(
        {kind, shown(error, "points"), shown(error, "before"), shown(error, "after"), shown(error, "kept_out")});
  }
  text += "\n" + text_table(errors, "lrrrr");
  text += "'after' is fitted to these points. 'kept out' predicts each from a fit that did not see it.\n\n";
  if (output.empty()) return text + "Nothing was written. Add -o FILE.yaml to keep the constants.\n";
  return text +
         fmt::format("Wrote {}. To use it, name it as the scenario's simulation.calibration.\n", printable(output));
}

void run_calibrate(const CalibrateOptions& options) {
  std::vector<std::string> inputs = options.measurements;
  inputs.push_back(options.path);
  if (std::ranges::count(inputs, "-") > 1) throw InputError("Only one file can be standard input.");
  const LogOptions logs = log_options_of(options);
  const ScenarioSource scenario = source_at(options.path, *options.caller);
  std::optional<OutputFile> output;

  std::vector<std::string> warnings;
  CalibrationResult result;
  try {
    std::vector<Experiment> experiments;
    for (const std::string& path : options.measurements) {
      std::ranges::move(read_experiments(path, scenario, overrides_of(options), logs, warnings),
                        std::back_inserter(experiments));
    }
    if (experiments.empty()) throw InputError("No measurement is left to fit.");
    std::ranges::copy(load_experiment(scenario, experiments.front()).inputs, std::back_inserter(inputs));
    if (!options.output.empty()) output.emplace(options.output, inputs, "calibrate");
    ProgressBar bar;
    result = calibrate(scenario, experiments, warnings, [&](double done) { bar.show(done, "fitting"); });
  } catch (const InputError&) {
    print_warnings(warnings);  // they may be its cause
    throw;
  }
  print_warnings(warnings);

  if (output) {
    output->staged().append(sealed(result.file, "calibrate"));
    output->staged().commit();
  }
  if (options.json) {
    result.figures.push_back({"warnings", warnings});
    print_json(result.figures);
  } else {
    print(calibration_text(result.figures, options.output));
  }
}

}  // namespace

Command calibrate_command(const Caller& caller) {
  const auto options = options_for<CalibrateOptions>(caller);
  const std::vector<Argument> own{
      {"MEASUREMENTS", "nccl-tests logs, vllm bench serve's JSON, and CSV tables of step_time_s and the like",
       &options->measurements, "", true},
      {"-o,--output", "Write the calibration, for simulation.calibration", &options->output, "FILE.yaml"},
      {"--op", "The operation of tables that do not name theirs", &options->op, "OP"},
      {"--gpus", "The ranks of tables that do not list theirs", &options->logs.hints.ranks, "N"},
      {"--gpus-per-node", "The ranks on each host, where logs do not tell hosts apart", &options->logs.gpus_per_node,
       "N"},
      {"--algorithm", "The algorithm that NCCL_ALGO forced in the logs", &options->logs.algorithm, "NAME"},
      {"--group", "The node group that the logs ran on", &options->logs.group, "NAME"},
  };
  return {"calibrate", "Fit constants to nccl-tests logs, step times or serving rates of your cluster",
          scenario_arguments(*options, own), [options] { run_calibrate(*options); }};
}

}  // namespace clustersim
