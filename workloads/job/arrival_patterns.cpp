#include "workloads/job/arrival_patterns.h"

#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace clustersim {
namespace {

constexpr double arrivals_in_a_burst = 100;

// The rate at a phase from 0 to 1 of the period, over the highest rate.
double daily_level(const DailyArrival& daily, double highest_step, double phase) {
  if (!daily.profile.empty()) {
    const auto step = static_cast<std::size_t>(phase * static_cast<double>(daily.profile.size()));
    return daily.profile[std::min(step, daily.profile.size() - 1)] / highest_step;
  }
  const double wave = std::cos(2 * std::numbers::pi * (phase - daily.peak_at / daily.period));
  return std::lerp(1 / daily.peak_to_trough, 1.0, (1 + wave) / 2);
}

double highest_daily_step(const DailyArrival& daily) {
  return daily.profile.empty() ? 1 : std::ranges::max(daily.profile);
}

double mean_daily_level(const DailyArrival& daily) {
  const std::vector<double>& profile = daily.profile;
  if (profile.empty()) return (1 + 1 / daily.peak_to_trough) / 2;
  return std::accumulate(profile.begin(), profile.end(), 0.0) / highest_daily_step(daily) /
         static_cast<double>(profile.size());
}

struct LoggedArrival : Arrival {
  std::vector<Seconds> times;

  Gaps gaps(RandomStream /*random*/) const override {
    return [this, next = std::size_t{0}](Seconds last) mutable {
      // Arrivals with the same logged time stay simultaneous, although `last` has been rounded to nanoseconds.
      const bool together = next > 0 && times[next] == times[next - 1];
      const Seconds gap = times[next++] - last;
      return together ? Seconds{} : std::max(gap, Seconds{});
    };
  }

  std::optional<Frequency> mean_rate() const override {
    if (times.empty() || times.back() <= times.front()) return std::nullopt;
    return static_cast<double>(times.size() - 1) / (times.back() - times.front());
  }
};

}  // namespace

Arrival::Gaps GammaArrival::gaps(RandomStream random) const {
  return [random, mean = 1 / rate, variance = cv * cv](Seconds /*last*/) mutable {
    if (variance < 1e-12) return mean;
    return mean * boost::random::gamma_distribution<>(1 / variance, variance)(random);
  };
}

Arrival::Gaps BurstyArrival::gaps(RandomStream random) const {
  const Frequency calm_rate = rate / std::lerp(1.0, burst_factor, burst_share);
  const Frequency burst_rate = calm_rate * burst_factor;
  const Seconds burst = burst_duration.value_or(arrivals_in_a_burst / burst_rate);
  const Seconds calm = burst * (1 - burst_share) / burst_share;
  bool bursting = random.uniform() < burst_share;
  // Both the next arrival and the next switch are memoryless, so whichever is first happens and the other is forgotten.
  return [=](Seconds /*last*/) mutable {
    for (Seconds gap; true; bursting = !bursting) {
      const Seconds arrival = random.exponential(1) / (bursting ? burst_rate : calm_rate);
      const Seconds change = random.exponential(1) * (bursting ? burst : calm);
      if (!(change < arrival)) return gap + arrival;
      gap += change;
    }
  };
}

std::optional<Frequency> BurstyArrival::peak_rate() const {
  return rate * burst_factor / std::lerp(1.0, burst_factor, burst_share);
}

double BurstyArrival::correlated_arrivals() const {
  return rate * burst_duration.value_or(arrivals_in_a_burst / peak_rate().value()) / burst_share;
}

// Lewis and Shedler's thinning: candidates come at the highest rate, and each is kept in proportion to the rate then.
Arrival::Gaps DailyArrival::gaps(RandomStream random) const {
  return [daily = *this, random, highest_step = highest_daily_step(*this),
          spacing = mean_daily_level(*this) / rate](Seconds last) mutable {
    Seconds gap;
    do {
      gap += random.exponential(1) * spacing;
    } while (gap < Time::never().seconds() &&
             random.uniform() >= daily_level(daily, highest_step, std::fmod((last + gap) / daily.period, 1)));
    return gap;
  };
}

std::optional<Frequency> DailyArrival::peak_rate() const { return rate / mean_daily_level(*this); }

std::optional<LocalRate> DailyArrival::local_rate(Seconds time) const {
  constexpr double parts_of_wave = 96, parts_of_step = 8;
  const double level = daily_level(*this, highest_daily_step(*this), std::fmod(time / period, 1));
  return LocalRate{peak_rate().value() * level,
                   period / std::max(parts_of_wave, parts_of_step * static_cast<double>(profile.size()))};
}

Load logged_load(std::vector<Seconds> times) {
  auto arrival = std::make_shared<LoggedArrival>();
  arrival->times = std::move(times);
  const std::int64_t count = std::ssize(arrival->times);
  return {.arrival = std::move(arrival), .count = count, .duration = {}};
}

}  // namespace clustersim
