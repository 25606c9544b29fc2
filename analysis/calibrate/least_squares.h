#pragma once

// Bounded, robust least squares for a model that is dear to run. Both `clustersim calibrate` and the fit of the
// built-in constants use it. Coordinates are scaled so that the prior of each is a standard normal.

#include <functional>
#include <vector>

namespace clustersim {

struct Interval {
  double low = 0, high = 0;
};

using Coordinates = std::vector<double>;
// The log of predicted over measured, for each point; NaN where the model gives no prediction.
using LogErrors = std::function<std::vector<double>(const Coordinates&)>;

struct FitObjective {
  std::vector<double> weights;   // of each error
  std::vector<Interval> bounds;  // of each coordinate
  double noise = 0.03;           // how closely measurements repeat

  // The negative log of the posterior, with a pseudo-Huber loss: errors well above the noise count by their size rather
  // than their square, so that an outlier does not decide. A missing prediction counts as wrong by a factor of two.
  double loss(const Coordinates& point, const std::vector<double>& errors) const;
};

// The model's errors at a point, and their Jacobian.
struct Linearisation {
  Coordinates point;
  std::vector<double> errors;
  std::vector<std::vector<double>> slopes;  // by coordinate, then by error; empty for a coordinate without effect
};

// Where the loss would be least if the errors were linear. A coordinate that changes no weighted error is 0 there.
Coordinates linear_minimum(const FitObjective& objective, const Linearisation& linear);

// Tries at most `steps` steps, each one run of the model, and moves `linear` along those that lower the loss. Returns
// whether the fit is so good that fresh slopes are not worth their runs.
bool descend(const LogErrors& model, const FitObjective& objective, Linearisation& linear, int steps);

// Descends from the origin, and measures the slopes by finite differences.
Coordinates most_likely(const LogErrors& model, const FitObjective& objective);

}  // namespace clustersim
