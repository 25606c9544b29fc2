#include "analysis/trust/error_range.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>

namespace clustersim {
namespace {

constexpr double repeat_noise = 0.03;  // by which two runs of one real job differ

ErrorRange around_prediction(double low, double high) {
  return {std::min(low, -repeat_noise), std::max(high, repeat_noise)};
}

}  // namespace

void ErrorRange::widen(double by) {
  low = -std::hypot(low, by);
  high = std::hypot(high, by);
}

ErrorRange spread_of(std::span<const Neighbour> neighbours) {
  struct Source {
    double most = 0, sum = 0;
  };
  const auto weight_of = [&](const Neighbour& one) { return weight_at(one.distance - neighbours.front().distance); };
  std::map<std::string_view, Source> sources;
  for (const Neighbour& one : neighbours) {
    Source& source = sources[one.measurement->source];
    source = {std::max(source.most, weight_of(one)), source.sum + weight_of(one)};
  }

  // The errors of one source go together, so its rows share one weight.
  std::vector<std::pair<double, double>> weighted_errors;
  double total = 0;
  for (const Neighbour& one : neighbours) {
    const Source& source = sources[one.measurement->source];
    total += weighted_errors.emplace_back(one.error(), weight_of(one) / source.sum * source.most).second;
  }
  std::ranges::sort(weighted_errors);
  const auto quantile = [&](double share) {
    double below = 0;
    return std::ranges::find_if(weighted_errors,
                                [&](const auto& one) { return (below += one.second) >= share * total; })
        ->first;
  };
  return {quantile(0.1), quantile(0.9)};
}

ErrorRange published_range(std::span<const Neighbour> neighbours) {
  // Measurements say less the further off they are. The slope was chosen for the coverage with each source left out.
  const double wider = std::min(1 + neighbours.front().distance / 4, 2.0);
  const auto [low, high] = spread_of(neighbours);
  return around_prediction(low * wider, high * wider);
}

double share_of_own(const Features& job, std::span<const Neighbour> own) {
  constexpr double near = 0.3, far = 0.8;
  const std::uint64_t needed = words_from(job, Feature::Role::major) | gpu_features(job);
  const auto nearest = std::ranges::find_if(own, [&](const Neighbour& one) { return one.shares(needed); });
  return own.size() < 2 || nearest == own.end() ? 0 : std::clamp((far - nearest->distance) / (far - near), 0.0, 1.0);
}

// Too few for percentiles, so they are taken to be normal about the prediction.
ErrorRange own_range(std::span<const Neighbour> own) {
  double weights = 0, squared_weights = 0, squared_errors = 0;
  for (const Neighbour& one : own) {
    const double weight = weight_at(one.distance - own.front().distance);
    weights += weight;
    squared_weights += weight * weight;
    squared_errors += weight * one.error() * one.error();
  }
  const boost::math::students_t law(weights * weights / squared_weights);
  const double half_width = boost::math::quantile(law, 0.9) * std::sqrt(squared_errors / weights);
  return around_prediction(-half_width, half_width);
}

}  // namespace clustersim
