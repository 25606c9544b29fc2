#include "analysis/files/hdf5/traced_run.h"

#include <array>

#include "analysis/files/hdf5/file_writer.h"
#include "analysis/results/json.h"
#include "analysis/results/summary.h"

namespace clustersim {

Figures run_to_summary(const LoadedScenario& loaded, StagedFile* trace, const Progress& progress) {
  const Scenario& scenario = loaded.scenario;
  if (Recorder none; trace == nullptr) return summary_of(scenario, simulate(scenario, none, progress));
  FileWriter writer(*trace, trace_format);
  writer.write_attribute("seed", static_cast<std::int64_t>(scenario.seed));
  constexpr std::array levels{"summary", "standard", "full"};
  writer.write_attribute("level", levels[static_cast<std::size_t>(scenario.simulation.trace.level)]);
  writer.write_text("scenario", loaded.resolved);
  Figures summary = summary_of(scenario, simulate(scenario, writer, progress));
  writer.write_text("summary", json_text(summary));
  writer.commit();
  return summary;
}

}  // namespace clustersim
