#include <cmath>
#include <numeric>

#include "sim/error.h"
#include "sim/event_queue.h"
#include "sim/random.h"
#include "sim/results/series.h"
#include "sim/results/statistics.h"
#include "tests/support/catch.h"

namespace clustersim {

TEST_CASE("events run by time, then phase, then the order of scheduling") {
  EventQueue events;
  std::string order;
  const auto note = [&](char letter) { return [&order, letter] { order += letter; }; };
  events.at(Time::from_ns(5), note('e'), Phase::settle);
  events.at(Time::from_ns(5), note('d'), Phase::decide);
  events.at(Time::from_ns(5), note('b'));
  events.at(Time::from_ns(5), note('c'));
  events.at(Time::from_ns(4), note('a'), Phase::settle);
  events.at(Time::never(), note('x'));
  events.cancel(events.at(Time::from_ns(9), note('x')));
  events.run();
  CHECK(order == "abcde");
  CHECK(events.now().ns() == 5);
}

TEST_CASE("cancelling an event that has run spares the one that took its place") {
  EventQueue events;
  int runs = 0;
  const EventId first = events.after(Time(), [&] { ++runs; });
  events.run();
  events.after(Time::from_ns(1), [&] { ++runs; });
  events.cancel(first);
  CHECK_FALSE(events.run_next(Time()));
  events.run();
  CHECK(runs == 2);
}

TEST_CASE("a random stream depends on its seed and name alone") {
  RandomStream used(1, "a");
  used();
  CHECK(used.branch("x")() == RandomStream(1, "a").branch("x")());
  CHECK(RandomStream(1, "a")() != RandomStream(1, "b")());
  CHECK(RandomStream(1, "a")() != RandomStream(2, "a")());
}

TEST_CASE("distributions have their textbook means") {
  using D = Distribution;
  const auto [distribution, mean] = GENERATE(table<Distribution, double>({
      {D{3.0}, 3},
      {D{D::Uniform{2, 10}}, 6},
      {D{D::Exponential{4}}, 4},
      {D{D::Lognormal{100, 0.8}}, 100 * std::exp(0.32)},
      {D{D::Choice{{{1, 3}, {9, 1}}}}, 3},
  }));
  const RandomStream random(1, "test");
  double sum = 0;
  for (int i = 0; i < 100'000; ++i) {
    RandomStream branch = random.branch(i);
    sum += distribution.draw(branch);
  }
  CHECK_THAT(sum / 100'000, WithinRel(mean, 0.015));
  CHECK_THAT(distribution.mean(), WithinRel(mean, 1e-12));
}

TEST_CASE("percentiles are nearest-rank, and close once samples are binned") {
  const auto [count, tolerance] = GENERATE(table<int, double>({{200, 0}, {300'000, 5e-4}}));
  Samples samples;
  CHECK_FALSE(samples.statistic());
  for (int i = count; i > 0; --i) samples.add(i);
  const Statistic statistic = *samples.statistic();
  CHECK(statistic.mean == (count + 1) / 2.0);
  CHECK(statistic.max == count);
  CHECK_THAT(statistic.p50, WithinRel(0.5 * count, tolerance));
  CHECK_THAT(statistic.p99, WithinRel(0.99 * count, tolerance));
}

TEST_CASE("a histogram takes evenly spaced values at once, rising or falling") {
  Histogram histogram;
  CHECK_FALSE(histogram.statistic());
  histogram.add_evenly(1, 1, 50'000, 3);
  histogram.add_evenly(100'000, -1, 50'000, 3);
  histogram.add(1e9, 0);
  const Statistic statistic = *histogram.statistic();
  CHECK_THAT(statistic.mean, WithinRel(50'000.5, 1e-12));
  CHECK_THAT(statistic.p90, WithinRel(90'000, 5e-4));
  CHECK(statistic.max == 100'000);
}

TEST_CASE("a series spreads amounts over its bins, and widens them to stay bounded") {
  Series series(Time::from_ns(10));
  series.add(6, Time::from_ns(5), Time::from_ns(35));
  CHECK(series.bins() == std::vector<double>{1, 2, 2, 1});
  series.add(4, Time::from_ns(40'000), Time::from_ns(40'000));
  CHECK(series.width().ns() == 40);
  CHECK(series.bins().size() == 1000);
  CHECK(series.bins().front() == 6);
  CHECK(series.bins().back() == 4);
}

TEST_CASE("a misspelt name gets the nearest valid one, or all of them") {
  const std::vector<std::string> valid{"gpus", "steps", "seq_len"};
  CHECK(suggest("stpes", valid) == " Did you mean 'steps'?");
  CHECK(suggest("GPUs", valid) == " Did you mean 'gpus'?");
  CHECK(suggest("colour", valid) == " Expected one of: gpus, steps, seq_len.");
}

}  // namespace clustersim
