#include <algorithm>
#include <cmath>

#include "tests/support/catch.h"
#include "tests/support/scenario.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

struct Queued {
  Queued(int nodes, const std::string& jobs, const std::vector<std::string>& sets = {}) {
    const std::string text =
        "cluster: {nodes: {all: {server: dgx-h100, count: " + std::to_string(nodes) + "}}}\n" + jobs;
    result = run_yaml(text, sets, tables);
  }
  double operator[](const std::string& path) const { return number_at(result.jobs, path); }
  std::string status(const std::string& job) const {
    return std::get<std::string>(figure_at(result.jobs, job + ".status"));
  }
  std::vector<int> gpus_of(int job) const {
    std::vector<int> gpus;
    for (std::size_t row = 0; row < tables["placements/job"].size(); ++row) {
      if (tables["placements/job"][row] == job) gpus.push_back(static_cast<int>(tables["placements/gpu"][row]));
    }
    return gpus;
  }

  Tables tables;
  Result result;
};

// Erlang's C formula, for a mean service time of 1.
double mean_wait_in_mmc(int servers, double offered) {
  double blocked = 1;
  for (int k = 1; k <= servers; ++k) blocked = offered * blocked / (k + offered * blocked);
  const double waits = blocked / (1 - offered / servers * (1 - blocked));
  return waits / (servers - offered);
}

}  // namespace

TEST_CASE("FIFO starts jobs in order, and none passes one that waits") {
  const Queued run(2, R"(jobs:
    a: {kind: fixed, gpus: 8, duration: 100 s}
    b: {kind: fixed, gpus: 16, duration: 10 s}
    c: {kind: fixed, gpus: 1, duration: 5 s, submit: 1 s}
    urgent: {kind: fixed, gpus: 8, duration: 20 s, submit: 2 s, priority: 1})");
  CHECK(run["a.start_s"] == 0);
  CHECK(run["urgent.start_s"] == 2);
  CHECK(run["b.start_s"] == 100);
  CHECK(run["c.start_s"] == 110);
  CHECK(run["c.wait_s"] == 109);
  CHECK(run.result.makespan == Seconds{115});
  CHECK_THAT(number_at(run.result.cluster, "allocation"), WithinRel((800 + 160 + 5 + 160) / (16 * 115.0), 1e-9));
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
  CHECK_THAT(number_at(result.jobs, "s.job_wait_s.mean"), WithinRel(mean_wait_in_mmc(4, 2.8), 0.09));
  CHECK_THAT(number_at(result.cluster, "allocation"), WithinRel(0.7, 0.015));
}

TEST_CASE("a closed stream keeps its number of jobs in the system") {
  const Queued run(1, R"(jobs:
    s: {kind: stream, count: 6, arrival: {kind: closed, concurrency: 2},
        mix: {one: {job: {kind: fixed, gpus: 8, duration: 10 s}}}})");
  CHECK(run["s.end_s"] == 60);
  CHECK_THAT(run["s.job_wait_s.mean"], WithinRel(50 / 6.0, 1e-12));
}

TEST_CASE("the cluster does not change a stream's arrivals") {
  const std::string jobs = R"(jobs:
    s: {kind: stream, count: 50, arrival: {kind: poisson, rate: 1 /s},
        mix: {one: {job: {kind: fixed, gpus: {choice: {1: 1, 8: 1}}, duration: {exponential: 9 s}}}}})";
  const auto submissions = [&](int nodes) {
    std::vector<double> times = Queued(nodes, jobs).tables["jobs/submit_s"];
    std::ranges::sort(times);
    return times;
  };
  CHECK(submissions(1) == submissions(4));
}

TEST_CASE("a job that can never be placed is reported") {
  CHECK_THROWS_WITH(Queued(2, "jobs: {a: {kind: fixed, gpus: 17, duration: 1 s}}"),
                    says("needs 17 GPUs, and the cluster has 16"));
  CHECK_THROWS_WITH(Queued(2, "jobs: {a: {kind: fixed, gpus: 6, duration: 1 s, placement: {gpus_per_node: 2}}}"),
                    says("only 4 of the cluster's 16"));
  CHECK_THROWS_WITH(Queued(2, "jobs: {a: {kind: fixed, gpus: 1, duration: 1 s, placement: {node_ids: [2]}}}"),
                    says("no node 2"));
  CHECK_THROWS_WITH(Queued(2, "jobs: {a: {kind: fixed, gpus: 1, duration: 1 s, placement: {group: al}}}"),
                    says("Did you mean 'all'"));

  const Queued run(1, R"(jobs:
    s: {kind: stream, count: 40, arrival: {kind: at-once},
        mix: {one: {job: {kind: fixed, gpus: {choice: {8: 1, 9: 1}}, duration: 1 s}}}})");
  CHECK(run["s.rejected"] > 0);
  CHECK(run["s.completed"] + run["s.rejected"] == 40);
  CHECK(run["s.end_s"] == run["s.completed"]);
  CHECK_THAT(run.result.warnings.at(0), says("can never"));
}

TEST_CASE("time limits and the end of the simulation cut jobs short") {
  const Queued run(1, R"(jobs:
    exact: {kind: fixed, gpus: 4, duration: 10 s, time_limit: 10 s}
    over: {kind: fixed, gpus: 4, duration: 40 s, time_limit: 10 s}
    cut: {kind: fixed, gpus: 8, duration: 20 s}
    queued: {kind: fixed, gpus: 8, duration: 1 s}
    late: {kind: fixed, gpus: 8, duration: 1 s, submit: 1 h})",
                   {"simulation.until=15 s"});
  CHECK(run.status("exact") == "completed");
  CHECK(run.status("over") == "timed-out");
  CHECK(run.status("cut") == "running");
  CHECK(run.status("queued") == "waiting");
  CHECK(run.status("late") == "not-submitted");
  CHECK(run["over.progress"] == 0.25);
  CHECK(run["cut.progress"] == 0.25);
  CHECK(std::holds_alternative<std::monostate>(figure_at(run.result.jobs, "cut.end_s")));
  CHECK(run.result.makespan == Seconds{15});
}

TEST_CASE("placement packs, spreads and pins") {
  const Queued run(4, R"(jobs:
    a: {kind: fixed, gpus: 10, duration: 1 s}
    b: {kind: fixed, gpus: 4, duration: 1 s}
    c: {kind: fixed, gpus: 2, duration: 1 s, placement: {policy: spread}}
    d: {kind: fixed, gpus: 4, duration: 1 s, placement: {node_ids: [3, 2]}})");
  CHECK(run.gpus_of(0) == std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  CHECK(run.gpus_of(1) == std::vector{12, 13, 14, 15});
  CHECK(run.gpus_of(2) == std::vector{16, 24});
  CHECK(run.gpus_of(3) == std::vector{26, 27, 18, 19});
}

}  // namespace clustersim
