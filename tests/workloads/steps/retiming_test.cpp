#include "workloads/steps/retiming.h"

#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

Time time_of(double seconds) { return Time::nearest(Seconds{seconds}); }

// Two tasks in a row on one stream, and a third beside them on another.
struct ThreeTasks {
  ThreeTasks() {
    const Program::Id ranks = program.add_class({0}, 0);
    for (const char* stream : {"compute", "compute", "data"})
      program.add_op(program.add_task({.streams = {program.stream(ranks, stream)}}));
  }

  // Alone they take 10, 90 and 50 s. The first took `first` when it was simulated.
  std::optional<Timeline> retimed(double first, const std::vector<TaskTimes>& times) const {
    const Waiters waiters(program);
    const Timeline simulated{
        Time(),
        time_of(first + 90),
        {{Time(), time_of(first)}, {time_of(first), time_of(first + 90), 0}, {Time(), time_of(50)}},
        1};
    const auto retiming = Retiming::of(simulated, program, waiters, taking(10, 90, 50));
    return retiming ? retiming->retimed(simulated, program, waiters, times) : std::nullopt;
  }

  static std::vector<TaskTimes> taking(double first, double second, double beside) {
    return {
        {Seconds{first}, Seconds{2 * first}}, {Seconds{second}, Seconds{second}}, {Seconds{beside}, Seconds{beside}}};
  }

  Program program;
};

TEST_CASE_METHOD(ThreeTasks, "a retimed step grows as its tasks do, and keeps their delays") {
  const Timeline timeline = retimed(10.5, taking(10.1, 90, 54)).value_or(Timeline{});
  REQUIRE(timeline.ops.size() == 3);
  CHECK(timeline.ops[1].start == time_of(10.6));
  CHECK(timeline.ops[2].end == time_of(54));
  CHECK(timeline.end == time_of(100.6));
}

TEST_CASE_METHOD(ThreeTasks, "a step is not retimed where that could be wrong") {
  CHECK_FALSE(retimed(10, taking(10, 90.3, 50)));    // over 0.25% longer
  CHECK_FALSE(retimed(10, taking(10.1, 89.9, 50)));  // changes do not cancel
  CHECK_FALSE(retimed(10, taking(10, 90, 56)));      // a task changes by over 10%
  CHECK_FALSE(retimed(11.1, taking(10, 90, 50)));    // crowding cost over 1%
  std::vector<TaskTimes> more_crowded = taking(10, 90, 50);
  more_crowded.front().crowded += Seconds{1};
  CHECK_FALSE(retimed(10, more_crowded));
}

// Its step has 22,000 operations.
constexpr const char* failing_pipeline = R"(
cluster:
  nodes: {all: {server: dgx-h100, count: 66}}
  fabric: {kind: rail-optimized}
failures:
  restart: 1 s
  events:
    - {node: 5, at: 9 s}
    - {link: {from: leaf0, to: spine0, cables: 1}, at: 18 s, repair: 5 s}
    - {node: 40, at: 30 s}
jobs:
  a: {kind: training, model: llama-3.1-70b, gpus: 512, parallel: {tensor: 4, pipeline: 8, interleave: 10},
      seq_len: 4096, global_batch: 512, micro_batch: 1, steps: 9, checkpoint: {every_steps: 2, to: memory, size: 0 B}}
)";

TEST_CASE("through restarts and a failed cable, retimed steps agree with simulated ones") {
  const Sets sets = GENERATE(Sets{}, Sets{"cluster.fabric={kind: fat-tree, oversubscription: 3}"});
  CAPTURE(sets);
  Tables fast_tables;
  Tables slow_tables;
  const Simulated fast(failing_pipeline, sets, fast_tables);
  const Simulated slow(failing_pipeline, sets + Sets{"simulation.fast_forward=false"}, slow_tables);
  CHECK(fast["jobs.a.interruptions.failures"] == 2);
  for (const char* figure : {"jobs.a.step_time_s", "jobs.a.end_s", "jobs.a.energy_j"})
    CHECK_THAT(fast[figure], within(slow[figure], like_step_tolerance));
  CHECK_THAT(sum(fast_tables["links/mean_load"]), within(sum(slow_tables["links/mean_load"]), 0.01));
  CHECK_THAT(sum(fast_tables["links/peak_load"]), within(sum(slow_tables["links/peak_load"]), 0.01));
}

}  // namespace
}  // namespace clustersim
