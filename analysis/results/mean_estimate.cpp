#include "analysis/results/mean_estimate.h"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>

namespace clustersim {

MeanEstimate estimate_mean(std::span<const double> samples) {
  std::int64_t count = 0;
  double mean = 0;
  double squares = 0;
  for (const double sample : samples) {  // Welford's method
    if (std::isnan(sample)) continue;
    const double deviation = sample - mean;
    mean += deviation / static_cast<double>(++count);
    squares += deviation * (sample - mean);
  }
  if (count < 2) return count == 0 ? MeanEstimate{} : MeanEstimate{count, mean};
  const auto n = static_cast<double>(count);
  thread_local std::map<std::int64_t, double> quantiles;  // each takes longer than all the rest
  double& t = quantiles[count];
  if (t == 0) t = quantile(boost::math::students_t(n - 1), 0.975);
  return {count, mean, t * std::sqrt(squares / (n - 1) / n)};
}

}  // namespace clustersim
