#include <algorithm>
#include <cmath>

#include "tests/support/erlang.h"
#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

// Erlang's C formula: the chance that a job has to wait.
double chance_of_waiting(int servers, double offered) {
  const double blocked = erlang_loss(servers, offered);
  return blocked / (1 - offered / servers * (1 - blocked));
}

std::string poisson_stream(double rate, int gpus, const std::string& duration) {
  return dgx_h100s(1, fmt::format(R"(
    s: {{kind: stream, count: 50000, arrival: {{kind: poisson, rate: {} /s}},
        mix: {{one: {{job: {{kind: fixed, gpus: {}, duration: {}}}}}}}}})",
                                  rate, gpus, duration));
}

std::string three_jobs_on_paper() {
  return dgx_h100s(2, fixed_job("a", 4, 100, 0, "user: ann") + fixed_job("b", 16, 50, 20, "user: bob") +
                          fixed_job("c", 8, 40, 160, "time_limit: 10 s, user: ann"));
}

}  // namespace

TEST_CASE("FIFO starts jobs in order, and none passes one that waits") {
  const Simulated run(dgx_h100s(2, R"(
    a: {kind: fixed, gpus: 8, duration: 100 s}
    b: {kind: fixed, gpus: 16, duration: 10 s}
    c: {kind: fixed, gpus: 1, duration: 5 s, submit: 1 s}
    urgent: {kind: fixed, gpus: 8, duration: 20 s, submit: 2 s, priority: 1})"));
  CHECK(run["jobs.a.start_s"] == 0);
  CHECK(run["jobs.urgent.start_s"] == 2);
  CHECK(run["jobs.b.start_s"] == 100);
  CHECK(run["jobs.c.start_s"] == 110);
  CHECK(run["jobs.c.wait_s"] == 109);
  CHECK(run.makespan == Seconds{115});
  CHECK_THAT(run["cluster.allocation"], WithinRel((800 + 160 + 5 + 160) / (16 * 115.0), 1e-9));
}

TEST_CASE("a stream's mean wait is that of M/M/c") {
  const std::string text = R"(
cluster: {nodes: {all: {server: {gpu: h100-sxm, gpus: 4, interconnect: nvswitch}}}}
jobs:
  s:
    kind: stream
    count: 100000
    arrival: {kind: poisson, rate: 2.8 /s}
    mix: {one: {job: {kind: fixed, gpus: 1, duration: {exponential: 1 s}}}})";
  const Result result = run_yaml(text);
  CHECK(number_at(result.jobs, "s.completed") == 100000);
  // Waits are correlated; their mean's standard error at this length is about 3%.
  CHECK_THAT(number_at(result.jobs, "s.job_wait_s.mean"), WithinRel(chance_of_waiting(4, 2.8) / (4 - 2.8), 0.09));
  CHECK_THAT(number_at(result.cluster, "allocation"), WithinRel(0.7, 0.015));
}

TEST_CASE("a closed stream keeps its number of jobs in the system") {
  const Simulated run(dgx_h100s(1, R"(
    s: {kind: stream, count: 6, arrival: {kind: closed, concurrency: 2},
        mix: {one: {job: {kind: fixed, gpus: 8, duration: 10 s}}}})"));
  CHECK(run["jobs.s.end_s"] == 60);
  CHECK_THAT(run["jobs.s.job_wait_s.mean"], WithinRel(50 / 6.0, 1e-12));
}

TEST_CASE("the cluster does not change a stream's arrivals") {
  const std::string jobs = R"(
    s: {kind: stream, count: 50, arrival: {kind: poisson, rate: 1 /s},
        mix: {one: {job: {kind: fixed, gpus: {choice: {1: 1, 8: 1}}, duration: {exponential: 9 s}}}}})";
  const auto submissions = [&](int nodes) {
    Tables trace;
    run_yaml(dgx_h100s(nodes, jobs), {}, trace);
    std::vector<double> times = trace["jobs/submit_s"];
    std::ranges::sort(times);
    return times;
  };
  CHECK(submissions(1) == submissions(4));
}

TEST_CASE("a job that can never be placed is reported") {
  CHECK_THROWS_WITH(run_yaml(dgx_h100s(2, "  a: {kind: fixed, gpus: 17, duration: 1 s}")),
                    says("needs 17 GPUs, and the cluster has 16"));
  CHECK_THROWS_WITH(run_yaml(dgx_h100s(2, "  a: {kind: fixed, gpus: 6, duration: 1 s, placement: {gpus_per_node: 2}}")),
                    says("only 4 of the cluster's 16"));
  CHECK_THROWS_WITH(run_yaml(dgx_h100s(2, "  a: {kind: fixed, gpus: 1, duration: 1 s, placement: {node_ids: [2]}}")),
                    says("no node 2"));
  CHECK_THROWS_WITH(run_yaml(dgx_h100s(2, "  a: {kind: fixed, gpus: 1, duration: 1 s, placement: {group: al}}")),
                    says("Did you mean 'all'"));

  const Simulated run(dgx_h100s(1, R"(
    s: {kind: stream, count: 40, arrival: {kind: at-once},
        mix: {one: {job: {kind: fixed, gpus: {choice: {8: 1, 9: 1}}, duration: 1 s}}}})"));
  CHECK(run["jobs.s.rejected"] > 0);
  CHECK(run["jobs.s.completed"] + run["jobs.s.rejected"] == 40);
  CHECK(run["jobs.s.end_s"] == run["jobs.s.completed"]);
  CHECK_THAT(run.warnings.at(0), says("can never"));
}

TEST_CASE("time limits and the end of the simulation cut jobs short") {
  const Simulated run(dgx_h100s(1, R"(
    exact: {kind: fixed, gpus: 4, duration: 10 s, time_limit: 10 s}
    over: {kind: fixed, gpus: 4, duration: 40 s, time_limit: 10 s}
    cut: {kind: fixed, gpus: 8, duration: 20 s}
    queued: {kind: fixed, gpus: 8, duration: 1 s}
    late: {kind: fixed, gpus: 8, duration: 1 s, submit: 1 h})"),
                      {"simulation.until=15 s"});
  CHECK(run.text("jobs.exact.status") == "completed");
  CHECK(run.text("jobs.over.status") == "timed-out");
  CHECK(run.text("jobs.cut.status") == "running");
  CHECK(run.text("jobs.queued.status") == "waiting");
  CHECK(run.text("jobs.late.status") == "not-submitted");
  CHECK(run["jobs.over.progress"] == 0.25);
  CHECK(run["jobs.cut.progress"] == 0.25);
  CHECK(run.is_null("jobs.cut.end_s"));
  CHECK(run.makespan == Seconds{15});
}

TEST_CASE("the waits of M/M/c follow Erlang's C formula") {
  const int servers = 4;
  const double load = 2.4;
  const double waits = chance_of_waiting(servers, load);
  const Simulated run(poisson_stream(load, 2, "{exponential: 1 s}"));
  const double mean = run["cluster.queue.wait_s.mean"];
  CHECK_THAT(mean, within(waits / (servers - load), 0.1));  // three standard errors
  CHECK_THAT(run["cluster.queue.wait_s.p90"], within(std::log(waits / 0.1) / (servers - load), 0.1));
  CHECK_THAT(run["cluster.queue.mean_length"], within(load * mean, 0.02));  // Little's law
  CHECK_THAT(run["cluster.queue.offered_load"], within(load / servers, 0.02));
}

TEST_CASE("the waits of M/G/1 follow Pollaczek-Khinchine, and Phipps when the shortest go first") {
  const double rate = 0.25;
  const double residual = rate * (0.75 * 1 * 1 + 0.25 * 5 * 5) / 2;
  const std::string text = poisson_stream(rate, 8, "{choice: {1 s: 0.75, 5 s: 0.25}}");
  CHECK_THAT(Simulated(text)["jobs.s.job_wait_s.mean"], within(residual / (1 - 0.5), 0.06));
  const double free_of_short = 1 - rate * 0.75;
  CHECK_THAT(Simulated(text, {"scheduler.policy=shortest-first"})["jobs.s.job_wait_s.mean"],
             within(0.75 * residual / free_of_short + 0.25 * residual / (free_of_short * 0.5), 0.06));
}

TEST_CASE("the queue's figures on paper") {
  const Simulated run(three_jobs_on_paper());
  CHECK(run.text("jobs.c.status") == "timed-out");
  CHECK(run["jobs.c.progress"] == 0.25);
  run.check_parts("cluster.gpu_time", 16 * 170,
                  {{"computing", 1280}, {"idle_with_jobs_waiting", 12 * 80}, {"idle", 240 + 160 + 80}});
  CHECK_THAT(run["cluster.queue.fragmentation"], within(400 / 1440.0));
  CHECK_THAT(run["cluster.queue.mean_length"], within(80 / 170.0));
  CHECK(run["cluster.queue.max_length"] == 1);
  CHECK_THAT(run["cluster.queue.offered_load"], within(1280.0 / (16 * 160)));
  CHECK_THAT(run["cluster.queue.fairness"], within(3.6 * 3.6 / (2 * (1 + 2.6 * 2.6))));

  const auto& users = run.get<std::vector<Figures>>("cluster.queue.by_user");
  CHECK(std::get<std::string>(figure_at(users.at(0), "user")) == "ann");
  CHECK(std::get<std::string>(figure_at(users.at(1), "user")) == "bob");
  CHECK(run.column("cluster.queue.by_user", "slowdown.max") == Numbers{1, 2.6});
  CHECK(run.column("cluster.queue.by_size", "most_gpus") == Numbers{4, 8, 16});
  CHECK(run.column("cluster.queue.by_size", "wait_s.p50") == Numbers{0, 0, 80});
}

TEST_CASE("the queue's figures leave out the warm-up") {
  const Simulated run(three_jobs_on_paper(), {"simulation.warm_up=90 s"});
  run.check_parts("cluster.gpu_time", 16 * 80,
                  {{"computing", 40 + 800 + 80}, {"idle_with_jobs_waiting", 120}, {"idle", 240}});
  CHECK(run["cluster.queue.jobs"] == 1);
  CHECK_THAT(run["cluster.allocation"], within(920 / 1280.0));
}

TEST_CASE("impossible settings of the queue are refused") {
  const std::string text = dgx_h100s(2, fixed_job("hold", 8, 10));
  CHECK_THAT(refusal(text, {"scheduler.default_quota=4"}), says("the quota of user '' is 4"));
  CHECK_THAT(refusal(text, {"scheduler={policy: shortest-first, ageing: 1 h}"}), says("no two are equal"));
  CHECK_THAT(refusal(text, {"jobs.hold.placement.mig=1g.10gb"}), says("has a MIG instance '1g.10gb'"));
  CHECK_THAT(refusal(text, {"simulation.warm_up=10 s"}), says("leaves nothing to measure"));
}

}  // namespace clustersim
