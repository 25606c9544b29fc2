// What is bought for the ports in use: racks, rails, and NICs with two ports.

#include <numeric>

#include "sim/error.h"
#include "tests/support/catch.h"
#include "tests/topology/clusters.h"

namespace clustersim {
namespace {

using Bill = std::vector<double>;

// Leaves, spines, cores and cables.
Bill bill_of(const ClusterSpec& spec) {
  const Figures figures = survey(Cluster(spec, 1));
  Bill bill = switch_counts(figures);
  bill.push_back(number_at(figures, "cables"));
  return bill;
}

ClusterSpec in_domains(int count, int domain, const std::string& kind, int gpus = 8) {
  ClusterSpec spec = cluster_of(server_of(gpus, Interconnect::nvswitch, gpus), count, kind);
  spec.nodes[0].value.nvlink_domain = domain;
  return spec;
}

ClusterSpec with_two_ports(ClusterSpec spec, bool dual_homed) {
  spec.nodes[0].value.server.nics.ports = 2;
  spec.fabric.dual_homed = dual_homed;
  return spec;
}

// In GB/s, when every port sends to the one whose number is `factor` times its own plus `step`.
double permuted_rate(const Cluster& cluster, int factor, int step) {
  const int ports = cluster.nodes().back().first_nic + cluster.nodes().back().nics;
  while (std::gcd(factor, ports) > 1) ++factor;
  std::vector<LinkWeight> trunks;
  for (NicId nic = 0; nic < ports; ++nic) cluster.route_between_nics(nic, (nic * factor + step) % ports, 1, trunks);
  return rate_alone(summed(trunks), cluster.capacities()).value / 1e9;
}

TEST_CASE("a partly filled leaf has uplinks for its NICs") {
  CHECK(bill_of(dgx_cluster(9)) == Bill{3, 2, 0, 2 * 72});
  CHECK(bill_of(dgx_cluster(17)) == Bill{5, 3, 0, 2 * 136});
  CHECK(bill_of(dgx_cluster(2, "rail-optimized")) == Bill{8, 1, 0, 2 * 16});
  CHECK(bill_of(dgx_cluster(16, "rail-optimized")) == Bill{8, 2, 0, 2 * 128});
  CHECK(bill_of(dgx_cluster(16, "rail-only")) == Bill{8, 0, 0, 128});
}

TEST_CASE("rails whose NICs would all fit on one leaf get a warning") {
  const std::string kind = GENERATE("rail-optimized", "rail-only");
  CHECK_THAT(Cluster(dgx_cluster(2, kind), 1).warnings().lines().at(0), says("8 leaves for only 16 cables"));
  CHECK(Cluster(dgx_cluster(5, kind), 1).warnings().lines().empty());
}

TEST_CASE("a partly filled pod has spines for its leaves") {
  ClusterSpec spec = host_cluster(40);  // two pods of 4 leaves, and one of 2
  spec.fabric.switch_ports = 8;
  CHECK(bill_of(spec) == Bill{10, 4 + 4 + 2, 8, 3 * 40});
}

TEST_CASE("stated leaves and uplinks are obeyed, however few the nodes") {
  ClusterSpec spec = dgx_cluster(2, "rail-optimized");
  spec.fabric.nodes_per_leaf = 32;
  CHECK(bill_of(spec) == Bill{8, 1, 0, 16 + 16});
  spec.fabric.nodes_per_leaf = 0;
  spec.fabric.uplinks.count = 4;
  CHECK(bill_of(spec) == Bill{8, 1, 0, 16 + 8 * 4});
}

TEST_CASE("a tree keeps to its oversubscription and its ports, wherever the cluster ends") {
  const std::string kind = GENERATE("fat-tree", "rail-optimized");
  const int ports = GENERATE(6, 12, 18);
  const int ratio = GENERATE(1, 2);
  const int domain = GENERATE(2, 10);
  for (int nodes = 7; nodes < 130; nodes += 2 + nodes / 2) {
    INFO(kind << ", " << ports << " ports, " << ratio << ":1, " << nodes << " nodes in domains of " << domain);
    ClusterSpec spec = in_domains(nodes, domain, kind, 2);
    spec.fabric.switch_ports = ports;
    spec.fabric.oversubscription = ratio;
    const Cluster cluster(spec, 1);
    CHECK(most_cables_on_a_switch(cluster) <= ports);
    CHECK(cluster.oversubscription() <= ratio);
    for (const int factor : {1, 7}) CHECK(permuted_rate(cluster, factor, nodes) > 50.0 / ratio - 1e-6);
  }
}

TEST_CASE("leaves follow racks") {
  ClusterSpec spec = in_domains(198, 72, "fat-tree", 4);
  spec.fabric.oversubscription = 2;
  const Cluster cluster(spec, 1);
  for (NicId nic = 0; nic < 198 * 4; nic += 5) CHECK(cluster.leaf_of(nic) - cluster.leaf_of(0) == nic / 36);
  CHECK(cluster.oversubscription() == 2);

  // A leaf for each rail of each rack.
  CHECK(bill_of(in_domains(8 * 18, 72, "rail-optimized", 4)) == Bill{32, 9, 0, 2 * 576});
}

TEST_CASE("rails can span an NVLink domain") {
  ClusterSpec spec = in_domains(12, 32, "rail-only");
  spec.fabric.rails = 16;
  spec.fabric.switch_ports = 8;
  CHECK(bill_of(spec) == Bill{16, 0, 0, 96});
  spec.degraded_links = {{"node5/nic1"}, {"node8/nic0"}, {"node10/nic0"}};
  const Cluster cluster(spec, 1);
  CHECK(cluster.rail_of(4 * 8 + 11) == 11);
  CHECK(cluster.rail_of(4 * 8 + 19) == 3);
  CHECK(cluster.number_in_node(4 * 8 + 11) == 3);
  CHECK(cluster.nics_connected(3, 19));
  CHECK_FALSE(cluster.nics_connected(3, 11));
  CHECK(cluster.nics_on_rail(7, 10) == std::vector{7 * 8 + 2});
  CHECK(cluster.nics_on_rail(6, 10) == std::vector{5 * 8 + 2, 7 * 8 + 2});
  CHECK(cluster.nics_on_rail(5, 9) == std::vector{7 * 8 + 1});
  CHECK(cluster.nics_on_rail(9, 0).empty());

  spec.fabric.rails = 64;
  CHECK_THROWS_WITH(Cluster(spec, 1), says("the largest has 32"));
}

TEST_CASE("a server may have several NICs on a rail") {
  ClusterSpec spec = dgx_cluster(4, "rail-only");
  spec.fabric.rails = 2;
  spec.fabric.nodes_per_leaf = 4;
  CHECK(bill_of(spec) == Bill{2, 0, 0, 32});
  CHECK(Cluster(spec, 1).nics_on_rail(1, 1) == std::vector{9, 11, 13, 15});
}

// Table 7 of "From ATOP to ZCube" (SIGCOMM 2025), for 1,024 GPUs.
TEST_CASE("rail-optimized, rail-only and dual-homed fabrics have their published counts") {
  const auto totals = [](ClusterSpec spec, int ports) {
    spec.fabric.switch_ports = ports;
    const Bill bill = bill_of(spec);
    return Bill{bill[0] + bill[1] + bill[2], bill[3]};
  };
  CHECK(totals(dgx_cluster(128, "rail-optimized"), 32) == Bill{160, 3072});
  CHECK(totals(dgx_cluster(128, "rail-only"), 32) == Bill{96, 2048});
  // The table has half as many uplinks, at twice the rate.
  CHECK(totals(with_two_ports(dgx_cluster(128, "rail-optimized"), true), 64) == Bill{96, 2048 + 2 * 1024});
}

TEST_CASE("a NIC's ports share its rate, its rail and, unless dual-homed, its leaf") {
  const std::string kind = GENERATE("fat-tree", "rail-optimized", "rail-only", "dragonfly", "torus");
  const bool dual_homed = GENERATE(false, true);
  const Cluster cluster(with_two_ports(dgx_cluster(12, kind), dual_homed), 1);
  const std::vector<NicId> ports = cluster.nics_near(8 + 3);
  REQUIRE(ports.size() == 2);
  for (const NicId port : ports) {
    CHECK(cluster.device_name(cluster.device_of_nic(port)) == "node1/nic3");
    CHECK(cluster.gpu_near(port) == 8 + 3);
  }
  CHECK(cluster.nics_on_rail(1, 3) == ports);
  CHECK((cluster.leaf_of(ports[0]) != cluster.leaf_of(ports[1])) == dual_homed);
  CHECK(cluster.nics_connected(ports[0], ports[1]));
  const Figures figures = survey(cluster);
  CHECK(number_at(figures, "nics") == 96);
  CHECK(number_at(figures, "cables_by_tier.nic") == 2 * 96);
  if (kind == "fat-tree") CHECK(bisection_bandwidth(cluster).value == 48 * 50e9);
}

TEST_CASE("a dual-homed NIC outlives a leaf or a port") {
  ClusterSpec spec = with_two_ports(dgx_cluster(2), true);
  spec.degraded_links = {GENERATE(DegradedLink{"leaf0"}, DegradedLink{"node0/nic2", "leaf0"},
                                  DegradedLink{.from = "node0/nic2", .cables = 1})};
  const Cluster cluster(spec, 1);
  CHECK(cluster.nics_near(2) == std::vector{8 + 2});
  CHECK(rate_of(cluster, {{2, 10}}) == 25);

  spec.degraded_links = {{"node0/nic3"}};
  CHECK(Cluster(spec, 1).nics_near(3) == std::vector{2, 8 + 2});
}

TEST_CASE("a custom link takes all of a NIC's ports, or one when dual-homed") {
  ClusterSpec spec = with_two_ports(host_cluster(2, "custom"), false);
  spec.fabric.switches = {"a", "b"};
  spec.fabric.links = {{"node[0-1]", "a"}, {"a", "b"}};
  CHECK(bill_of(spec) == Bill{1, 1, 0, 5});
  spec.fabric.links.push_back({"node[0-1]", "b"});
  CHECK_THROWS_WITH(Cluster(spec, 1), says("dual_homed"));
  spec.fabric.dual_homed = true;
  CHECK(bill_of(spec) == Bill{2, 0, 0, 5});
}

}  // namespace
}  // namespace clustersim
