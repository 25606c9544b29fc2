#pragma once

#include <cstdint>
#include <optional>
#include <utility>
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
  void add(double value, std::int64_t times = 1) { add_weighted(value, static_cast<double>(times)); }
  void add_weighted(double value, double weight);
  // Each of `count` values that are `step` apart, at a cost that grows only with the buckets that they span.
  void add_evenly(double first, double step, std::int64_t count, std::int64_t times);
  // All the values of another, each of which counts `weight` times.
  void add(const Histogram& other, double weight);
  std::optional<Statistic> statistic() const;  // none without values

 private:
  struct Bucket {
    double count = 0, sum = 0;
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
  // All the samples of another, each of which counts `weight` times. Percentiles are then no longer exact.
  void add(const Samples& other, double weight);
  std::int64_t count() const { return count_; }
  std::optional<Statistic> statistic() const;  // none without samples

 private:
  void bin();

  std::vector<double> exact_;  // all of them, or once they are too many, those that wait to be binned
  Histogram binned_;
  std::int64_t count_ = 0;
  bool is_binned_ = false;
};

// Measures that are taken in windows of time, each with a weight that is known only after it. They need an
// `add(const Measures&, double weight)`.
template <class Measures>
class Weighted {
 public:
  Measures& window() { return window_; }
  const Measures& window() const { return window_; }
  void close_window(double weight) {
    any_closed_ = true;
    closed_.add(std::exchange(window_, {}), weight);
  }
  // The open window has a weight of 1.
  Measures all() const {
    Measures sum = window_;
    if (any_closed_) sum.add(closed_, 1);
    return sum;
  }

 private:
  Measures window_, closed_;
  bool any_closed_ = false;
};

}  // namespace clustersim
