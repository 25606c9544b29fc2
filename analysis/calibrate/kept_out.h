#pragma once

#include "analysis/calibrate/stage.h"

namespace clustersim {

// The `kept_out` list of a calibration file, from which the intervals of jobs like the measured ones come.
class KeptOut {
 public:
  explicit KeptOut(const TreePtr& calibration);
  static TreePtr constants_of(const TreePtr& calibration);

  // In place of earlier points of its kind, whose errors were those of other constants.
  void renew(const CalibrationStage& stage);
  TreePtr beside(const TreePtr& constants) const;

 private:
  std::vector<Tree::Entry> points_;
};

}  // namespace clustersim
