#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "workloads/job/arrival.h"

namespace clustersim {

// Independent gaps from a gamma law. A `cv` of 1 is Poisson, and 0 is evenly spaced.
struct GammaArrival : RatedArrival<GammaArrival> {
  double cv = 1;

  Gaps gaps(RandomStream random) const override;
  double correlated_arrivals() const override { return std::max(1.0, cv * cv); }
  std::optional<LocalRate> local_rate(Seconds /*time*/) const override {
    return LocalRate{.rate = rate, .variance = correlated_arrivals()};
  }
};

// Poisson arrivals whose rate switches between calm and burst after exponential times: a two-state Markov-modulated
// Poisson process.
struct BurstyArrival : RatedArrival<BurstyArrival> {
  double burst_factor = 5;  // over the calm rate
  double burst_share = 0.1;
  std::optional<Seconds> burst_duration;

  Gaps gaps(RandomStream random) const override;
  std::optional<Frequency> peak_rate() const override;
  double correlated_arrivals() const override;  // those of a burst and the calm after it
};

// Poisson arrivals whose rate repeats: a cosine, or else the steps of `profile`.
struct DailyArrival : RatedArrival<DailyArrival> {
  Seconds period{86400};
  double peak_to_trough = 3;
  Seconds peak_at{14 * 3600};
  std::vector<double> profile;

  Gaps gaps(RandomStream random) const override;
  std::optional<Frequency> peak_rate() const override;
  std::optional<LocalRate> local_rate(Seconds time) const override;
  // No sample at one time of day stands for another time.
  double correlated_arrivals() const override { return std::numeric_limits<double>::infinity(); }
};

// Arrivals at the times of a log, which are in order and count from the job's start.
Load logged_load(std::vector<Seconds> times);
template <class Row>
Load logged_load(const std::vector<Row>& rows, Seconds Row::* time) {
  std::vector<Seconds> times(rows.size());
  std::ranges::transform(rows, times.begin(), time);
  return logged_load(std::move(times));
}

}  // namespace clustersim
