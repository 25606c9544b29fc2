#pragma once

#include <memory>
#include <span>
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

// A feature of a job that was measured. A word that is a number is also an amount.
struct MeasuredFeature {
  MeasuredFeature(std::string_view name, std::string_view word);

  std::string_view name, word;
  double doublings;  // the amount's logarithm to base 2, or NaN
};

// A real job, against a prediction whose constants were fitted without it.
struct Measurement {
  std::string_view source, figure;
  double slowdown = 1;  // the real time over the predicted one
  double shift = 1;     // the predicted time over that of the built-in constants
  std::vector<std::shared_ptr<const MeasuredFeature>> features;

  void add_feature(std::string_view name, std::string_view word) {
    features.push_back(std::make_shared<const MeasuredFeature>(name, word));
  }
};

// The published ones, for the `evidence` that a kind of job names.
std::span<const Measurement> published_measurements(std::string_view evidence);

}  // namespace clustersim
