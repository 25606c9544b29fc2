#include "sim/results/series.h"

#include <algorithm>

namespace clustersim {

void Series::add(double amount, Time start, Time end) {
  if (end <= start) start = Time::from_ns(std::max<std::int64_t>(end.ns(), 1) - 1), end = start + Time::from_ns(1);
  if (end > covered_) cover(end);
  const std::int64_t width = width_.ns();
  std::int64_t left = (end - start).ns();
  const double per_ns = amount / static_cast<double>(left);
  const double per_bin = per_ns * static_cast<double>(width);
  const std::int64_t in_first = std::min(left, width - start.ns() % width);
  auto bin = bins_.begin() + start.ns() / width;
  *bin += per_ns * static_cast<double>(in_first);
  for (left -= in_first; left >= width; left -= width) *++bin += per_bin;
  if (left > 0) *++bin += per_ns * static_cast<double>(left);
}

void Series::cover(Time end) {
  covered_ = std::max(covered_, end);
  const auto needed = [&] { return (end.ns() - 1) / width_.ns() + 1; };
  while (needed() > most_bins_) {
    bins_.resize(most_bins_);
    for (std::int64_t bin = 0; bin < most_bins_ / 2; ++bin) bins_[bin] = bins_[2 * bin] + bins_[2 * bin + 1];
    bins_.resize(most_bins_ / 2);
    width_ = width_ * 2;
  }
  if (needed() > std::ssize(bins_)) bins_.resize(needed());
}

}  // namespace clustersim
