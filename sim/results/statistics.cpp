#include "sim/results/statistics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace clustersim {
namespace {

constexpr std::int64_t most_exact_samples = 100'000;
// Beyond those, samples are binned this many at a time, so that the waits for their buckets' memory overlap.
constexpr std::size_t samples_in_batch = 128;

// Positive doubles are ordered as their bits are, so the exponent and the mantissa's first bits number the buckets.
constexpr int bucket_bits = 11;
constexpr int bits_within_bucket = 52 - bucket_bits;
constexpr double least_binned = 0x1p-40;  // anything less shares its bucket

std::uint64_t bucket_number(double value) {
  return std::bit_cast<std::uint64_t>(std::max(least_binned, value)) >> bits_within_bucket;
}

double end_of_bucket(double value) { return std::bit_cast<double>((bucket_number(value) + 1) << bits_within_bucket); }

double nearest_rank(double count, double percent) { return std::min(count, std::ceil(count * percent / 100)); }

Histogram with_samples(Histogram histogram, const std::vector<double>& samples) {
  for (const double sample : samples) histogram.add(sample);
  return histogram;
}

}  // namespace

Histogram::Bucket& Histogram::bucket_of(double value) {
  constexpr std::size_t per_octave = std::size_t{1} << bucket_bits;
  const std::size_t index = bucket_number(value) - bucket_number(0);
  if (index / per_octave >= octaves_.size()) octaves_.resize(index / per_octave + 1);
  std::vector<Bucket>& octave = octaves_[index / per_octave];
  if (octave.empty()) octave.resize(per_octave);
  return octave[index % per_octave];
}

void Histogram::add_weighted(double value, double weight) {
  if (weight == 0) return;
  Bucket& bucket = bucket_of(value);
  bucket.count += weight;
  bucket.sum += value * weight;
  max_ = std::max(max_, value);
}

void Histogram::add(const Histogram& other, double weight) {
  for (const std::vector<Bucket>& octave : other.octaves_) {
    for (const Bucket& bucket : octave) {
      if (bucket.count > 0) add_weighted(std::min(other.max_, bucket.sum / bucket.count), bucket.count * weight);
    }
  }
  max_ = std::max(max_, other.max_);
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
  const auto mean = [this](const Bucket& bucket) { return std::min(max_, bucket.sum / bucket.count); };
  const auto percentile = [&](double percent) {
    auto bucket = filled.begin();
    double rank = nearest_rank(all.count, percent);
    for (; rank > bucket->count && bucket + 1 < filled.end(); ++bucket) rank -= bucket->count;
    return mean(*bucket);
  };
  return Statistic{mean(all), percentile(50), percentile(90), percentile(99), max_};
}

void Samples::add(double sample) {
  exact_.push_back(sample);
  ++count_;
  if (is_binned_ ? exact_.size() == samples_in_batch : count_ > most_exact_samples) bin();
}

void Samples::add(const Samples& other, double weight) {
  bin();
  binned_.add(other.binned_, weight);
  for (const double sample : other.exact_) binned_.add_weighted(sample, weight);
  count_ += other.count_;
}

void Samples::bin() {
  binned_ = with_samples(std::move(binned_), exact_);
  exact_.clear();
  if (!std::exchange(is_binned_, true)) exact_.shrink_to_fit();
}

std::optional<Statistic> Samples::statistic() const {
  if (exact_.empty()) return binned_.statistic();
  if (is_binned_) return with_samples(binned_, exact_).statistic();
  // Each percentile is selected from among the samples that are not below the one before.
  std::vector<double> samples = exact_;
  auto from = samples.begin();
  const auto percentile = [&](double percent) {
    const auto nth =
        samples.begin() + static_cast<std::ptrdiff_t>(nearest_rank(static_cast<double>(count_), percent)) - 1;
    std::ranges::nth_element(std::exchange(from, nth), nth, samples.end());
    return *nth;
  };
  return Statistic{std::accumulate(exact_.begin(), exact_.end(), 0.0) / static_cast<double>(count_), percentile(50),
                   percentile(90), percentile(99), percentile(100)};
}

}  // namespace clustersim
