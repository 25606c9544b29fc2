#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "sim/event_queue.h"
#include "sim/random.h"

namespace clustersim {

// Arrivals at some time, of a pattern whose gaps are independent of each other.
struct LocalRate {
  Frequency rate;
  Seconds holds_for{std::numeric_limits<double>::infinity()};  // the rate changes little in this time
  double variance = 1;                                         // of a gap, over that of Poisson arrivals
};

// When requests or jobs come. Each `kind` is a struct of its scenario keys that derives from this.
struct Arrival {
  // Gives the gap from the arrival at `last`, counted from the job's start, to the next. It may keep state.
  using Gaps = std::function<Seconds(Seconds last)>;

  virtual ~Arrival() = default;
  virtual Gaps gaps(RandomStream /*random*/) const {
    return [](Seconds /*last*/) { return Seconds{}; };
  }
  virtual std::optional<Frequency> mean_rate() const { return std::nullopt; }
  // The highest rate, where the rate varies by a rule.
  virtual std::optional<Frequency> peak_rate() const { return std::nullopt; }
  // About how many arrivals make one independent sample of the pattern.
  virtual double correlated_arrivals() const { return 1; }
  // At a time from the job's start. None unless a short stretch of the pattern stands for the time around it.
  virtual std::optional<LocalRate> local_rate(Seconds /*time*/) const { return std::nullopt; }
  // The same pattern at another mean rate; null when it has no rate.
  virtual std::shared_ptr<const Arrival> at_rate(Frequency /*rate*/) const { return nullptr; }
  // Arrivals wait while this many are in the system.
  virtual std::optional<std::int64_t> most_in_flight() const { return std::nullopt; }
};

struct AtOnceArrival : Arrival {};

// A pattern that has a mean `rate`.
template <class Pattern>
struct RatedArrival : Arrival {
  Frequency rate;

  std::optional<Frequency> mean_rate() const override { return rate; }
  std::shared_ptr<const Arrival> at_rate(Frequency other) const override {
    auto changed = std::make_shared<Pattern>(static_cast<const Pattern&>(*this));
    changed->rate = other;
    return changed;
  }

 private:
  RatedArrival() = default;
  friend Pattern;
};

struct PoissonArrival : RatedArrival<PoissonArrival> {
  Gaps gaps(RandomStream random) const override;
  std::optional<LocalRate> local_rate(Seconds /*time*/) const override { return LocalRate{rate}; }
};

struct ClosedArrival : Arrival {
  std::int64_t concurrency = 1;

  std::optional<std::int64_t> most_in_flight() const override { return concurrency; }
};

// The keys `arrival`, and `count` or `duration`.
struct Load {
  std::shared_ptr<const Arrival> arrival;
  std::optional<std::int64_t> count;
  std::optional<Seconds> duration;

  // Throws InputError when the load has no end, or is too large.
  void check() const;
};

// Plays a Load from now on. It calls `arrive` with each arrival's number, always from an event, and `drained` once the
// last has come and gone.
class Arrivals : NonCopyable {
 public:
  Arrivals(EventQueue& events, const Load& load, RandomStream random, std::function<void(std::int64_t)> arrive,
           std::function<void()> drained);
  ~Arrivals() { events_.cancel(next_); }

  // Call it when an arrival has finished or been rejected.
  void depart();
  // Nothing arrives or departs in between. `resume` gives `pass` those that were due meanwhile, which have come and
  // gone.
  void pause() { events_.cancel(next_); }
  void resume(const std::function<void(std::int64_t number, Time arrival)>& pass);

  std::int64_t arrived() const { return arrived_; }
  bool has_ended() const { return ended_; }
  double progress() const;

 private:
  Time next_after(Time last);
  void schedule_next();
  void schedule_at(Time next);
  void refuse_endless_instant(Time next);

  EventQueue& events_;
  const Load& load_;
  Arrival::Gaps gaps_;
  std::function<void(std::int64_t)> arrive_;
  std::function<void()> drained_;
  Time start_;
  EventId next_;
  Time due_ = Time::never();  // of the next arrival
  std::int64_t arrived_ = 0;
  std::int64_t departed_ = 0;
  Time instant_;
  std::int64_t departed_before_instant_ = 0;
  bool scheduled_ = false;
  bool ended_ = false;
};

}  // namespace clustersim
