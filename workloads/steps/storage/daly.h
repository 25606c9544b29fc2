#pragma once

#include <cmath>

#include "sim/units.h"

namespace clustersim {

// The work between checkpoints that wastes least time, when each holds the job up for `cost`. Daly, "A higher order
// estimate of the optimum checkpoint interval for restart dumps", 2006.
inline Seconds best_checkpoint_interval(Seconds cost, Seconds mtbf) {
  const double x = cost / (2 * mtbf);
  if (x >= 1) return mtbf;
  return Seconds{std::sqrt(2 * cost.value * mtbf.value)} * (1 + std::sqrt(x) / 3 + x / 9) - cost;
}

}  // namespace clustersim
