#include "sim/results/series.h"

#include <algorithm>

namespace clustersim {

void Series::add(double amount, Time start, Time end) {
  if (end <= start) start = Time::from_ns(std::max<std::int64_t>(end.ns(), 1) - 1), end = start + Time::from_ns(1);
  cover(end);
  const double per_ns = amount / static_cast<double>((end - start).ns());
  for (std::int64_t from = start.ns(), bin = from / width_.ns(); from < end.ns(); ++bin) {
    const std::int64_t inside = std::min(end.ns() - from, width_.ns() - (from - bin * width_.ns()));
    bins_[bin] += per_ns * static_cast<double>(inside);
    from += inside;
  }
}

void Series::cover(Time end) {
  const auto needed = [&] { return (end.ns() - 1) / width_.ns() + 1; };
  while (needed() > most_bins) {
    bins_.resize(most_bins);
    for (std::int64_t bin = 0; bin < most_bins / 2; ++bin) bins_[bin] = bins_[2 * bin] + bins_[2 * bin + 1];
    bins_.resize(most_bins / 2);
    width_ = width_ * 2;
  }
  if (needed() > std::ssize(bins_)) bins_.resize(needed());
}

}  // namespace clustersim
