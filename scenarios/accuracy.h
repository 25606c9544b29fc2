#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clustersim {

// The built-in calibration's mean error on published measurements, as shares. docs/accuracy.md gives the method.
struct MeasuredError {
  std::string name;     // "step_time"; "speed" or "ttft"; "large" or "small"
  std::string meaning;  // "the time to first token"
  double fitted = 0;
  double left_out = 0;  // on a source that the fit did not see: the one to quote, though it too is optimistic
  int rows = 0;
  int sources = 0;
};

// For the `evidence` that a kind of job names, the main figure first. Empty when it names none.
std::vector<MeasuredError> measured_errors(std::string_view evidence);

}  // namespace clustersim
