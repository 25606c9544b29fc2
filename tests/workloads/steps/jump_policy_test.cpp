#include "workloads/steps/jump_policy.h"

#include "tests/support/catch.h"

namespace clustersim {
namespace {

Time at_second(double seconds) { return Time::nearest(Seconds{seconds}); }

// Jobs with these step times that all end at 1200 s.
std::vector<JobPace> stepping(std::initializer_list<double> step_times) {
  std::vector<JobPace> jobs;
  for (const double step : step_times) jobs.push_back({Time{}, at_second(step), at_second(1200), at_second(1200)});
  return jobs;
}

TEST_CASE("a job alone is measured for one step, or with jitter until its mean is known to 0.25%") {
  CHECK(has_one_pace({}));
  CHECK(window_length({}, false, false) == 1);
  CHECK(has_one_pace({.jitter = true}));
  CHECK(window_length({.jitter = true, .deviation = 0.01}, false, false) == 32);
  CHECK(window_length({.jitter = true, .deviation = 0.05}, false, false) == 20 * 20);
}

TEST_CASE("jobs that slow each other share 192 steps to settle, and then 24") {
  CHECK_FALSE(is_slowed(Seconds{1.01}, Seconds{1}));
  CHECK(is_slowed(Seconds{1.03}, Seconds{1}));
  CHECK(window_length({.jobs = 2}, false, false) == 3);
  CHECK(window_length({.jobs = 2}, false, true) == 96);
  for (const bool slowed : {false, true}) CHECK(window_length({.jobs = 2}, true, slowed) == 12);
  for (const bool settled : {false, true}) CHECK(window_length({.jobs = 100}, settled, true) == 3);
}

TEST_CASE("a jump is between a half and the whole of a twelfth of the group's life") {
  GroupHistory history;
  CHECK(jump_length(history, stepping({1, 2}), at_second(100), 1) == at_second(100));
  CHECK(jump_length(history, stepping({1, 2}), at_second(100), 0) == at_second(50));
  history.settled = true;  // a twenty-fourth
  CHECK(jump_length(history, stepping({1, 2}), at_second(100), 1) == at_second(50));
}

TEST_CASE("a young group jumps three times its age at most") {
  GroupHistory history{.formed = at_second(90)};
  CHECK(jump_length(history, stepping({1, 2}), at_second(100), 1) == at_second(30));
}

TEST_CASE("the more a job's pace has varied, the shorter the jumps") {
  GroupHistory history;
  jump_length(history, stepping({1, 2}), at_second(100), 1);
  // 5% make 40 windows, and still do once the pace is back. 50% would make 400, and the most is 160.
  CHECK(jump_length(history, stepping({1.05, 2}), at_second(200), 1) == at_second(30));
  CHECK(jump_length(history, stepping({1, 2}), at_second(300), 1) == at_second(30));
  CHECK(jump_length(history, stepping({1.5, 2}), at_second(400), 1) == at_second(7.5));
}

TEST_CASE("jobs that have locked into step jump to a step before the end") {
  // In the 1000 steps that are left, 10 us a step add up to 0.01 steps of drift, and 100 us to 0.1.
  GroupHistory locked{.settled = true};
  CHECK(jump_length(locked, stepping({1, 1.00001}), at_second(200), 0) == at_second(998.99999));
  GroupHistory drifting{.settled = true};
  CHECK(jump_length(drifting, stepping({1, 1.0001}), at_second(200), 0) == at_second(25));
}

TEST_CASE("calm jobs with dear steps are looked at once more, in the first half of their time together") {
  CHECK(is_calm(Seconds{1.005}, Seconds{1}));
  CHECK_FALSE(is_calm(Seconds{1.015}, Seconds{1}));
  CHECK(window_length({.jobs = 2, .calm = true}, false, false) == 1);
  GroupHistory history{.calm = true};
  CHECK(jump_length(history, stepping({1, 2}), at_second(200), 1) == at_second(500));
  CHECK(jump_length(history, stepping({1, 2}), at_second(710), 1) == at_second(488));
}

TEST_CASE("a jump stops a step short of what must be simulated, and is at least three steps long") {
  GroupHistory history;
  std::vector<JobPace> jobs = stepping({1, 2});
  jobs[0].skippable_until = at_second(108);
  CHECK(jump_length(history, jobs, at_second(100), 1) == at_second(6));
  CHECK_FALSE(jump_length(history, jobs, at_second(101), 1));
}

TEST_CASE("a break goes unnoticed while it could gain the rivals 0.25%, unless they may lock into step") {
  CHECK_THAT(unnoticed_break({.slowdown = 0.1}, 2, Seconds{1000}).value, WithinRel(25.0, 1e-9));
  CHECK(unnoticed_break({.slowdown = 0.1, .locked = true}, 2, Seconds{1000}) == Seconds{});
  CHECK(unnoticed_break({.slowdown = 0.5}, 2, Seconds{1000}) == Seconds{});
  CHECK_THAT(unnoticed_break({.slowdown = 0.5}, 32, Seconds{1000}).value, WithinRel(5.0, 1e-9));
  CHECK(unnoticed_break({}, 2, Seconds{1000}) == Seconds{});
}

TEST_CASE("a jump lands on the start of a step with the fewest transfers in flight") {
  std::vector<JobPace> jobs = stepping({3, 4});
  jobs[1].step_start = at_second(1);
  // The last steps to start by 20 s do so at 6 x 3 = 18 s and at 1 + 4 x 4 = 17 s. A tie goes to the earlier.
  const auto busy_at_17 = [](Time time) { return at_second(time == at_second(17) ? 1 : 0); };
  CHECK(landing_time(jobs, at_second(20), busy_at_17) == at_second(18));
  CHECK(landing_time(jobs, at_second(20), [](Time) { return Time{}; }) == at_second(17));
}

// The error of a mean of n samples is at most the delay over the root of n.
TEST_CASE("a burst that other jobs slow is measured until its mean length is known to 2%") {
  const Seconds hour{3600};
  CHECK(bursts_to_measure(Seconds{10}, hour, Seconds{10}) == 16);
  CHECK(bursts_to_measure(Seconds{10}, hour, Seconds{5}) == 25 * 25);
}

}  // namespace
}  // namespace clustersim
