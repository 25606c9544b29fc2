#include "tests/workloads/kinds/serving/clockwork.h"
#include "workloads/kinds/serving/service_clock.h"

namespace clustersim {
namespace {

TEST_CASE("sampling: a rest delays the service's events by its real length, and no others") {
  const auto second = [](double seconds) { return Time::nearest(Seconds{seconds}); };
  EventQueue events;
  ServiceClock clock(events);
  Time own, outside, other;
  clock.at(second(2), [&] { own = clock.now(), outside = events.now(); });
  events.at(second(3), [&] { other = events.now(); });
  events.at(second(1), [&] { clock.rest(second(100)); });
  events.at(second(11), [&] { clock.resume(); });
  events.run();
  CHECK(own == second(2));
  CHECK(outside == second(12));
  CHECK(other == second(3));
}

TEST_CASE("sampling: a window's samples count by its weight") {
  Weighted<Samples> samples;
  samples.window().add(1);
  samples.close_window(9);
  samples.window().add(11);
  const Statistic statistic = samples.all().statistic().value();
  CHECK(statistic.mean == 2);
  CHECK(statistic.p90 == 1);
  CHECK(statistic.p99 == 11);
}

// tests/end_to_end/test_decisions_long.py compares longer runs with the full simulation.
TEST_CASE("sampling: a long M/D/1 queue has its closed form's wait") {
  const Simulated run(clockwork_service, of_service({"max_batch=1", "requests.count=510000", "requests.output_tokens=1",
                                                     "requests.arrival={kind: poisson, rate: 50 /s}"}));
  CHECK(run["jobs.s.completed"] == 510000);
  CHECK(run["jobs.s.simulated_share"] < 0.15);
  CHECK_THAT(run["jobs.s.queue_s.mean"], WithinRel(0.5 * 0.01 / (2 * (1 - 0.5)), 0.05));
  CHECK_THAT(run["jobs.s.mean_batch_size"], WithinRel(0.5, 0.02));
}

}  // namespace
}  // namespace clustersim
