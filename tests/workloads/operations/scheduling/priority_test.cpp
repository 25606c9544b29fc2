// Who goes first: ageing, fair share, quotas and preemption.

#include "tests/support/simulated.h"

namespace clustersim {

TEST_CASE("a wait makes up for priority") {
  const std::string text =
      dgx_h100s(1, fixed_job("a", 8, 100) + fixed_job("old", 8, 10, 1) + fixed_job("urgent", 8, 10, 50, "priority: 2"));
  CHECK(starts(text, {"scheduler.ageing=10 s"}) == Numbers{0, 100, 110});
  CHECK(starts(text, {"scheduler.ageing=30 s"}) == Numbers{0, 110, 100});
}

TEST_CASE("fair share divides a busy cluster by shares") {
  const Simulated run(dgx_h100s(1, R"(
    a: &backlog {kind: stream, user: ann, count: 400, arrival: {kind: at-once},
                 mix: {one: {job: {kind: fixed, gpus: 8, duration: 10 s}}}}
    b: {<<: *backlog, user: bob})"),
                      {"simulation.until=4000 s", "scheduler.fair_share.shares.ann=3"});
  const Numbers used = run.column("cluster.queue.by_user", "gpu_time_s");
  REQUIRE(used.size() == 2);
  CHECK_THAT(used[0] / 80, WithinAbs(300, 1));
  CHECK_THAT(used[1] / 80, WithinAbs(100, 1));
}

TEST_CASE("fair share forgets") {
  const std::string text =
      dgx_h100s(1, fixed_job("long ago", 8, 1000, 0, "user: ann") + fixed_job("lately", 8, 100, 1000, "user: bob") +
                       fixed_job("ann", 8, 1, 1050, "user: ann") + fixed_job("bob", 8, 1, 1050, "user: bob"));
  CHECK(Simulated(text, {"scheduler.fair_share.half_life=1 d"})["jobs.bob.start_s"] == 1100);
  CHECK(Simulated(text, {"scheduler.fair_share.half_life=10 s"})["jobs.ann.start_s"] == 1100);
}

TEST_CASE("a job over its quota holds up nobody") {
  const std::string jobs = fixed_job("a", 4, 100, 0, "user: ann") + fixed_job("b", 8, 10, 0, "user: ann") +
                           fixed_job("c", 8, 10, 0, "user: bob") + fixed_job("d", 4, 20, 0, "user: ann");
  CHECK(starts(dgx_h100s(4, jobs), {"scheduler.quotas.ann=8"}) == Numbers{0, 100, 0, 0});
}

TEST_CASE("a quota or a share for nobody is pointed out") {
  const Simulated run(dgx_h100s(1, fixed_job("a", 8, 10, 0, "user: alice")),
                      {"scheduler={quotas: {alise: 4, alice: 8}, fair_share: {shares: {bobb: 2}}}"});
  REQUIRE(run.warnings.size() == 2);
  CHECK_THAT(run.warnings[0], says("'alise'"));
  CHECK_THAT(run.warnings[1], says("'bobb'"));
}

TEST_CASE("preemption goes back to the last checkpoint") {
  const std::string jobs = fixed_job("low", 8, 100, 0, "checkpoint: {interval: 30 s, overhead: 2 s}") +
                           fixed_job("high", 8, 10, 70, "priority: 1");
  const Simulated run(dgx_h100s(1, jobs), {"scheduler.preemption=true"});
  // Saved at 32 s and 64 s. From 80 s it has 40 s of work left, with one checkpoint.
  CHECK(run["jobs.high.start_s"] == 70);
  CHECK(run["jobs.low.end_s"] == 122);
  CHECK(run.get<Figures>("jobs.low.interruptions").size() == 5);
  CHECK(run["jobs.low.interruptions.failures"] == 0);
  CHECK(run["jobs.low.interruptions.preemptions"] == 1);
  CHECK(run["jobs.low.interruptions.lost_s"] == 6);
  CHECK(run["jobs.low.interruptions.requeued_s"] == 10);
  CHECK(run.is_null("jobs.low.interruptions.mtbf_s"));
  CHECK_THAT(run["jobs.low.goodput"], within(100 / 122.0));
  run.check_parts("cluster.gpu_time", 122, {{"computing", 110}, {"checkpoint", 6}, {"lost_to_preemption", 6}});
}

TEST_CASE("preemption stops only the jobs in the way") {
  const std::string jobs = fixed_job("keeper", 6, 100, 0, "priority: 5") +
                           fixed_job("victim", 8, 100, 0, "priority: 1") + fixed_job("useless", 2, 100) +
                           fixed_job("high", 8, 10, 10, "priority: 2") +
                           fixed_job("too large", 16, 10, 50, "priority: 2");
  const Simulated run(dgx_h100s(2, jobs), {"scheduler.preemption=true"});
  CHECK(run.of_jobs("end_s") == Numbers{100, 210, 100, 20, 110});
  CHECK(run.of_jobs("interruptions.preemptions") == Numbers{0, 2, 0, 0, 0});
}

}  // namespace clustersim
