#pragma once

#include <string>
#include <vector>

#include "analysis/calibrate/experiment.h"
#include "analysis/calibrate/least_squares.h"
#include "scenarios/text/tree.h"

namespace clustersim {

// A constant of a catalog entry that measurements may move. Its coordinate counts how many times its usual spread it
// has moved, on a log scale, in the direction that makes things slower.
struct FreeConstant {
  KeyPath path;      // in a calibration file: kind, entry, key
  std::string unit;  // of the numbers below
  double start = 0;
  double low = 0, high = 0;
  double spread = 0;   // negative where more is faster
  bool unset = false;  // a cap that applies only once it moves

  Interval bounds() const;
  bool moves(double coordinate) const;  // enough to be written
  double value(double coordinate) const;
  std::string text(double value) const;
};

// The kinds of job that have free constants, in the order in which they are fitted.
std::vector<std::string> calibrated_kinds();

// Adds the constants of the servers and the software that the experiment runs on, unless they are in the list already.
void add_free_constants(std::vector<FreeConstant>& constants, const Experiment& experiment,
                        const LoadedScenario& loaded);

// The calibration with those constants that move.
TreePtr with_constants(TreePtr calibration, const std::vector<FreeConstant>& constants, const Coordinates& point);

}  // namespace clustersim
