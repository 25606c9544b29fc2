#include <algorithm>

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/registries.h"
#include "workloads/job/arrival_patterns.h"

namespace clustersim {
namespace {

void declare_arrival_rate(Keys& keys, Frequency& rate) {
  keys.required("rate", rate, "How many arrive, on average, in a unit of time.").positive().at_most(1e9);
}

}  // namespace

void declare(Keys& /*keys*/, AtOnceArrival& /*arrival*/) {}

void declare(Keys& keys, PoissonArrival& arrival) { declare_arrival_rate(keys, arrival.rate); }

void declare(Keys& keys, GammaArrival& arrival) {
  declare_arrival_rate(keys, arrival.rate);
  keys.required("cv", arrival.cv, "A gap's standard deviation over its mean. 1 is Poisson, and 0 is evenly spaced.")
      .at_most(100);
}

void declare(Keys& keys, BurstyArrival& arrival) {
  declare_arrival_rate(keys, arrival.rate);
  keys.optional("burst_factor", arrival.burst_factor, "The rate in a burst, over the rate between bursts.")
      .between(1, 1e9);
  keys.optional("burst_share", arrival.burst_share, "The share of the time that is in bursts.").between(1e-6, 0.99);
  keys.optional("burst_duration", arrival.burst_duration, "How long a burst lasts on average.")
      .positive()
      .at_most(longest_time.value)
      .default_is("long enough for 100 arrivals");
  keys.after([&] {
    if (arrival.burst_duration && arrival.rate * *arrival.burst_duration / arrival.burst_share < 1e-3) {
      throw InputError("over 1,000 bursts would pass between two arrivals. Make them longer, or use 'kind: poisson'",
                       {"burst_duration"});
    }
  });
}

void declare(Keys& keys, DailyArrival& arrival) {
  declare_arrival_rate(keys, arrival.rate);
  keys.optional("period", arrival.period, "After this, the pattern repeats.").between(1e-3, longest_time.value);
  keys.optional("peak_to_trough", arrival.peak_to_trough, "The highest rate over the lowest.").at_least(1);
  keys.optional("peak_at", arrival.peak_at, "When the rate is highest, from the job's start.")
      .at_most(longest_time.value);
  keys.optional("profile", arrival.profile, "Relative rates for equal parts of the period, such as its 24 hours.")
      .at_most(1e18);
  keys.at_most_one_of({{"peak_to_trough", "peak_at"}, {"profile"}});
  keys.after([&] {
    const bool has_rate = std::ranges::any_of(arrival.profile, [](double rate) { return rate > 0; });
    if (keys.given("profile") && (!has_rate || arrival.profile.size() > 100'000)) {
      throw InputError("a profile has up to 100,000 rates, and one at least is above 0", {"profile"});
    }
  });
}

void declare(Keys& keys, ClosedArrival& arrival) {
  keys.required("concurrency", arrival.concurrency, "How many are in the system at all times.").at_least(1);
}

Registry<Kind<Arrival>> builtin_arrivals() {
  return {
      {"at-once", kind_of<AtOnceArrival, Arrival>("All arrive at the start.")},
      {"poisson", kind_of<PoissonArrival, Arrival>("Independent arrivals at a steady rate.")},
      {"gamma", kind_of<GammaArrival, Arrival>("Independent gaps that vary more, or less, than Poisson's.")},
      {"bursty", kind_of<BurstyArrival, Arrival>("Calm stretches, and bursts at a higher rate.")},
      {"daily", kind_of<DailyArrival, Arrival>("A rate that rises and falls through each day.")},
      {"closed", kind_of<ClosedArrival, Arrival>("Each one that leaves lets the next one in.")},
  };
}

Key declare_load_keys(Keys& keys, Load& load) {
  keys.optional("count", load.count, "How many arrive.").at_least(1);
  keys.optional("duration", load.duration, "For how long they arrive.").positive().at_most(longest_time.value);
  return keys.optional("arrival", load.arrival, keys.registries().arrivals, "When they arrive.");
}

void declare(Keys& keys, Load& load) {
  declare_load_keys(keys, load).defaults_to("at-once");
  keys.one_of({{"count"}, {"duration"}});
  keys.after([&] {
    if (load.arrival) load.check();
  });
}

}  // namespace clustersim
