#include "workloads/job/arrival.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/error.h"

namespace clustersim {

Arrival::Gaps PoissonArrival::gaps(RandomStream random) const {
  return [random, mean = 1 / rate](Seconds /*last*/) mutable { return Seconds{random.exponential(mean.value)}; };
}

void Load::check() const {
  constexpr double most_arrivals = 1e9;
  constexpr double most_at_once = 1e7;
  if (!count && !duration) throw InputError("say how much comes: give 'count' or 'duration'");
  const std::optional<Frequency> rate = arrival->mean_rate();
  if (!count && !rate && !arrival->most_in_flight()) {
    throw InputError("arrivals that all come at once need a 'count', not a 'duration'", {"duration"});
  }
  const double expected = count ? static_cast<double>(*count) : rate.value_or(Frequency{}) * *duration;
  const KeyPath key{count ? "count" : "duration"};
  if (expected > most_arrivals) {
    throw InputError(fmt::format("this makes {} arrivals; the limit is {}", human(expected), human(most_arrivals)),
                     key);
  }
  const double at_once = arrival->most_in_flight() ? static_cast<double>(*arrival->most_in_flight()) : expected;
  if (!rate && at_once > most_at_once) {
    throw InputError(fmt::format("{} would come at once; the limit is {}", human(at_once), human(most_at_once)), key);
  }
}

Arrivals::Arrivals(EventQueue& events, const Load& load, RandomStream random, std::function<void(std::int64_t)> arrive,
                   std::function<void()> drained)
    : events_(events),
      load_(load),
      gaps_(load.arrival->gaps(random)),
      arrive_(std::move(arrive)),
      drained_(std::move(drained)),
      start_(events.now()) {
  schedule_next();
}

void Arrivals::depart() {
  ++departed_;
  schedule_next();
}

double Arrivals::progress() const {
  if (load_.count) return static_cast<double>(departed_) / static_cast<double>(std::max<std::int64_t>(1, *load_.count));
  const double served = arrived_ > 0 ? static_cast<double>(departed_) / static_cast<double>(arrived_) : 1;
  return served * std::min(1.0, (events_.now() - start_).seconds() / *load_.duration);
}

void Arrivals::resume(const std::function<void(std::int64_t, Time)>& pass) {
  for (; due_ < events_.now(); due_ = next_after(due_)) {
    ++departed_;
    pass(arrived_++, due_);
  }
  scheduled_ = false;
  ended_ ? schedule_next() : schedule_at(due_);
}

// Never, once the load has ended.
Time Arrivals::next_after(Time last) {
  const bool counted_out = load_.count && arrived_ >= *load_.count;
  const Time next = counted_out ? Time::never() : last.plus_or_never(gaps_((last - start_).seconds()));
  ended_ = next == Time::never() || (load_.duration && (next - start_).seconds() >= *load_.duration);
  return ended_ ? Time::never() : next;
}

void Arrivals::schedule_at(Time next) {
  refuse_endless_instant(next);
  scheduled_ = true;
  next_ = events_.at(next, [this] {
    scheduled_ = false;
    arrive_(arrived_++);
    schedule_next();
  });
}

void Arrivals::schedule_next() {
  if (scheduled_) return;
  const Time now = events_.now();
  if (!ended_) {
    const std::optional<std::int64_t> most = load_.arrival->most_in_flight();
    if (most && arrived_ - departed_ >= *most) return;
    due_ = next_after(now);
    if (!ended_) return schedule_at(due_);
  }
  if (departed_ < arrived_) return;
  scheduled_ = true;
  next_ = events_.at(now, drained_);
}

// A closed loop whose every arrival leaves at once would never reach its `duration`.
void Arrivals::refuse_endless_instant(Time next) {
  constexpr std::int64_t most_departures_at_once = 100'000;
  if (next != std::exchange(instant_, next)) departed_before_instant_ = departed_;
  const std::int64_t in_loop = load_.arrival->most_in_flight().value_or(0);
  if (!load_.count && departed_ - departed_before_instant_ > most_departures_at_once + in_loop) {
    throw InputError("every arrival of a closed loop is rejected or takes no time, so its 'duration' never passes");
  }
}

}  // namespace clustersim
