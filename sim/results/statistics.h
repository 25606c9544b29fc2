#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace clustersim {

struct Statistic {
  double mean, p50, p90, p99, max;
};

template <class Quantity>
std::optional<Quantity> part_of(const std::optional<Statistic>& statistic, double Statistic::* part) {
  return statistic ? std::optional(Quantity{*statistic.*part}) : std::nullopt;
}

// Counts of non-negative values, in buckets that are at most 0.05% wide. A percentile is the mean of the bucket that
// holds its nearest rank. The mean and the maximum are exact.
class Histogram {
 public:
  void add(double value, std::int64_t times = 1);
  // Each of `count` values that are `step` apart, at a cost that grows only with the buckets that they span.
  void add_evenly(double first, double step, std::int64_t count, std::int64_t times);
  std::optional<Statistic> statistic() const;  // none without values

 private:
  struct Bucket {
    std::int64_t count = 0;
    double sum = 0;
  };

  Bucket& bucket_of(double value);

  std::vector<std::vector<Bucket>> octaves_;  // each is empty until it has a value
  double max_ = 0;
};

// Non-negative samples in bounded memory. Percentiles are nearest-rank: exact for the first 100,000 samples, and
// within 0.05% beyond. The mean and the maximum are always exact.
class Samples {
 public:
  void add(double sample);
  std::int64_t count() const { return count_; }
  std::optional<Statistic> statistic() const;  // none without samples

 private:
  std::vector<double> exact_;
  Histogram binned_;  // in place of `exact_`, once they are too many
  std::int64_t count_ = 0;
};

}  // namespace clustersim
