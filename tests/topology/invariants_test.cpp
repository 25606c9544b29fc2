// What must hold on every fabric under every routing, checked on the physical links rather than on trunks.

#include <cmath>
#include <deque>
#include <numeric>

#include "sim/error.h"
#include "tests/support/catch.h"
#include "tests/topology/clusters.h"

namespace clustersim {
namespace {

ClusterSpec small_fabric(const std::string& kind, int nodes, int ports) {
  ClusterSpec spec = cluster_of(server_of(2, Interconnect::nvswitch, 2), nodes, kind);
  spec.fabric.switch_ports = ports;
  return spec;
}

ClusterSpec with_faults(ClusterSpec spec, std::vector<DegradedLink> links) {
  spec.degraded_links = std::move(links);
  return spec;
}

ClusterSpec uneven_custom_fabric() {
  ClusterSpec spec = small_fabric("custom", 7, 64);
  spec.fabric.switches = {"a", "b", "c", "island", "x", "y"};
  spec.fabric.links = {{"node[0-1]", "a"},
                       {"node[2-3]/nic0", "b"},
                       {"c", "node[2-4]/nic1"},
                       {"node[5-6]", "island"},
                       {"a", "x", 3},
                       {"a", "y"},
                       {"b", "x"},
                       {"b", "y", 2, Bandwidth{25e9}},
                       {"c", "y"},
                       {"b", "c"}};
  return spec;
}

ClusterSpec mixed_servers() {
  ClusterSpec spec = small_fabric("rail-only", 3, 8);
  spec.nodes.push_back({"wide", {server_of(2, Interconnect::xgmi, 6, Bandwidth{12.5e9}), 2}});
  spec.nodes.push_back({"narrow", {server_of(3, Interconnect::pcie, 1), 2}});
  spec.nodes.push_back({"rack", {.server = server_of(2, Interconnect::nvswitch, 2), .count = 3, .nvlink_domain = 4}});
  spec.nodes[2].value.server.p2p = false;
  return spec;
}

// In these, no class of switches can pass on less than it is sent, so adaptive routing splits evenly at each switch.
Registry<ClusterSpec> regular_fabrics() {
  return {{"one switch", small_fabric("single-switch", 4, 8)},
          {"two tiers", small_fabric("fat-tree", 7, 10)},
          {"three tiers", small_fabric("fat-tree", 14, 6)},
          {"four tiers", small_fabric("fat-tree", 10, 4)},
          {"rails", small_fabric("rail-optimized", 11, 6)},
          {"rails only", small_fabric("rail-only", 9, 6)},
          {"torus", [] {
             ClusterSpec spec = small_fabric("torus", 12, 8);
             spec.fabric.nodes_per_leaf = 1;
             spec.fabric.uplinks.count = 4;
             spec.fabric.dimensions = {4, 3};
             return spec;
           }()}};
}

Registry<ClusterSpec> all_fabrics() {
  Registry<ClusterSpec> fabrics = regular_fabrics();
  fabrics.insert(
      fabrics.end(),
      {{"dragonfly", small_fabric("dragonfly", 15, 8)},
       {"padded torus", small_fabric("torus", 13, 12)},
       {"custom", uneven_custom_fabric()},
       {"mixed servers", mixed_servers()},
       {"faults",
        with_faults(small_fabric("fat-tree", 14, 6),
                    {{"leaf0", "spine1"}, {"leaf4", "spine3", 0.25}, {"core0"}, {"node1/nic0"}, {"node2/gpu0"}})},
       {"cut in two", with_faults(small_fabric("fat-tree", 7, 10), {{"leaf1", "spine0"}, {"leaf1", "spine1"}})},
       {"rails cut", with_faults(small_fabric("rail-only", 4, 6), {{"node0/nic0"}, {"node1/nic1"}})}});
  return fabrics;
}

// A trunk's load is shared equally by its links.
std::vector<double> link_loads(const Cluster& cluster, const std::vector<LinkWeight>& trunks) {
  std::vector<double> by_trunk(cluster.capacities().size());
  for (const auto& [trunk, weight] : trunks) by_trunk[trunk] += weight;
  std::vector<double> loads;
  for (const Link& link : cluster.links()) loads.push_back(by_trunk[link.trunk] / cluster.trunk_widths()[link.trunk]);
  return loads;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

// Over the physical links of the fabric.
std::vector<int> distances_to(const Cluster& cluster, int device) {
  std::vector<int> distances(cluster.device_count(), -1);
  distances[device] = 0;
  const std::vector<Link> links = cluster.links();
  for (std::deque<int> queue{device}; !queue.empty(); queue.pop_front()) {
    for (const Link& link : links) {
      if (link.tier < static_cast<int>(Tier::nic) || link.to != queue.front() || distances[link.from] >= 0) continue;
      distances[link.from] = distances[link.to] + 1;
      queue.push_back(link.from);
    }
  }
  return distances;
}

std::vector<double> even_spread(const Cluster& cluster, int from, const std::vector<int>& distances) {
  const auto links = cluster.links();
  const auto onward = [&](const Link& link) {
    return link.tier >= static_cast<int>(Tier::nic) && distances[link.from] > 0 &&
           distances[link.to] == distances[link.from] - 1;
  };
  std::vector<int> exits(distances.size());
  for (const Link& link : links) exits[link.from] += static_cast<int>(onward(link));
  std::vector<double> arriving(distances.size());
  std::vector<double> loads(links.size());
  arriving[from] = 1;
  for (int distance = distances[from]; distance > 0; --distance) {
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (distances[links[i].from] != distance || !onward(links[i])) continue;
      arriving[links[i].to] += loads[i] = arriving[links[i].from] / exits[links[i].from];
    }
  }
  return loads;
}

std::vector<NicId> all_working_nics(const Cluster& cluster) {
  std::vector<NicId> nics;
  for (NodeId node = 0; node < std::ssize(cluster.nodes()); ++node) {
    for (const NicId nic : cluster.working_nics(node)) nics.push_back(nic);
  }
  return nics;
}

template <class Check>
void on_every_fabric(const Check& check) {
  for (auto [name, spec] : all_fabrics()) {
    for (const auto& routing : routing_names()) {
      INFO(name << ", " << routing.name);
      spec.fabric.routing = routing.value;
      spec.fabric.queue_pairs = 2;
      check(Cluster(spec, 7));
    }
  }
}

TEST_CASE("trunks are made of like links") {
  on_every_fabric([](const Cluster& cluster) {
    std::vector<int> widths(cluster.capacities().size());
    bool alike = true;
    for (const Link& link : cluster.links()) {
      ++widths[link.trunk];
      alike =
          alike && link.tier == cluster.trunk_tiers()[link.trunk] &&
          std::abs(link.nominal * cluster.trunk_widths()[link.trunk] / cluster.capacities()[link.trunk] - 1) < 1e-12;
    }
    CHECK(alike);
    CHECK(std::ranges::equal(widths, cluster.trunk_widths()));
  });
}

TEST_CASE("what a GPU sends arrives, exactly when the two are connected, and both ways") {
  on_every_fabric([](const Cluster& cluster) {
    double leak = 0;
    for (GpuId from = 0; from < cluster.gpu_count(); ++from) {
      for (GpuId to = from % 3; to < cluster.gpu_count(); to += 3) {
        std::vector<LinkWeight> trunks;
        if (!cluster.connected(std::vector{from, to})) {
          CHECK_THROWS_WITH(cluster.route(from, to, 1, trunks), says("cannot reach"));
          CHECK_THROWS_AS(cluster.route(to, from, 1, trunks), InputError);
          continue;
        }
        cluster.route(from, to, 3, trunks);
        const std::vector<double> loads = link_loads(cluster, trunks);
        std::vector<double> surplus(cluster.device_count());
        surplus[cluster.device_of(from)] += 3;
        surplus[cluster.device_of(to)] -= 3;
        const std::vector<Link> links = cluster.links();
        const Link* link = links.data();
        for (const double load : loads) {
          surplus[link->from] -= load;
          surplus[link++->to] += load;
        }
        for (const double amount : surplus) leak += std::abs(amount);
      }
    }
    CHECK(leak < 1e-9);
  });
}

TEST_CASE("hop counts are those of a search over the cables, and minimal routes are no longer") {
  on_every_fabric([](const Cluster& cluster) {
    const std::vector<NicId> nics = all_working_nics(cluster);
    int wrong = 0;
    for (std::size_t i = 0; i < nics.size(); i += 5) {
      const std::vector<int> distances = distances_to(cluster, cluster.device_of_nic(nics[i]));
      for (const NicId from : nics) {
        const int cables = distances[cluster.device_of_nic(from)];
        if (cables == 0) continue;
        wrong += static_cast<int>(cluster.switch_hops(from, nics[i]) != std::max(0, cables - 1));
        if (cables < 0 || cluster.spec().fabric.routing == Routing::non_minimal) continue;
        std::vector<LinkWeight> trunks;
        cluster.route_between_nics(from, nics[i], 1, trunks);
        double length = 0;
        for (const LinkWeight& trunk : trunks) length += trunk.weight;
        wrong += static_cast<int>(std::abs(length - cables) > 1e-9);
      }
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("adaptive routing on trunks equals an even spread over the cables, and so does the mean of ECMP") {
  for (auto [name, spec] : regular_fabrics()) {
    INFO(name);
    const Cluster adaptive(spec, 1);
    spec.fabric.routing = Routing::ecmp;
    const Cluster ecmp(spec, 1);
    const std::vector<int> distances = distances_to(adaptive, adaptive.device_of_nic(1));
    const std::vector<NicId> nics = all_working_nics(adaptive);
    double difference = 0;
    for (const NicId from : nics) {
      if (from == 1 || !adaptive.nics_connected(from, 1)) continue;
      std::vector<LinkWeight> trunks;
      adaptive.route_between_nics(from, 1, 1, trunks);
      difference += largest_difference(link_loads(adaptive, trunks),
                                       even_spread(adaptive, adaptive.device_of_nic(from), distances));
    }
    CHECK(difference < 1e-9);

    constexpr int connections = 2500;  // a standard error of at most 0.01
    std::vector<LinkWeight> trunks;
    for (int i = 0; i < connections; ++i) ecmp.route_between_nics(nics.back(), 1, 1.0 / connections, trunks, i);
    CHECK(largest_difference(link_loads(ecmp, trunks), even_spread(ecmp, ecmp.device_of_nic(nics.back()), distances)) <
          0.04);
  }
}

TEST_CASE("all pairs at once load the links as each pair in turn does") {
  on_every_fabric([](const Cluster& cluster) {
    if (cluster.spec().fabric.routing == Routing::non_minimal) return;
    std::vector<Endpoint> ends;
    for (const NicId nic : all_working_nics(cluster)) {
      if (ends.empty() || cluster.nics_connected(nic, ends.front().nic))
        ends.push_back({nic, nic % 3 * 0.7, nic % 4 * 1.1, nic / 5});
    }
    std::vector<LinkWeight> together;
    std::vector<LinkWeight> apart;
    cluster.route_all_pairs(ends, together, 5);
    for (const Endpoint& from : ends) {
      for (const Endpoint& to : ends) {
        if (from.group != to.group) cluster.route_between_nics(from.nic, to.nic, from.sends * to.receives, apart, 5);
      }
    }
    CHECK(largest_difference(link_loads(cluster, together), link_loads(cluster, apart)) < 1e-9);
  });
}

TEST_CASE("a reduction in the switches puts one connection on each NIC's cable, and no more on any other") {
  on_every_fabric([](const Cluster& cluster) {
    std::vector<NicId> nics = all_working_nics(cluster);
    std::erase_if(nics, [&, first = nics.front()](NicId nic) { return !cluster.nics_connected(nic, first); });
    std::vector<LinkWeight> trunks;
    cluster.route_switch_tree(nics, 1, trunks);
    CHECK(weight_by_tier(cluster, trunks)[Tier::nic] == 2.0 * static_cast<double>(nics.size()));
    CHECK(std::ranges::max(link_loads(cluster, trunks)) == 1);
  });
}

}  // namespace
}  // namespace clustersim
