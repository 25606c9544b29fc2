#include "analysis/verdict/errors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "workloads/job/slowdown.h"

namespace clustersim {
namespace {

// As between a job and a measurement.
double distance_from(const JobStanding& job, const JobStanding& other) {
  Features features;
  for (const auto& [name, value, weight] : job.features) {
    const double doublings = MeasuredFeature(name, value).doublings;
    features.all.push_back({name, value, std::isfinite(doublings) ? std::exp2(doublings) : 0, weight});
  }
  Measurement measured;
  for (const auto& [name, value, weight] : other.features) measured.add_feature(name, value);
  return neighbours_of(features, {&measured, 1}, "").front().distance;
}

// Cholesky's factor of the correlations: a row for each design, which mixes independent errors into its own. A design
// that is just like an earlier one gets no error of its own.
std::vector<std::vector<double>> error_mixtures(std::span<const JobStanding* const> jobs) {
  std::vector<std::vector<double>> rows(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    std::vector<double>& row = rows[i];
    const auto shared_with = [&](std::size_t j) {
      return std::inner_product(row.begin(), row.end(), rows[j].begin(), 0.0);
    };
    for (std::size_t j = 0; j < i; ++j)
      row.push_back(rows[j][j] > 0 ? (error_correlation(*jobs[i], *jobs[j]) - shared_with(j)) / rows[j][j] : 0);
    const double own = 1 - shared_with(i);
    row.push_back(own > 1e-6 ? std::sqrt(own) : 0);
  }
  return rows;
}

}  // namespace

// With this scale, the 80% interval of a difference holds for about that share of pairs of measurements.
double error_correlation(const JobStanding& a, const JobStanding& b) {
  return std::exp(-(distance_from(a, b) + distance_from(b, a)) / 2);
}

std::vector<std::vector<double>> draw_slowdowns(std::span<const JobStanding* const> on_designs, int draws) {
  const std::vector<std::vector<double>> mixtures = error_mixtures(on_designs);
  RandomStream random(0, on_designs.front()->name);
  std::vector<double> independent(on_designs.size());
  std::vector<std::vector<double>> slowdowns(draws);
  for (int draw = 0; draw < draws; ++draw) {
    // Every other draw mirrors the one before, which evens out their luck.
    for (double& error : independent) error = draw % 2 == 0 ? random.normal() : -error;
    for (std::size_t i = 0; i < on_designs.size(); ++i) {
      const double normal = std::inner_product(mixtures[i].begin(), mixtures[i].end(), independent.begin(), 0.0);
      const ErrorRange& range = on_designs[i]->error;
      slowdowns[draw].push_back(std::exp(normal / eighty_percent * (normal > 0 ? range.high : -range.low)));
    }
  }
  return slowdowns;
}

}  // namespace clustersim
