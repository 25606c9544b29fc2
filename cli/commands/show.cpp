#include "analysis/files/hdf5/stored_file.h"
#include "cli/commands/command.h"
#include "cli/commands/sweep_output.h"
#include "cli/summary/summary.h"
#include "cli/terminal/terminal.h"

namespace clustersim {
namespace {

struct ShowOptions {
  std::string path;
  bool json = false;
  bool scenario = false;
};

void show_file(const ShowOptions& options) {
  if (options.json && options.scenario) throw InputError("Give --json or --scenario, not both.");
  const StoredFile file(options.path);
  if (options.scenario) {
    print_document(file.text("scenario"));
  } else if (file.is_sweep()) {
    print_sweep(read_sweep_result(file), options.json, {});
  } else {
    const StoredSummary summary = stored_summary(file);
    print_warnings(summary.warnings);
    print(options.json ? file.text("summary") : summary.text);
  }
}

}  // namespace

Command show_command() {
  const auto options = std::make_shared<ShowOptions>();
  return {"show",
          "Print the summary of a stored trace or sweep",
          {{"FILE", "A file that run or sweep wrote", &options->path, "", true},
           json_flag(options->json),
           {"--scenario", "Print the stored scenario instead", &options->scenario}},
          [options] { show_file(*options); }};
}

}  // namespace clustersim
