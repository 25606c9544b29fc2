#include "sim/error.h"
#include "tests/support/catch.h"
#include "tests/topology/clusters.h"
#include "topology/views/survey.h"

namespace clustersim {
namespace {

constexpr double pcie5 = 32.0 * 16 / 8 * 128 / 130;  // GB/s

Cluster alone(const Server& server) { return {cluster_of(server, 1), 1}; }

TEST_CASE("each interconnect gives two GPUs its own rate") {
  CHECK(rate_of(alone(server_of(8, Interconnect::nvswitch, 0)), {{0, 5}}) == 450);
  CHECK(rate_of(alone(server_of(4, Interconnect::nvlink_mesh, 0)), {{0, 3}}) == 150);
  CHECK(rate_of(alone(server_of(4, Interconnect::nvlink_pairs, 0)), {{2, 3}}) == 450);
  CHECK_THAT(rate_of(alone(server_of(4, Interconnect::nvlink_pairs, 0)), {{1, 2}}), WithinRel(pcie5));
  CHECK_THAT(rate_of(alone(server_of(8, Interconnect::pcie, 0)), {{0, 7}}), WithinRel(pcie5));
  Server amd = server_of(GENERATE(2, 8), Interconnect::xgmi, 0);
  amd.gpu.peer_link = {{"xgmi"}, Bandwidth{448e9}, 7};
  CHECK(rate_of(alone(amd), {{0, 1}}) == 64);
}

TEST_CASE("a PCIe tree has nvidia-smi's classes, and its uplinks and sockets are shared") {
  Server server = server_of(16, Interconnect::pcie, 0);
  server.pcie = {.generation = 4, .lanes = 8, .switches = 8, .upper_switches = 4};
  server.cpu.socket_link = Bandwidth{20e9};
  const Cluster cluster = alone(server);
  CHECK(cluster.path(0, 0).kind == PathClass::same);
  CHECK(cluster.path(0, 1).kind == PathClass::pix);
  CHECK(cluster.path(0, 2).kind == PathClass::pxb);
  CHECK(cluster.path(0, 4).kind == PathClass::phb);
  CHECK(cluster.path(0, 8).kind == PathClass::sys);
  CHECK_THAT(rate_of(cluster, {{0, 1}}), WithinRel(pcie5 / 4));
  CHECK_THAT(rate_of(cluster, {{0, 4}, {1, 5}, {2, 6}, {3, 7}}), WithinRel(pcie5 / 2 / 4));
  CHECK(rate_of(cluster, {{0, 8}, {4, 12}}) == 10);
}

TEST_CASE("without peer-to-peer, data goes through host memory") {
  Server server = server_of(2, GENERATE(Interconnect::pcie, Interconnect::nvswitch), 0);
  server.p2p = false;
  server.cpu.memory_bandwidth = Bandwidth{80e9};
  const Cluster cluster = alone(server);
  CHECK(cluster.path(0, 1).through_host);
  CHECK(rate_of(cluster, {{0, 1}, {1, 0}}) == 20);  // two writes and two reads
}

TEST_CASE("the default PCIe tree carries every NIC's rate") {
  const auto interconnect = GENERATE(Interconnect::nvswitch, Interconnect::pcie);
  for (const auto& [nics, rate] : std::map<int, double>{{1, 50}, {2, 50}, {4, 100}, {8, 50}, {16, 25}, {32, 12.5}}) {
    const Cluster cluster(cluster_of(server_of(8, interconnect, nics, Bandwidth{rate * 1e9}), 2), 1);
    CHECK_THAT(rate_of(cluster, shifted(cluster, 8)), WithinRel(nics * rate / 8, 1e-12));
    CHECK_FALSE(cluster.path(0, 8).through_host);
  }
}

TEST_CASE("a GPU's PCIe link limits a faster NIC, with a warning, unless the GPU names no generation") {
  Server server = server_of(1, Interconnect::pcie, 1, Bandwidth{100e9});
  const Cluster limited(cluster_of(server, 2), 1);
  CHECK_THAT(rate_of(limited, {{0, 1}}), WithinRel(pcie5));
  CHECK_THAT(limited.warnings().lines().at(0), says("63 GB/s"));
  server.gpu.pcie_generation = 0;
  CHECK(rate_of(Cluster(cluster_of(server, 2), 1), {{0, 1}}) == 100);
}

TEST_CASE("without GPUDirect RDMA, a switch's uplink carries each byte twice") {
  ClusterSpec spec = dgx_cluster(2);
  SECTION("in the NIC") { spec.nodes[0].value.server.nics.gpudirect = false; }
  SECTION("in the fabric") { spec.fabric.technology.rdma = false; }
  const Cluster cluster(spec, 1);
  CHECK(cluster.path(0, 8).through_host);
  CHECK_THAT(rate_of(cluster, shifted(cluster, 8)), WithinRel(pcie5 / 4));
}

TEST_CASE("GPUs and NICs are paired") {
  const Cluster many(cluster_of(server_of(8, Interconnect::nvswitch, 32), 2), 1);
  CHECK(many.nics_near(9) == std::vector{36, 37, 38, 39});
  CHECK(many.gpu_near(39) == 9);
  const Cluster few(cluster_of(server_of(8, Interconnect::nvswitch, 2), 2), 1);
  CHECK(few.nics_near(7) == std::vector{1});
  CHECK(few.gpu_near(1) == 4);
}

TEST_CASE("too few lanes give a warning") {
  Server server = server_of(8, Interconnect::pcie, 0);
  server.cpu.pcie_lanes = 64;
  CHECK(alone(server).warnings().lines().empty());
  server.sockets = 1;
  CHECK_THAT(alone(server).warnings().lines().at(0), says("need 128 PCIe lanes of a CPU that has 64"));
}

TEST_CASE("a GPU on a CPU's module reaches its memory over the coherent link") {
  Server server = server_of(4, Interconnect::nvswitch, 4);
  server.gpu.coherent_link = {.rate = Bandwidth{100e9}, .gpus_per_cpu = 2};
  const Cluster cluster(cluster_of(server, 2), 1);
  std::vector<LinkWeight> trunks;
  cluster.route_to_host(3, 1, trunks);
  CHECK(rate_alone(summed(trunks), cluster.capacities()).value == 100e9);
  CHECK_FALSE(cluster.path(3, 7).through_host);
  CHECK(rate_of(cluster, shifted(cluster, 4)) == 50);
}

TEST_CASE("an NVLink domain spans servers, and the last may be part-filled") {
  ClusterSpec spec = cluster_of(server_of(4, Interconnect::nvswitch, 0), 18);
  NodeGroup& group = spec.nodes[0].value;
  group.nvlink_domain = 72;
  CHECK(rate_of(Cluster(spec, 1), {{0, 71}}) == 450);
  CHECK(bisection_bandwidth(Cluster(spec, 1)).value == 36 * 450e9);

  group.count = 20;
  CHECK_THROWS_WITH(Cluster(spec, 1), says("needs NICs"));
  group.server.nics.count = 4;
  CHECK(rate_of(Cluster(spec, 1), {{71, 72}}) == 50);
  CHECK(rate_of(Cluster(spec, 1), {{72, 79}}) == 450);

  spec.degraded_links = {{"node0/gpu0", "nvswitch0"}};
  CHECK(rate_of(Cluster(spec, 1), {{0, 71}}) == 50);
  CHECK_THAT(rate_of(Cluster(spec, 1), {{0, 1}}), WithinRel(pcie5));
}

TEST_CASE("time slices split the memory, and share the computing") {
  ClusterSpec spec = cluster_of(server_of(2, Interconnect::nvswitch, 2), 2);
  spec.nodes[0].value.server.gpu.memory = Bytes{80e9};
  CHECK(Cluster(spec, 1).shared_compute(0) == -1);
  spec.nodes[0].value.time_slices = 4;
  const Cluster cluster(spec, 1);
  CHECK(cluster.gpu_count() == 16);
  CHECK(cluster.physical_gpu_count() == 4);
  CHECK(cluster.gpu(5).memory.value == 20e9);
  CHECK(&cluster.gpu(0) == &cluster.gpu(15));
  CHECK(cluster.gpu_share(5) == 0.25);
  CHECK(cluster.shared_compute(4) == cluster.shared_compute(7));
  CHECK(cluster.shared_compute(4) != cluster.shared_compute(3));
  CHECK(cluster.shared_compute(4) != cluster.shared_compute(12));
  CHECK(cluster.capacities()[cluster.shared_compute(12)].value == 1);
  CHECK(demand_of(cluster, {{0, 3}}).empty());
  CHECK(rate_of(cluster, {{0, 8}, {1, 9}}) == 25);
}

}  // namespace
}  // namespace clustersim
