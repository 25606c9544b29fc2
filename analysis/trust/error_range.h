#pragma once

#include "analysis/trust/likeness.h"

namespace clustersim {

// Where 80% of real times lie, as logarithms of real over predicted. It always holds the prediction.
struct ErrorRange {
  // Adds an independent error that goes this far either way.
  void widen(double by);

  double low = 0, high = 0;
};

// The middle 80% of their errors, with each source counting by its nearest measurement.
ErrorRange spread_of(std::span<const Neighbour> neighbours);

// From published measurements, of which there is at least one.
ErrorRange published_range(std::span<const Neighbour> neighbours);

// How far the user's own measurements speak for the job, from 0 to 1.
double share_of_own(const Features& job, std::span<const Neighbour> own);
// From the user's own, of which there are at least two.
ErrorRange own_range(std::span<const Neighbour> own);

}  // namespace clustersim
