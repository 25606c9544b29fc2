#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace clustersim {

// The 95% confidence interval, by Student's t, is mean +- half_width. What too few samples cannot give is NaN.
struct MeanEstimate {
  std::int64_t count = 0;
  double mean = std::numeric_limits<double>::quiet_NaN();
  double half_width = std::numeric_limits<double>::quiet_NaN();
};

// Of the samples that are not NaN. Equal samples have a width of exactly 0.
MeanEstimate estimate_mean(std::span<const double> samples);

}  // namespace clustersim
