#include <cmath>

#include "sim/error.h"
#include "tests/support/catch.h"
#include "tests/topology/clusters.h"
#include "topology/views/survey.h"

namespace clustersim {
namespace {

TEST_CASE("rail-optimized fabrics have the counts of NVIDIA's SuperPOD reference architectures") {
  const std::map<int, std::vector<double>> designs{
      {31, {8, 4, 0}},    {63, {16, 8, 0}},      {95, {24, 16, 0}},       {128, {32, 16, 0}},
      {256, {64, 32, 0}}, {512, {128, 128, 64}}, {1024, {256, 256, 128}}, {2048, {512, 512, 256}}};
  for (const auto& [nodes, switches] : designs) {
    const Figures figures = survey(Cluster(dgx_cluster(nodes, "rail-optimized"), 1));
    CHECK(switch_counts(figures) == switches);
    CHECK(number_at(figures, "cables") == nodes * 8 + switches[0] * 32 * (switches[2] > 0 ? 2 : 1));
    CHECK(number_at(figures, "bisection_bytes_per_s") == 8 * 50e9 * std::floor(nodes / 2.0));
  }
}

TEST_CASE("a leaf's ports are split by the oversubscription, rounded down") {
  ClusterSpec spec = host_cluster(168);
  spec.fabric.oversubscription = 2;
  const Cluster cluster(spec, 1);
  CHECK(cluster.nodes()[41].leaf == 0);
  CHECK(cluster.nodes()[42].leaf == 1);
  CHECK_THAT(cluster.oversubscription(), WithinRel(42.0 / 22));
  CHECK_THAT(rate_of(cluster, shifted(cluster, 42)), WithinRel(50 * 22.0 / 42, 1e-12));
  CHECK(switch_counts(survey(cluster)) == std::vector<double>{4, 2, 0});
  CHECK(bisection_bandwidth(cluster).value == 2 * 22 * 50e9);

  spec.nodes[0].value.count = 42;
  CHECK(Cluster(spec, 1).oversubscription() == 1);
}

TEST_CASE("nodes_per_leaf and uplinks size the leaves instead") {
  ClusterSpec spec = dgx_cluster(32);
  spec.fabric.nodes_per_leaf = 16;
  spec.fabric.uplinks = {8, Bandwidth{100e9}};
  const Cluster cluster(spec, 1);
  CHECK(cluster.oversubscription() == 8);
  CHECK_THAT(rate_of(cluster, shifted(cluster, 128)), WithinRel(50.0 / 8, 1e-12));
}

TEST_CASE("a full tree never blocks, however unevenly its cables divide, and no switch has too many") {
  for (const int ports : {4, 6, 10, 14}) {
    for (int hosts = 2; hosts < 330; hosts += 1 + hosts / 6) {
      INFO(ports << " ports, " << hosts << " hosts");
      ClusterSpec spec = host_cluster(hosts);
      spec.fabric.switch_ports = ports;
      const Cluster cluster(spec, 1);
      CHECK_THAT(rate_of(cluster, shifted(cluster, hosts / 2)), WithinRel(50, 1e-9));
      CHECK(most_cables_on_a_switch(cluster) <= ports);
    }
  }
}

TEST_CASE("dragonflies and tori keep within their switches' ports, and join all nodes") {
  for (const char* kind : {"dragonfly", "torus"}) {
    for (int hosts = 2; hosts < 600; hosts += 1 + hosts / 3) {
      INFO(kind << " of " << hosts);
      ClusterSpec spec = host_cluster(hosts, kind);
      spec.fabric.switch_ports = 16;
      const Cluster cluster(spec, 1);
      CHECK(most_cables_on_a_switch(cluster) <= 16);
      CHECK(rate_of(cluster, shifted(cluster, hosts / 2)) > 0);
    }
  }
}

TEST_CASE("a torus has the textbook's bisection and diameter") {
  ClusterSpec spec = host_cluster(64, "torus");
  spec.fabric.nodes_per_leaf = 1;
  spec.fabric.uplinks = {6, Bandwidth{10e9}};
  const Cluster cluster(spec, 1);
  CHECK(bisection_bandwidth(cluster).value == 2 * 4 * 4 * 10e9);
  CHECK(cluster.switch_hops(0, 2 * 16 + 2 * 4 + 2) == 7);
}

TEST_CASE("detours give two leaves of a dragonfly group all their uplinks") {
  ClusterSpec spec = host_cluster(20, "dragonfly");
  spec.fabric.switch_ports = 8;  // five leaves with one cable between every two
  const std::vector<std::pair<GpuId, GpuId>> pairs{{0, 4}, {1, 5}, {2, 6}, {3, 7}};
  spec.fabric.technology.adaptive_routing = GENERATE(true, false);
  CHECK(rate_of(Cluster(spec, 1), pairs) == 50);
  CHECK(Cluster(spec, 1).warnings().lines().empty());
  spec.fabric.routing = Routing::adaptive;
  CHECK(rate_of(Cluster(spec, 1), pairs) == 12.5);
  CHECK_THAT(Cluster(spec, 1).warnings().lines().at(0), says("non-minimal"));
}

TEST_CASE("a rail stays on its leaf; other traffic crosses the spines, or NVLink where there are none") {
  const Cluster optimized(dgx_cluster(4, "rail-optimized"), 1);
  CHECK(weight_by_tier(optimized, demand_of(optimized, {{3, 11}})) ==
        std::map<Tier, double>{{Tier::pcie, 4}, {Tier::nic, 2}});
  CHECK(weight_by_tier(optimized, demand_of(optimized, {{3, 12}}))[Tier::uplink] == 2);

  const Cluster only(dgx_cluster(64, "rail-only"), 1);
  CHECK(switch_counts(survey(only)) == std::vector<double>{8, 0, 0});
  std::vector<LinkWeight> relayed;
  only.route(3, 4, 1, relayed);
  only.route(4, 12, 1, relayed);
  CHECK(std::ranges::equal(demand_of(only, {{3, 12}}), summed(relayed), {}, &LinkWeight::link, &LinkWeight::link));
}

TEST_CASE("ECMP collides as balls in bins do, by the seed, and less with more queue pairs") {
  ClusterSpec spec = host_cluster(2048);
  spec.fabric.technology.adaptive_routing = false;
  const Cluster cluster(spec, 1);
  const Demand demand = demand_of(cluster, shifted(cluster, 32));
  const auto used = std::ranges::count_if(
      demand, [&](const LinkWeight& trunk) { return cluster.trunk_tiers()[trunk.link] == Cluster::uplink_tier(); });
  CHECK_THAT(static_cast<double>(used) / 4096, WithinAbs(1 - std::pow(31.0 / 32, 32), 0.02));

  const auto same_with = [&](std::uint64_t seed) {
    return std::ranges::equal(demand, demand_of(Cluster(spec, seed), shifted(cluster, 32)), {}, &LinkWeight::link,
                              &LinkWeight::link);
  };
  CHECK(same_with(1));
  CHECK_FALSE(same_with(2));
  spec.fabric.queue_pairs = 16;
  CHECK(rate_of(Cluster(spec, 1), shifted(cluster, 32)) > 2 * rate_of(cluster, shifted(cluster, 32)));
}

TEST_CASE("a very large all-to-all under ECMP keeps its load, and is as uneven as its connections make it") {
  ClusterSpec spec = host_cluster(2048);
  spec.fabric.routing = Routing::ecmp;
  const Cluster cluster(spec, 1);
  std::vector<Endpoint> ends;
  ends.reserve(2048);
  for (NicId nic = 0; nic < 2048; ++nic) ends.push_back({nic, 1, 1, nic});
  std::vector<LinkWeight> trunks;
  cluster.route_all_pairs(ends, trunks);
  CHECK_THAT(weight_by_tier(cluster, trunks)[Tier::uplink], WithinRel(2.0 * 2048 * (2048 - 32), 1e-9));
  // 2,016 connections are expected on each of 4,096 links, and the greatest of so many normal draws is near 3.6.
  const double fullest = std::ranges::max(trunks, {}, &LinkWeight::weight).weight;
  CHECK_THAT((fullest - 2016) / std::sqrt(2016), WithinAbs(3.7, 0.7));
}

TEST_CASE("adaptive routing loses only the capacity that is lost") {
  const int hosts = GENERATE(32, 64);  // two tiers, and three
  const double speed = GENERATE(0.0, 0.1, 0.5);
  ClusterSpec spec = host_cluster(hosts);
  spec.fabric.switch_ports = 8;
  spec.degraded_links = {{"leaf0", "spine2", speed}};
  const Cluster cluster(spec, 1);
  const int last = hosts - 1;
  CHECK_THAT(rate_of(cluster, {{0, last}, {1, last - 1}, {2, last - 2}, {3, last - 3}}),
             WithinRel(50 * (3 + speed) / 4, 1e-9));
  CHECK_THAT(rate_of(cluster, {{last, 0}, {last - 1, 1}, {last - 2, 2}, {last - 3, 3}}),
             WithinRel(50 * (3 + speed) / 4, 1e-9));
  CHECK_THAT(rate_of(cluster, {{4, last}, {5, last - 1}, {6, last - 2}, {7, last - 3}}), WithinRel(50, 1e-9));
  CHECK(number_at(survey(cluster), "cables") == hosts * (hosts == 32 ? 2 : 3));
}

TEST_CASE("one of several parallel cables can fail") {
  ClusterSpec spec = host_cluster(64);
  spec.degraded_links = {{"spine0", "leaf1", 0, 2}, {"spine0", "leaf1", 0.5, 4}};
  const Cluster cluster(spec, 1);
  CHECK_THAT(rate_of(cluster, shifted(cluster, 32)), WithinRel(50 * 28.0 / 32, 1e-9));
}

TEST_CASE("a GPU whose NIC has failed shares its neighbour's") {
  ClusterSpec spec = dgx_cluster(2);
  spec.degraded_links = {{"node0/nic3"}};
  const Cluster cluster(spec, 1);
  CHECK(cluster.nics_near(3) == std::vector{2});
  CHECK(cluster.working_nics(0).size() == 7);
  CHECK(rate_of(cluster, {{2, 10}, {3, 11}}) == 25);
}

TEST_CASE("a custom fabric spreads by the capacity of each way") {
  ClusterSpec spec = host_cluster(8, "custom");
  spec.fabric.switches = {"a", "b", "x", "y"};
  spec.fabric.links = {{"node[0-3]", "a"}, {"node[4-7]", "b"}, {"a", "x", 3},
                       {"a", "y"},         {"b", "x"},         {"b", "y", 1, Bandwidth{25e9}}};
  const Cluster cluster(spec, 1);
  CHECK_THAT(rate_of(cluster, shifted(cluster, 4)), WithinRel(75.0 / 4, 1e-9));
  CHECK(switch_counts(survey(cluster)) == std::vector<double>{2, 2, 0});
}

TEST_CASE("latency is counted for each link crossed, and efficiency for each link's capacity") {
  ClusterSpec spec = host_cluster(96);
  spec.fabric.technology.latency = Seconds{1};
  spec.fabric.technology.efficiency = 0.9;
  spec.nodes[0].value.server.pcie.technology.latency = Seconds{10};
  const Cluster cluster(spec, 1);
  std::vector<LinkWeight> trunks;
  CHECK(cluster.route(0, 1, 1, trunks).value == 42);
  CHECK(cluster.route(0, 63, 1, trunks).value == 44);
  CHECK_THAT(rate_of(cluster, {{0, 63}}), WithinRel(45, 1e-12));
}

TEST_CASE("hop shares count pairs of NICs") {
  const Figures figures = survey(Cluster(host_cluster(96), 1));
  const auto& hops = std::get<std::vector<Figures>>(figure_at(figures, "hops"));
  REQUIRE(hops.size() == 2);
  CHECK(number_at(hops[1], "switches") == 3);
  CHECK_THAT(number_at(hops[1], "share"), WithinRel(64.0 / 95, 1e-12));
}

}  // namespace
}  // namespace clustersim
