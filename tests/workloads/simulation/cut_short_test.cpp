// Runs that `simulation.until` ends, and jobs that a time limit does.

#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

// They start at 0, 100, 200 and 300 s.
const std::string four_in_a_row = dgx_h100s(1, R"(
  many: {kind: stream, count: 4, user: ann, mix: {one: {job: {kind: fixed, gpus: 8, duration: 100 s}}}})");

const std::string long_training =
    "  train: {kind: training, model: llama-3.2-1b, gpus: 8, seq_len: 4096, global_batch: 512, steps: 10000, "
    "checkpoint: {interval: 10 min, size: 0, overhead: 10 s}}\n";

}  // namespace

TEST_CASE("jobs that still wait count with their wait so far") {
  const Simulated run(four_in_a_row, {"simulation.until=150 s"});
  const double mean = (0 + 100 + 150 + 150) / 4.0;
  CHECK(run["jobs.many.job_wait_s.mean"] == mean);
  CHECK(run["cluster.queue.wait_s.mean"] == mean);
  CHECK(run.column("cluster.queue.by_user", "wait_s.mean") == Numbers{mean});
  CHECK(run["cluster.queue.started"] == 2);
  CHECK_THAT(run["jobs.many.job_completion_s.mean"], within((100 + 200 + 250 + 250) / 4.0));
  CHECK_THAT(run["cluster.queue.slowdown.mean"], within((1 + 2 + 2.5 + 2.5) / 4));
  CHECK_FALSE(run.by_job.front().achieved.queue_wait);  // so no limit on waits is met
  REQUIRE(run.warnings.size() == 1);
  CHECK_THAT(run.warnings.front(), says("2 jobs still waiting"));

  const Simulated whole(four_in_a_row);
  CHECK(whole["jobs.many.job_completion_s.mean"] == 250);
  CHECK(whole.by_job.front().achieved.queue_wait == Seconds{300});
  CHECK(whole.warnings.empty());
}

TEST_CASE("a stream's waits include those that outlast its time limit") {
  CHECK(Simulated(four_in_a_row, {"jobs.many.time_limit=150 s"})["jobs.many.job_wait_s.max"] == 300);
}

TEST_CASE("a named job that never started has its wait so far") {
  const Simulated run(dgx_h100s(1, fixed_job("a", 8, 100) + fixed_job("b", 8, 100, 10) + fixed_job("c", 8, 100, 70)),
                      {"simulation.until=60 s"});
  CHECK(run["jobs.b.wait_s"] == 50);
  CHECK(run.is_null("jobs.b.start_s"));
  CHECK(run.is_null("jobs.c.wait_s"));
  CHECK_FALSE(run.by_job[1].achieved.queue_wait);  // so no limit on waits is met
}

TEST_CASE("a wait is not scaled up with the work that is left") {
  const Simulated run(dgx_h100s(1, fixed_job("a", 8, 100) + fixed_job("b", 8, 100)), {"simulation.until=110 s"});
  CHECK_THAT(run.by_job[1].achieved.user_time.value_or(Seconds{}).value, within(200));
}

TEST_CASE("one outage is not extrapolated") {
  const std::string text = dgx_h100s(1, long_training) + "failures: {events: [{at: 30 min, node: 0, repair: 12 h}]}";
  const double whole = Simulated(text)["jobs.train.time_to_train_s"];
  CHECK_THAT(Simulated(text, {"simulation.until=13 h"})["jobs.train.time_to_train_s"], within(whole, 0.005));
  // The rest of the repair is not foreseen.
  const Simulated down(text, {"simulation.until=4 h"});
  CHECK_THAT(down["jobs.train.time_to_train_s"], within(whole - 8.5 * 3600, 0.02));
  CHECK_THAT(down.warnings.back(), says("still waiting"));
}

TEST_CASE("random failures are expected to go on") {
  const std::string text =
      dgx_h100s(1, long_training) + "failures: {node: {mtbf: 1 h, repair: 30 min}, restart: 5 min}";
  const Sets sets{"jobs.train.steps=200000"};
  const double whole = Simulated(text, sets)["jobs.train.time_to_train_s"];
  const Simulated cut(text, sets + Sets{fmt::format("simulation.until={} s", whole / 2)});
  CHECK(cut["jobs.train.goodput"] < 0.65);
  CHECK_THAT(cut["jobs.train.time_to_train_s"], within(whole, 0.1));
}

TEST_CASE("a step that is cut short is no goodput, in the trace as in the summary") {
  Tables trace;
  const Simulated run(dgx_h100s(1, long_training), {"jobs.train.time_limit=20 s"}, trace);
  const double goodput = run["jobs.train.steps_done"] * run["jobs.train.step_time_s"] / 20;
  CHECK(goodput < 0.99);
  CHECK_THAT(run["jobs.train.goodput"], within(goodput));
  CHECK_THAT(trace["jobs/goodput"].front(), within(goodput));
}

}  // namespace clustersim
