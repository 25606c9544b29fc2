// Gauss-Newton with backtracking. The model has kinks, so slopes are wide secants. Broyden's update keeps them current,
// and they are measured again only when steps stop helping.

#include "analysis/calibrate/least_squares.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clustersim {
namespace {

std::vector<double> linear_errors(const Linearisation& linear, const Coordinates& point) {
  std::vector<double> errors = linear.errors;
  for (std::size_t j = 0; j < point.size(); ++j) {
    const std::vector<double>& slopes = linear.slopes[j];
    for (std::size_t i = 0; i < slopes.size(); ++i) errors[i] += slopes[i] * (point[j] - linear.point[j]);
  }
  return errors;
}

// A coordinate that has no effect the first time is not probed again.
void measure_slopes(const LogErrors& model, const FitObjective& objective, Linearisation& linear, double probe) {
  const bool first = linear.slopes.empty();
  linear.slopes.resize(linear.point.size());
  for (std::size_t j = 0; j < linear.point.size(); ++j) {
    std::vector<double>& slopes = linear.slopes[j];
    if (!first && slopes.empty()) continue;
    Coordinates beside = linear.point;
    const auto [low, high] = objective.bounds[j];
    const double step = beside[j] + probe < low || beside[j] + probe > high ? -probe : probe;
    beside[j] += step;
    slopes = model(beside);
    double effect = 0;
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      slopes[i] = (slopes[i] - linear.errors[i]) / step;
      effect += objective.weights[i] * std::abs(slopes[i]);
    }
    if (first && effect < 1e-3) slopes.clear();
  }
}

// What the slopes failed to predict of an error is shared among them by their size, so that zeros stay zeros.
void broyden_update(Linearisation& linear, const Coordinates& point, const std::vector<double>& errors) {
  const std::vector<double> expected = linear_errors(linear, point);
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const double missed = errors[i] - expected[i];
    if (std::isnan(missed)) continue;
    double total = 1e-3;  // keeps a jump in the model from being blamed on a coordinate that hardly moved
    for (std::size_t j = 0; j < point.size(); ++j) {
      if (!linear.slopes[j].empty()) total += std::abs(linear.slopes[j][i]) * std::pow(point[j] - linear.point[j], 2);
    }
    for (std::size_t j = 0; j < point.size(); ++j) {
      if (linear.slopes[j].empty()) continue;
      linear.slopes[j][i] += std::abs(linear.slopes[j][i]) * (point[j] - linear.point[j]) * missed / total;
    }
  }
}

}  // namespace

double FitObjective::loss(const Coordinates& point, const std::vector<double>& errors) const {
  double sum = 0;
  for (const double coordinate : point) sum += coordinate * coordinate / 2;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const double error = std::isnan(errors[i]) ? std::numbers::ln2 : errors[i];
    sum += weights[i] * (std::hypot(error / noise, 1) - 1);
  }
  return sum;
}

// Iteratively reweighted coordinate descent, which converges because the loss is convex where the errors are linear.
Coordinates linear_minimum(const FitObjective& objective, const Linearisation& linear) {
  Coordinates point = linear.point;
  std::vector<double> errors = linear.errors;
  double moved = 1;
  for (int sweep = 0; sweep < 2000 && moved > 1e-5; ++sweep) {
    moved = 0;
    for (std::size_t j = 0; j < point.size(); ++j) {
      const std::vector<double>& slopes = linear.slopes[j];
      double gradient = point[j];
      double curvature = 1;
      for (std::size_t i = 0; i < slopes.size(); ++i) {
        if (slopes[i] == 0 || std::isnan(errors[i])) continue;
        const double weight = objective.weights[i] / (objective.noise * std::hypot(errors[i], objective.noise));
        gradient += weight * slopes[i] * errors[i];
        curvature += weight * slopes[i] * slopes[i];
      }
      const auto [low, high] = objective.bounds[j];
      const double step = std::clamp(point[j] - gradient / curvature, low, high) - point[j];
      for (std::size_t i = 0; i < slopes.size(); ++i) errors[i] += slopes[i] * step;
      point[j] += step;
      moved += std::abs(step);
    }
  }
  return point;
}

bool descend(const LogErrors& model, const FitObjective& objective, Linearisation& linear, int steps) {
  constexpr double least_gain = 0.01;
  double step_length = 1;
  for (int step = 0; step < steps && step_length > 0.2; ++step) {
    Coordinates trial = linear_minimum(objective, linear);
    const double now = objective.loss(linear.point, linear.errors);
    if (now - objective.loss(trial, linear_errors(linear, trial)) < least_gain) return step_length == 1 && now < 1;
    for (std::size_t j = 0; j < trial.size(); ++j) trial[j] = std::lerp(linear.point[j], trial[j], step_length);
    const std::vector<double> errors = model(trial);
    broyden_update(linear, trial, errors);
    if (objective.loss(trial, errors) < now) {
      linear.point = trial;
      linear.errors = errors;
    } else {
      step_length /= 2;
    }
  }
  return false;
}

Coordinates most_likely(const LogErrors& model, const FitObjective& objective) {
  const Coordinates origin(objective.bounds.size());
  Linearisation linear{origin, model(origin)};
  for (const double probe : {0.5, 0.2, -0.1}) {
    measure_slopes(model, objective, linear, probe);
    if (descend(model, objective, linear, 8)) break;
  }
  return linear.point;
}

}  // namespace clustersim
