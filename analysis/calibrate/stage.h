#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/calibrate/constants.h"
#include "analysis/calibrate/experiment.h"

namespace clustersim {

struct ComparedPoint {
  const Experiment::Point* point;
  int setting;  // which its repeats share
  int fold;
  double builtin, before;
  double after = 0;
  std::optional<double> kept_out;  // by a fit that saw nothing of its fold
  std::optional<Features> features;

  double error(double predicted) const { return predicted / point->measured - 1; }
};

struct ComparedExperiment {
  const Experiment* experiment;
  std::vector<ComparedPoint> points;
  std::optional<double> odd_speed;  // against the built-in constants, when it is flagged
  bool used = true;
};

// The experiments of one kind of job, which are fitted together.
struct CalibrationStage {
  std::string kind;
  std::vector<ComparedExperiment> experiments;
  std::vector<FreeConstant> constants;
};

CalibrationStage stage_of_kind(const ScenarioSource& scenario, const std::vector<Experiment>& experiments,
                               const std::string& kind);

// The best values of the stage's constants, laid over an earlier calibration. Fills in the stage's predictions.
Coordinates fit_stage(const ScenarioSource& scenario, const TreePtr& earlier, CalibrationStage& stage,
                      const std::function<void(double)>& progress);

}  // namespace clustersim
