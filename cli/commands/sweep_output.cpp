#include "cli/commands/sweep_output.h"

#include <fmt/core.h>

#include <filesystem>

#include "analysis/files/export/csv.h"
#include "analysis/results/json.h"
#include "cli/commands/output_file.h"
#include "cli/summary/sweep.h"

namespace clustersim {

std::vector<Argument> SweepOutput::arguments() {
  return {{"-o,--output", "Write the sweep as HDF5", &file, "FILE.h5"},
          {"--csv", "Write the table of points as CSV", &csv, "FILE.csv"}};
}

void SweepOutput::check(const std::vector<std::string>& inputs) const {
  if (file.ends_with(".csv")) throw InputError(fmt::format("--output writes HDF5. For CSV, use --csv {}.", file));
  for (const std::string& path : {file, csv}) {
    if (!path.empty()) OutputFile{path, inputs};
  }
  const auto resolved = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (!file.empty() && !csv.empty() && resolved(file) == resolved(csv)) {
    throw InputError("--output and --csv name the same file.");
  }
}

void SweepOutput::write(const SweepResult& result) const {
  if (!file.empty()) write_sweep(result, OutputFile(file, {}).staged());
  if (!csv.empty()) write_output(csv, {}, csv_heading(result.points) + csv_rows(result.points));
}

void print_sweep(const SweepResult& result, bool json, const Caller& caller) {
  caller.warn(sweep_warnings(result));
  caller.print(json ? json_text(sweep_summary(result)) : sweep_text(result));
}

}  // namespace clustersim
