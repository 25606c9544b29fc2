#pragma once

#include <cstdint>
#include <map>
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

// Non-negative samples in bounded memory. Percentiles are nearest-rank: exact for the first 100,000 samples, and
// within 0.05% beyond. The mean and the maximum are always exact.
class Samples {
 public:
  void add(double sample);
  std::int64_t count() const { return count_; }
  std::optional<Statistic> statistic() const;  // none without samples

 private:
  std::vector<double> exact_;
  std::map<int, std::int64_t> buckets_;
  std::int64_t count_ = 0;
  double sum_ = 0;
  double max_ = 0;
};

}  // namespace clustersim
