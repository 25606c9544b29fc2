#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/calibrate/experiment.h"
#include "sim/results/figures.h"

namespace clustersim {

struct CalibrationResult {
  std::string file;  // the text of the calibration file
  Figures figures;   // "measurements", "constants" and "errors", as docs/commands.md lists them
};

// Fits the links' constants to the collectives, and then the software's to the jobs. A calibration file that the
// scenario names is the starting point, and is kept in the new one. There is at least one experiment. `progress` gets
// the share done. Throws InputError.
CalibrationResult calibrate(const ScenarioSource& scenario, const std::vector<Experiment>& experiments,
                            std::vector<std::string>& warnings, const std::function<void(double)>& progress);

}  // namespace clustersim
