// Plans that are shifted from one group to another, against a Communicator for each group.

#include "workloads/performance/collectives/concurrent_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tests/support/catch.h"
#include "tests/support/collectives.h"

namespace clustersim {
namespace {

Transfer planned_alone(const CollectiveBench& bench, std::span<const GpuId> gpus, GroupOp operation, Bytes size) {
  const auto& [cluster, library] = bench;
  if (operation.kind == GroupOp::Kind::send) return plan_send(cluster, library, gpus[0], gpus[1], size);
  if (operation.kind == GroupOp::Kind::collective) {
    return Communicator(cluster, library, {gpus.begin(), gpus.end()}).plan(operation.op, size).transfer;
  }
  std::vector<LinkWeight> links;
  const Seconds latency = cluster.route_to_host(gpus[0], 1, links);
  return {shared_demand(std::move(links)), size, latency};
}

using BytesByLink = std::map<LinkId, double>;

void add_bytes_of(const Transfer& transfer, BytesByLink& bytes) {
  for (const auto& [link, weight] : *transfer.demand) bytes[link] += transfer.bytes.value * weight;
}

bool nearly_equal(double a, double b) { return a == b || std::abs(a - b) <= 1e-9 * std::abs(b); }

void check_against_each_group(const CollectiveBench& bench, GroupPlanner& planner, const EqualGroups& gpus,
                              GroupOp operation, Bytes size) {
  INFO(fmt::format("groups of {}, kind {}, {}, {} B", gpus.size, static_cast<int>(operation.kind),
                   name_of(operation.op), size.value));
  std::vector<Transfer> each;
  BytesByLink expected;
  Seconds latency;
  Seconds at_limit;
  double fastest = HUGE_VAL;
  for (int group = 0; group < gpus.count(); ++group) {
    const Transfer& own = each.emplace_back(planned_alone(bench, gpus[group], operation, size));
    add_bytes_of(own, expected);
    latency = std::max(latency, own.latency);
    at_limit = std::max(at_limit, own.bytes / own.limit);
    fastest = std::min(fastest, bench.seconds(own));
  }
  const auto beside_others = [&](const Transfer& own) {
    double wire = (own.bytes / own.limit).value;
    for (const auto& [link, weight] : *own.demand)
      wire = std::max(wire, expected[link] / bench.cluster.capacities()[link].value);
    return wire + own.latency.value;
  };

  ConcurrentGroups& groups = planner.of(gpus);
  CHECK(std::ranges::equal(groups.times(operation, size), each, nearly_equal, &Seconds::value, beside_others));
  const Transfer together = groups.together(operation, size);
  BytesByLink bytes;
  add_bytes_of(together, bytes);
  CHECK(std::ranges::equal(bytes, expected,
                           [](auto a, auto b) { return a.first == b.first && nearly_equal(a.second, b.second); }));
  CHECK(nearly_equal(together.latency.value, latency.value));
  CHECK(nearly_equal((together.bytes / together.limit).value, at_limit.value));
  CHECK(nearly_equal(bench.seconds(groups.fastest(operation, size)), fastest));
}

// Groups of `size` GPUs that are `stride` apart, from `first` on and round the cluster.
EqualGroups strided_groups(int all, int first, int size, int stride) {
  EqualGroups groups{size};
  for (int block = 0; block + size * stride <= all; block += size * stride) {
    for (int i = 0; i < size * stride; ++i)
      groups.members.push_back((first + block + i / size + i % size * stride) % all);
  }
  return groups;
}

TEST_CASE("Groups planned together are as if each were planned alone") {
  const std::string four = "server: {gpus: 4, gpu: h100-sxm, interconnect: nvswitch, nics: {count: 4, rate: 400 Gb/s}}";
  const std::string pcie = "server: {gpus: 4, gpu: l40s, interconnect: pcie, nics: {count: 2, rate: 100 Gb/s}}";
  const std::string alike = "nodes: {a: {count: 12, " + four + "}}, ";
  const std::string racks = "nodes: {a: {count: 12, nvlink_domain: 8, " + four + "}}, ";
  const std::string mixed = "nodes: {a: {count: 6, " + four + "}, b: {count: 6, " + pcie + "}}, ";
  const std::string faults =
      ", degraded_links: [{from: node1/nic0, speed: 0}, {from: node5/nic1, speed: 0.5}, {from: node8/gpu2, speed: 0.5},"
      " {from: leaf1, to: spine0, speed: 0.1}]";
  const std::vector<std::string> clusters{
      alike + "fabric: {kind: rail-optimized, switch_ports: 8}",
      alike + "fabric: {kind: rail-optimized, switch_ports: 8, sharp: true}" + faults,
      alike + "fabric: {kind: fat-tree, nodes_per_leaf: 3, oversubscription: 2, routing: ecmp}" + faults,
      racks + "fabric: {kind: rail-only}",
      mixed + "fabric: {kind: fat-tree, nodes_per_leaf: 3, technology: roce, routing: ecmp}",
  };
  for (const std::string& yaml : clusters) {
    INFO(yaml);
    const CollectiveBench bench("{" + yaml + "}", "builtin");
    GroupPlanner planner(bench.cluster, bench.library);
    const auto check = [&](const EqualGroups& gpus, GroupOp operation) {
      for (const Bytes size : {Bytes{1e3}, Bytes{1e9}}) check_against_each_group(bench, planner, gpus, operation, size);
    };
    using enum CollectiveOp;
    for (const auto& [first, size, stride] : {std::array{0, 4, 1}, {2, 8, 1}, {4, 3, 4}}) {
      for (const CollectiveOp op : {all_reduce, all_gather, reduce_scatter, all_to_all, send_recv})
        check(strided_groups(48, first, size, stride), {GroupOp::Kind::collective, op});
      planner.forget_unused();
    }
    for (const int stride : {1, 6, 8}) check(strided_groups(48, 0, 2, stride), {GroupOp::Kind::send});
    check(strided_groups(48, 0, 1, 1), {GroupOp::Kind::to_host});
  }
}

TEST_CASE("Only one group of a shape is planned, and groups that come again are not routed again") {
  const CollectiveBench bench("{nodes: {a: {count: 64, server: dgx-h100}}, fabric: {kind: fat-tree, routing: ecmp}}");
  const GroupOp all_reduce{GroupOp::Kind::collective, CollectiveOp::all_reduce};
  const auto effort_for = [&](int gpus) {
    GroupPlanner planner(bench.cluster, bench.library);
    planner.of(strided_groups(gpus, 0, 8, 1)).together(all_reduce, Bytes{1e9});
    return planner.effort();
  };
  CHECK(effort_for(512) < 16 * effort_for(8));

  GroupPlanner planner(bench.cluster, bench.library);
  const EqualGroups gpus = strided_groups(512, 0, 4, 8);
  const Transfer first = planner.of(gpus).together(all_reduce, Bytes{1e9});
  const std::int64_t hashed = bench.cluster.hashed_paths();
  planner.forget_unused();
  CHECK(planner.of(gpus).together(all_reduce, Bytes{2e9}).demand == first.demand);
  CHECK(bench.cluster.hashed_paths() == hashed);
}

}  // namespace
}  // namespace clustersim
