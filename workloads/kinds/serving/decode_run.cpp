#include "workloads/kinds/serving/decode_run.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clustersim {

std::int64_t IterationRun::iterations_in(Seconds time) const {
  if (time <= Seconds{}) return 0;
  if (time >= of_first(iterations).total) return iterations;
  // The root of of_first(n) = time, in the form that stays exact as the step goes to 0.
  const double slope = (first.total - step.total / 2).value;
  const double root = 2 * time.value / (slope + std::sqrt(slope * slope + 2 * step.total.value * time.value));
  return std::min(iterations, static_cast<std::int64_t>(std::ceil(root)));
}

IterationRun DecodeTimes::run(const Workers& workers, const BatchShape& shape, double growth, std::int64_t most) {
  const double mean = shape.context / shape.decodes;
  const std::uint64_t power = std::bit_floor(static_cast<std::uint64_t>(std::max(1.0, mean)));
  const auto low = static_cast<double>(power);
  const std::size_t exponent = std::countr_zero(power);
  const auto sequences = static_cast<std::size_t>(shape.decodes);
  if (exponent >= lines_.size()) lines_.resize(exponent + 1);
  if (sequences >= lines_[exponent].size()) lines_[exponent].resize(sequences + 1);
  Line& line = lines_[exponent][sequences];
  if (line.at_low.total == Seconds{}) {
    const auto time_at = [&](double context) {
      return workers.time_alone({.decodes = shape.decodes, .context = context * shape.decodes});
    };
    line = {time_at(low), time_at(2 * low)};
  }
  const IterationTime rise{line.at_high.total - line.at_low.total, line.at_high.computing - line.at_low.computing};
  const double along = mean / low - 1;
  const double stride = growth / shape.decodes / low;
  return {.first = {line.at_low.total + rise.total * along, line.at_low.computing + rise.computing * along},
          .step = {rise.total * stride, rise.computing * stride},
          .iterations = std::clamp<std::int64_t>(static_cast<std::int64_t>((1 - along) / stride) + 1, 1, most)};
}

}  // namespace clustersim
