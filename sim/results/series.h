#pragma once

#include <vector>

#include "sim/time.h"

namespace clustersim {

// Totals in equal bins of time. Bins double in width whenever there would be more than `most_bins`, an even number.
class Series {
 public:
  explicit Series(Time width, std::int64_t most_bins = 1024) : width_(width), most_bins_(most_bins) {}

  // Spreads `amount` evenly from `start` to `end`.
  void add(double amount, Time start, Time end);
  // Series of the same first width that cover the same time have the same bins.
  void cover(Time end);

  Time width() const { return width_; }
  const std::vector<double>& bins() const { return bins_; }

 private:
  Time width_;
  std::int64_t most_bins_;
  Time covered_;
  std::vector<double> bins_;
};

}  // namespace clustersim
