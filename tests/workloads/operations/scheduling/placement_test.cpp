#include <set>

#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

// The GPUs that a job held, in rank order.
std::vector<int> gpus_of(const Tables& trace, int job) {
  std::vector<int> gpus;
  for (std::size_t row = 0; row < trace["placements/job"].size(); ++row) {
    if (trace["placements/job"][row] == job) gpus.push_back(static_cast<int>(trace["placements/gpu"][row]));
  }
  return gpus;
}

std::set<int> nodes_of(const Tables& trace, int job, int gpus_per_node) {
  std::set<int> nodes;
  for (const int gpu : gpus_of(trace, job)) nodes.insert(gpu / gpus_per_node);
  return nodes;
}

TEST_CASE("placement packs, spreads and pins") {
  Tables trace;
  run_yaml(dgx_h100s(4, R"(
    a: {kind: fixed, gpus: 10, duration: 1 s}
    b: {kind: fixed, gpus: 4, duration: 1 s}
    c: {kind: fixed, gpus: 2, duration: 1 s, placement: {policy: spread}}
    d: {kind: fixed, gpus: 4, duration: 1 s, placement: {node_ids: [3, 2]}})"),
           {}, trace);
  CHECK(gpus_of(trace, 0) == std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  CHECK(gpus_of(trace, 1) == std::vector{12, 13, 14, 15});
  CHECK(gpus_of(trace, 2) == std::vector{16, 24});
  CHECK(gpus_of(trace, 3) == std::vector{26, 27, 18, 19});
}

TEST_CASE("fractions share a GPU") {
  const std::string one_gpu = on_servers("{gpu: h100-sxm, gpus: 1, interconnect: pcie}", 1, "");
  const std::string half = "gpu_fraction: 0.5";
  const Simulated run(one_gpu + fixed_job("a", 1, 10, 0, half) + fixed_job("b", 1, 30, 0, "gpu_fraction: 0.25") +
                      fixed_job("c", 1, 10, 0, half) + fixed_job("whole", 1, 10));
  CHECK(run.of_jobs("start_s") == Numbers{0, 0, 10, 30});
  CHECK_THAT(run["cluster.allocation"], within((5 + 7.5 + 5 + 10) / 40));

  const std::string late = one_gpu + fixed_job("a", 1, 10, 0, half) + fixed_job("whole", 1, 10) +
                           fixed_job("long", 1, 11, 0, half) + fixed_job("short", 1, 10, 0, half);
  CHECK(starts(late, {"scheduler.policy=easy-backfill"}) == Numbers{0, 10, 20, 0});
}

TEST_CASE("a job waits for its MIG profile") {
  const std::string jobs = fixed_job("a", 8, 10, 0, "placement: {mig: 3g.40gb}") +
                           fixed_job("b", 16, 10, 0, "placement: {mig: 2g.20gb}") +
                           fixed_job("c", 1, 10, 0, "placement: {mig: 3g.40gb}");
  const Simulated run(dgx_h100s(1, jobs), {"cluster.nodes.all.mig=[3g.40gb, 2g.20gb, 2g.20gb]"});
  CHECK(run.of_jobs("start_s") == Numbers{0, 0, 10});
  CHECK_THAT(run["cluster.allocation"], within((8 + 3 / 7.0) / 16));
}

TEST_CASE("slices in no MIG instance are idle") {
  const Simulated run(dgx_h100s(1, fixed_job("all", 16, 10)), {"cluster.nodes.all.mig=[3g.40gb, 3g.40gb]"});
  CHECK_THAT(run["cluster.gpu_time.idle"], within(1 / 7.0));
  CHECK_THAT(run["cluster.queue.fragmentation"], within(1));
}

TEST_CASE("a gang keeps to one type of GPU") {
  CHECK(starts("cluster: {nodes: {old: {server: dgx-a100, count: 2}, new: {server: dgx-h100, count: 2}}}\njobs:\n" +
               fixed_job("a", 8, 10) + fixed_job("b", 8, 20, 0, "placement: {group: new}") + fixed_job("c", 16, 10) +
               fixed_job("all", 32, 10)) == Numbers{0, 0, 10, 20});
}

TEST_CASE("topology-aware placement is best fit") {
  const auto nodes = [](int gpus, const std::string& policy) {
    const std::string jobs = fixed_job("others", 48, 10, 0, "placement: {node_ids: [0, 1, 2, 4, 8, 9]}") +
                             fixed_job("job", gpus, 1, 0, "placement: {policy: " + policy + "}");
    Tables trace;
    const Simulated run(dgx_h100s(16, jobs), {"cluster.fabric.nodes_per_leaf=4"}, trace);
    return nodes_of(trace, 1, 8);
  };
  CHECK(nodes(16, "pack") == std::set{3, 5});
  CHECK(nodes(16, "topology-aware") == std::set{10, 11});  // the fullest leaf that has room
  CHECK(nodes(24, "topology-aware") == std::set{5, 6, 7});
  // The emptiest leaf, and the best fit for the rest.
  CHECK(nodes(48, "topology-aware") == std::set{10, 11, 12, 13, 14, 15});
}

TEST_CASE("topology-aware placement waits for one NVLink domain") {
  const std::string text = R"(
cluster: {nodes: {compute: {server: gb200-nvl72-tray, count: 36, nvlink_domain: 72}}}
jobs:
  a: {kind: fixed, gpus: 32, duration: 20 s, placement: {node_ids: [0, 1, 2, 3, 4, 5, 6, 7]}}
  b: {kind: fixed, gpus: 32, duration: 10 s, placement: {node_ids: [18, 19, 20, 21, 22, 23, 24, 25]}}
  job: {kind: fixed, gpus: 64, duration: 1 s})";
  CHECK(Simulated(text)["jobs.job.start_s"] == 0);
  Tables trace;
  CHECK(Simulated(text, {"jobs.job.placement.policy=topology-aware"}, trace)["jobs.job.start_s"] == 10);
  CHECK(nodes_of(trace, 2, 4) == std::set{18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33});
}

TEST_CASE("two jobs placed on one uplink take twice as long") {
  const Simulated run(
      dgx_h100s(4, R"(
    a: {kind: collective, op: send-recv, size: 1 GB, gpus: 2, repeat: 50, placement: {node_ids: [0, 2]}}
    b: {kind: collective, op: send-recv, size: 1 GB, gpus: 2, repeat: 50, placement: {node_ids: [1, 3]}})"),
      {"cluster.fabric={nodes_per_leaf: 2, uplinks: {count: 1, rate: 100 Gb/s}}", "simulation.calibration=none"});
  CHECK_THAT(run["jobs.a.neighbour_slowdown"], within(2));
  CHECK_THAT(run["jobs.b.neighbour_slowdown"], within(2));
  CHECK_THAT(run["cluster.gpu_time.communicating"], within(4 / 32.0));
}

}  // namespace
}  // namespace clustersim
