// Like jobs share plans and timed steps. Each must still come out as if it had been planned and simulated by itself.

#include <algorithm>

#include "tests/support/simulated.h"
#include "tests/support/tables.h"
#include "topology/ceilings.h"
#include "workloads/kinds/training/shared_plans.h"
#include "workloads/kinds/training/step.h"

namespace clustersim {
namespace {

constexpr const char* like_jobs = R"(
cluster:
  nodes: {all: {server: dgx-h100, count: 12}}
  fabric: {nodes_per_leaf: 4, uplinks: {count: 2, rate: 400 Gb/s}}
simulation: {hashings: 1}
x-job: &job {kind: training, model: {layers: 4, hidden: 2048, heads: 16, vocab: 8000}, gpus: 16, seq_len: 1024,
             parallel: {tensor: 2, pipeline: 2}, batch_per_replica: 4, steps: 3}
jobs:
  a: {<<: *job, placement: {node_ids: [0, 4]}}
)";

void check_same_tasks(const Program& program, const Program& expected) {
  const auto same_use = [](const LinkWeight& a, const LinkWeight& b) {
    return a.link == b.link && a.weight == b.weight;
  };
  const auto same_task = [&](const Program::Task& a, const Program::Task& b) {
    const Transfer& x = a.transfer;
    const Transfer& y = b.transfer;
    return std::tie(a.duration, a.streams, x.bytes, x.latency, x.limit) ==
               std::tie(b.duration, b.streams, y.bytes, y.latency, y.limit) &&
           (x.demand && y.demand ? std::ranges::equal(*x.demand, *y.demand, same_use) : x.demand == y.demand);
  };
  CHECK(std::ranges::equal(program.tasks, expected.tasks, same_task));
  CHECK(
      std::ranges::equal(program.classes, expected.classes, {}, &Program::RankClass::gpus, &Program::RankClass::gpus));
  CHECK(program.ops == expected.ops);
}

std::vector<GpuId> gpus_on(const Cluster& cluster, std::initializer_list<NodeId> nodes) {
  std::vector<GpuId> gpus;
  for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) {
    if (std::ranges::count(nodes, cluster.node_of(gpu)) > 0) gpus.push_back(gpu);
  }
  return gpus;
}

void check_same_numbers(Numbers numbers, Numbers expected, bool in_any_order) {
  if (in_any_order) {
    std::ranges::sort(numbers);
    std::ranges::sort(expected);
  }
  CHECK(std::ranges::equal(numbers, expected, [](double a, double b) { return std::abs(a - b) <= 1e-9 * b; }));
}

}  // namespace

TEST_CASE("a shared plan is the one that the job would have made where it is") {
  const Sets sets =
      GENERATE(Sets{}, Sets{"cluster.fabric.routing=ecmp"}, Sets{"cluster.fabric={kind: rail-optimized}"},
               Sets{"cluster.degraded_links=[{from: node5/nic0, speed: 50%}]"},
               Sets{"cluster.storage={bandwidth: 1 TB/s, network: compute}", "jobs.a.input={sample_size: 1 MB}"},
               Sets{"cluster.nodes.all={server: gb200-nvl72-tray, nvlink_domain: 16}", "jobs.a.gpus=8"});
  CAPTURE(sets);
  const Scenario scenario = load_yaml(like_jobs, sets).scenario;
  const Cluster cluster(scenario.cluster, 1);
  TrainingWorkload job = workload_as<TrainingWorkload>(scenario.jobs.front());
  SharedPlans plans;
  for (const auto& [first, second] : {std::pair{0, 1}, {0, 1}, {2, 3}, {0, 4}, {1, 5}, {3, 6}, {4, 5}, {5, 9}}) {
    const std::vector<GpuId> gpus = gpus_on(cluster, {first, second});
    const TrainingSite site{cluster, scenario.collectives, gpus};
    check_same_tasks(plans.program(job, site), step_program(job, site));
    job.steps = 10 + first;
    if (first == 3) job.software.gemm_speed /= 2;
  }
}

TEST_CASE("like jobs have the spans, link loads and energy of jobs that are each simulated") {
  // One after the other: on like links, then within a leaf, and then on like links again.
  const std::string text = std::string(like_jobs) + R"(
  b: {<<: *job, submit: 10 s, placement: {node_ids: [1, 9]}}
  c: {<<: *job, submit: 20 s, placement: {node_ids: [2, 3]}}
  d: {<<: *job, submit: 30 s, placement: {node_ids: [6, 10]}})";
  const Sets one_step{"jobs.b.steps=1", "jobs.a.steps=1", "jobs.c.steps=1", "jobs.d.steps=1"};
  Tables shared;
  Tables apart;
  const Simulated fast(text, one_step, shared);
  const Simulated slow(text, one_step + Sets{"simulation.fast_forward=false"}, apart);
  CHECK(fast["jobs.c.step_time_s"] < 0.99 * fast["jobs.a.step_time_s"]);
  for (const char* figure : {"end_s", "energy_j", "breakdown_s.pipeline_comm"})
    check_same_numbers(fast.of_jobs(figure), slow.of_jobs(figure), false);
  for (const char* column : {"links/mean_load", "links/peak_load", "series/utilization/compute_utilization"})
    check_same_numbers(shared[column], apart[column], false);
  for (const char* column : {"spans/start_s", "spans/end_s", "spans/job", "steps/end_s"})
    check_same_numbers(shared[column], apart[column], true);
}

TEST_CASE("a job that meets a rival does not take a like job's step") {
  const std::string text = std::string(like_jobs) + R"(
  b: {<<: *job, submit: 10 s, placement: {node_ids: [0, 4]}}
  c: {<<: *job, submit: 10 s, placement: {node_ids: [1, 5]}})";
  const Simulated fast(text);
  CHECK(fast["jobs.b.step_time_s"] > 1.01 * fast["jobs.a.step_time_s"]);
  check_same_numbers(fast.of_jobs("end_s"), Simulated(text, {"simulation.fast_forward=false"}).of_jobs("end_s"), false);
}

TEST_CASE("a leaf's uplinks can be sent what its NICs can move, and no more") {
  const auto ceilings = [](const Sets& sets) {
    const Cluster cluster(load_yaml(like_jobs, sets).scenario.cluster, 1);
    Numbers over_capacity;
    for (const auto& [trunk, most] : trunk_ceilings(cluster))
      over_capacity.push_back(most / cluster.capacities()[trunk]);
    return over_capacity;
  };
  check_same_numbers(ceilings({}), Numbers(6, 4 * 8 / 2.0), false);
  CHECK(ceilings({"cluster.fabric.routing=ecmp"}).empty());
}

}  // namespace clustersim
