#include <numeric>

#include "tests/support/catch.h"
#include "tests/support/scenario.h"
#include "tests/support/tables.h"
#include "workloads/job/world.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

// Two leaves of four hosts at 50 GB/s, each leaf with one uplink of that rate.
constexpr const char* one_uplink = R"(
cluster:
  nodes:
    hosts: {server: {gpu: h100-sxm, gpus: 1, interconnect: pcie, nics: {count: 1, rate: 400 Gb/s}}, count: 8}
  fabric: {nodes_per_leaf: 4, uplinks: {count: 1, rate: 400 Gb/s}}
simulation: {calibration: none}
jobs:
  a: {kind: collective, op: all-reduce, algorithm: ring, size: 50 GB, gpus: 2, placement: {node_ids: [0, 4]}}
  b: {kind: collective, op: all-reduce, algorithm: ring, size: 50 GB, gpus: 2, placement: {node_ids: [1, 5]}}
)";

Scenario on_one_uplink(const std::vector<std::string>& sets = {}) { return load_yaml(one_uplink, sets).scenario; }

Figures jobs_of(const Scenario& scenario) {
  Recorder none;
  return simulate(scenario, none).jobs;
}

// Computes, and then sends to its other GPU for what would be `sending` alone.
struct Pulse : Workload {
  Pulse(double computing, double sending, std::int64_t steps) : computing(computing), sending(sending), steps(steps) {}

  struct PulseRun : Run {
    PulseRun(const Allocation& allocation, Program program, std::int64_t steps)
        : stepper(allocation, std::move(program)) {
      stepper.run_to(steps, allocation.finish);
    }
    Figures stop() override {
      const StepTotals totals = stepper.stop();
      return {{"step", totals.step_time.value}, {"compute", totals.breakdown[0].value}, {"steps", totals.steps}};
    }
    double progress() const override { return stepper.progress(); }
    Stepper stepper;
  };

  GpuRequest request() const override { return {.gpus = 2}; }
  std::unique_ptr<Run> start(const Allocation& allocation) const override {
    std::vector<LinkWeight> links;
    allocation.world.cluster.route(allocation.gpus[0], allocation.gpus[1], 1, links);
    Program program{.jitter = jitter};
    const Program::Id stream = program.stream(program.add_class(allocation.gpus, 0), "compute");
    const Transfer transfer{std::make_shared<const Demand>(summed(links)), Bytes{50e9 * sending}};
    program.add_op(program.add_task({"compute", Part::compute, {stream}, Seconds{computing}}));
    program.add_op(program.add_task({"send", Part::data, {stream}, {}, transfer}));
    return std::make_unique<PulseRun>(allocation, std::move(program), steps);
  }

  double computing, sending;
  std::int64_t steps;
  double jitter = 0;
};

Scenario pulses(const Pulse& a, const Pulse& b, const std::vector<std::string>& sets = {}) {
  Scenario scenario = on_one_uplink(sets);
  scenario.jobs[0].workload = std::make_shared<Pulse>(a);
  scenario.jobs[1].workload = std::make_shared<Pulse>(b);
  return scenario;
}

double sum_of(const std::vector<double>& column) { return std::accumulate(column.begin(), column.end(), 0.0); }

}  // namespace

TEST_CASE("jobs that share an uplink slow down as arithmetic says") {
  CHECK_THAT(number_at(jobs_of(on_one_uplink({"jobs.b=null"})), "a.time_s"), WithinRel(1, 1e-6));
  CHECK_THAT(number_at(jobs_of(on_one_uplink()), "a.time_s"), WithinRel(2, 1e-6));
  CHECK_THAT(number_at(jobs_of(on_one_uplink({"cluster.fabric.uplinks.count=2"})), "a.time_s"), WithinRel(1, 1e-6));

  // The smaller is done after 1 s at half rate; the larger then has half of its bytes left.
  const Figures uneven = jobs_of(on_one_uplink({"jobs.b.size=25 GB"}));
  CHECK_THAT(number_at(uneven, "b.end_s"), WithinRel(1, 1e-6));
  CHECK_THAT(number_at(uneven, "a.end_s"), WithinRel(1.5, 1e-6));
}

TEST_CASE("a newcomer ends a jump at once, in the middle of a step") {
  const Figures jobs =
      jobs_of(on_one_uplink({"jobs.a.repeat=1000000", "jobs.b.submit=500000.25 s", "jobs.b.size=5 GB"}));
  CHECK_THAT(number_at(jobs, "b.time_s"), WithinRel(0.2, 1e-6));
  CHECK_THAT(number_at(jobs, "a.end_s"), WithinAbs(1000000.1, 1e-6));
}

TEST_CASE("jobs in step stay in step through their jumps") {
  const Pulse pulse(0.7, 0.3, 1'000'000);
  CHECK_THAT(number_at(jobs_of(pulses(pulse, pulse)), "a.step"), WithinRel(1.3, 1e-6));
  CHECK_THAT(number_at(jobs_of(pulses(pulse, pulse, {"jobs.b.submit=0.5 s"})), "a.step"), WithinRel(1.0, 1e-6));
}

TEST_CASE("jobs that drift past each other show no false steady state") {
  const double other = GENERATE(0.702, 0.70013, 0.75, 1.702, 4.3);
  const std::string offset = GENERATE("0 s", "0.5 s");
  CAPTURE(other, offset);
  Scenario scenario = pulses({0.7, 0.3, 10'000}, {other, 0.3, 10'000}, {"jobs.b.submit=" + offset});
  Tables tables;
  const Figures skipped = simulate(scenario, tables).jobs;
  scenario.simulation.fast_forward = false;
  const Figures whole = jobs_of(scenario);
  CHECK_THAT(number_at(skipped, "a.step"), WithinRel(number_at(whole, "a.step"), 0.02));
  CHECK_THAT(number_at(skipped, "b.step"), WithinRel(number_at(whole, "b.step"), 0.02));
  CHECK(sum_of(tables["steps/count"]) == 20'000);
  CHECK(tables["steps/count"].size() < 5'000);
}

TEST_CASE("jobs that lock into step are not jumped into another lock") {
  const char* twins = R"(
cluster:
  nodes: {c: {server: dgx-h100, count: 12}}
  fabric: {nodes_per_leaf: 2, uplinks: {count: 1, rate: 400 Gb/s}}
x-job: &job {kind: training, model: {layers: 4, hidden: 2048, heads: 16, vocab: 32000}, gpus: 16, seq_len: 4096,
             batch_per_replica: 4, zero: 1, steps: 1500, placement: {policy: spread}}
jobs: {a: {<<: *job, submit: 2.708 s}, b: *job}
)";
  const std::string submit = "jobs.b.submit=" + std::to_string(GENERATE(300, 316, 344, 360, 376, 413)) + " ms";
  const double whole = number_at(run_yaml(twins, {submit, "simulation.fast_forward=false"}).jobs, "a.step_time_s");
  CHECK_THAT(number_at(run_yaml(twins, {submit}).jobs, "a.step_time_s"), WithinRel(whole, 0.005));
}

TEST_CASE("skipped steps count in the trace's totals and series") {
  Tables tables;
  const Result result = simulate(pulses({0.7, 0.3, 1'000'000}, {1, 0, 1}, {"simulation.until=1000.85 s"}), tables);
  CHECK(number_at(result.jobs, "a.steps") == 1000);
  CHECK(tables["steps/count"].size() < 10);
  CHECK_THAT(tables["gpus/compute_s"][0], WithinRel(700.7, 1e-9));
  CHECK_THAT(std::ranges::max(tables["links/bytes"]), WithinRel(1000 * 15e9, 1e-9));
  CHECK_THAT(tables["series/utilization/compute_utilization"][100], WithinRel(0.7 * 2 / 8, 1e-6));
}

TEST_CASE("steps in the trace's window are simulated and have spans") {
  Tables tables;
  simulate(pulses({0.7, 0.3, 1'000'000}, {1, 0, 1}, {"simulation.trace.window=[5000.5 s, 5002 s]"}), tables);
  CHECK(tables["spans/start_s"] == std::vector{5000.0, 5000.7, 5001.0, 5001.7});
}

TEST_CASE("a class with jitter goes at the pace of its slowest rank") {
  Pulse noisy(1, 0, 100'000);
  noisy.jitter = 0.1;
  // The larger of two standard normal draws has a mean of 1 / sqrt(pi).
  CHECK_THAT(number_at(jobs_of(pulses(noisy, {1, 0, 1})), "a.step"), WithinRel(1.0564, 0.012));
}

TEST_CASE("a job that would outlast the clock is an error, unless it is cut short") {
  const Pulse endless(1, 0, 1'000'000'000'000);
  CHECK_THROWS_WITH(jobs_of(pulses(endless, endless)), says("292 years"));
  CHECK(number_at(jobs_of(pulses(endless, {1, 0, 1}, {"jobs.a.time_limit=1 d"})), "a.steps") == 86400);
}

}  // namespace clustersim
