#include "sim/results/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

namespace clustersim {
namespace {

constexpr std::size_t most_exact_samples = 100'000;
constexpr double buckets_per_e = 1000;

int bucket_of(double sample) {
  return sample > 0 ? static_cast<int>(std::lround(std::log(sample) * buckets_per_e)) : std::numeric_limits<int>::min();
}

// Many at a time, so that the map is visited once for each bucket and not for each sample.
void count_in_buckets(const std::vector<double>& samples, std::map<int, std::int64_t>& buckets) {
  std::unordered_map<int, std::int64_t> counts;
  for (const double sample : samples) ++counts[bucket_of(sample)];
  for (const auto& [bucket, count] : counts) buckets[bucket] += count;
}

}  // namespace

void Samples::add(double sample) {
  ++count_;
  sum_ += sample;
  max_ = std::max(max_, sample);
  exact_.push_back(sample);
  if (exact_.size() <= most_exact_samples) return;
  count_in_buckets(exact_, buckets_);
  exact_.clear();
}

std::optional<Statistic> Samples::statistic() const {
  if (count_ == 0) return std::nullopt;
  std::map<int, std::int64_t> buckets = buckets_;
  std::vector<double> sorted;
  if (buckets.empty()) {
    sorted = exact_;
    std::ranges::sort(sorted);
  } else {
    count_in_buckets(exact_, buckets);
  }
  const auto percentile = [&](std::int64_t percent) {
    std::int64_t rank = (count_ * percent + 99) / 100;
    for (const auto& [bucket, count] : buckets) {
      rank -= count;
      if (rank <= 0) return std::min(max_, std::exp(bucket / buckets_per_e));
    }
    return sorted[rank - 1];
  };
  return Statistic{sum_ / static_cast<double>(count_), percentile(50), percentile(90), percentile(99), max_};
}

}  // namespace clustersim
