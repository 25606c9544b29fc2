#include "workloads/kinds/serving/decode_run.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clustersim {

IterationTime IterationRun::of_first(std::int64_t count) const {
  const auto n = static_cast<double>(count);
  const double steps = n * (n - 1) / 2;
  return {first.total * n + step.total * steps, first.computing * n + step.computing * steps};
}

std::int64_t IterationRun::iterations_in(Seconds time) const {
  if (time <= Seconds{}) return 0;
  if (time >= of_first(iterations).total) return iterations;
  // The root of of_first(n) = time, in the form that stays exact as the step goes to 0.
  const double slope = (first.total - step.total / 2).value;
  const double root = 2 * time.value / (slope + std::sqrt(slope * slope + 2 * step.total.value * time.value));
  return std::min(iterations, static_cast<std::int64_t>(std::ceil(root)));
}

IterationRun DecodeTimes::run(const BatchShape& shape, double growth, std::int64_t most) {
  const double mean = shape.context / shape.decodes;
  const std::uint64_t power = std::bit_floor(static_cast<std::uint64_t>(std::max(1.0, mean)));
  const auto low = static_cast<double>(power);
  const auto hash = static_cast<std::size_t>(shape.decodes) * 4 + std::countr_zero(power);
  Line& line = lines_[hash % lines_.size()];
  if (line.decodes != shape.decodes || line.low != low) {
    const auto time_at = [&](double context) {
      return workers_.time_alone({.decodes = shape.decodes, .context = context * shape.decodes});
    };
    line = {shape.decodes, low, time_at(low), time_at(2 * low)};
  }
  const IterationTime rise{line.at_high.total - line.at_low.total, line.at_high.computing - line.at_low.computing};
  const double along = mean / low - 1;
  const double stride = growth / shape.decodes / low;
  return {.first = {line.at_low.total + rise.total * along, line.at_low.computing + rise.computing * along},
          .step = {rise.total * stride, rise.computing * stride},
          .iterations = std::clamp<std::int64_t>(static_cast<std::int64_t>((1 - along) / stride) + 1, 1, most)};
}

}  // namespace clustersim
