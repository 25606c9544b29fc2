#include "sim/results/statistics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace clustersim {
namespace {

constexpr std::int64_t most_exact_samples = 100'000;

// Positive doubles are ordered as their bits are, so the exponent and the mantissa's first bits number the buckets.
constexpr int bucket_bits = 11;
constexpr int bits_within_bucket = 52 - bucket_bits;
constexpr double least_binned = 0x1p-40;  // anything less shares its bucket

std::uint64_t bucket_number(double value) {
  return std::bit_cast<std::uint64_t>(std::max(least_binned, value)) >> bits_within_bucket;
}

double end_of_bucket(double value) { return std::bit_cast<double>((bucket_number(value) + 1) << bits_within_bucket); }

std::int64_t nearest_rank(std::int64_t count, std::int64_t percent) { return (count * percent + 99) / 100; }

}  // namespace

Histogram::Bucket& Histogram::bucket_of(double value) {
  constexpr std::size_t per_octave = std::size_t{1} << bucket_bits;
  const std::size_t index = bucket_number(value) - bucket_number(0);
  if (index / per_octave >= octaves_.size()) octaves_.resize(index / per_octave + 1);
  std::vector<Bucket>& octave = octaves_[index / per_octave];
  if (octave.empty()) octave.resize(per_octave);
  return octave[index % per_octave];
}

void Histogram::add(double value, std::int64_t times) {
  if (times == 0) return;
  Bucket& bucket = bucket_of(value);
  bucket.count += times;
  bucket.sum += value * static_cast<double>(times);
  max_ = std::max(max_, value);
}

void Histogram::add_evenly(double first, double step, std::int64_t count, std::int64_t times) {
  if (count == 0 || times == 0) return;
  const double last = first + step * static_cast<double>(count - 1);
  double value = std::min(first, last);
  step = std::abs(step);
  for (auto left = static_cast<double>(count); left > 0;) {
    const double together = step > 0 ? std::min(left, std::ceil((end_of_bucket(value) - value) / step)) : left;
    add(value + step * (together - 1) / 2, static_cast<std::int64_t>(together) * times);
    value += step * together;
    left -= together;
  }
  max_ = std::max({max_, first, last});
}

std::optional<Statistic> Histogram::statistic() const {
  std::vector<Bucket> filled;
  Bucket all;
  for (const std::vector<Bucket>& octave : octaves_) {
    for (const Bucket& bucket : octave) {
      if (bucket.count == 0) continue;
      filled.push_back(bucket);
      all = {all.count + bucket.count, all.sum + bucket.sum};
    }
  }
  if (all.count == 0) return std::nullopt;
  const auto mean = [this](const Bucket& bucket) {
    return std::min(max_, bucket.sum / static_cast<double>(bucket.count));
  };
  const auto percentile = [&](std::int64_t percent) {
    auto bucket = filled.begin();
    for (std::int64_t rank = nearest_rank(all.count, percent); rank > bucket->count; ++bucket) rank -= bucket->count;
    return mean(*bucket);
  };
  return Statistic{mean(all), percentile(50), percentile(90), percentile(99), max_};
}

void Samples::add(double sample) {
  if (++count_ <= most_exact_samples) return exact_.push_back(sample);
  for (const double earlier : std::exchange(exact_, {})) binned_.add(earlier);
  binned_.add(sample);
}

std::optional<Statistic> Samples::statistic() const {
  if (exact_.empty()) return binned_.statistic();
  std::vector<double> sorted = exact_;
  std::ranges::sort(sorted);
  const auto percentile = [&](std::int64_t percent) { return sorted[nearest_rank(count_, percent) - 1]; };
  return Statistic{std::accumulate(exact_.begin(), exact_.end(), 0.0) / static_cast<double>(count_), percentile(50),
                   percentile(90), percentile(99), sorted.back()};
}

}  // namespace clustersim
