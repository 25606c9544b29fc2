#include "topology/graph.h"

#include <set>

#include "sim/random.h"
#include "tests/support/catch.h"
#include "tests/topology/clusters.h"

namespace clustersim {
namespace {

// The arcs of every path from a vertex on, each with its distance from the end.
void collect_arcs(const Graph::Paths& paths, int vertex, std::set<std::pair<int, int>>& arcs) {
  const Graph::Paths::Vertex& here = paths.vertices[vertex];
  for (int i = here.first; i < here.last; ++i) {
    if (arcs.emplace(paths.steps[i].arc, here.distance).second) collect_arcs(paths, paths.steps[i].to, arcs);
  }
}

TEST_CASE("a search from both ends finds the paths that a search of the whole graph does") {
  constexpr int vertices = 24;
  std::vector<Graph::Edge> edges(GENERATE(15, 30, 70));  // from several pieces to many parallel paths
  for (std::size_t i = 0; i < edges.size(); ++i) {
    edges[i] = {static_cast<int>(mix(1, i) % vertices), static_cast<int>(mix(2, i) % vertices)};
  }
  const Graph graph(vertices, edges);
  std::int64_t work = 0;
  for (int to = 0; to < vertices; ++to) {
    const Graph::Paths whole = graph.paths_to(to);
    for (int from = 0; from < vertices; ++from) {
      const Graph::Paths pair = graph.paths_between(from, to, work);
      std::set<std::pair<int, int>> expected, found;
      collect_arcs(whole, from, expected);
      collect_arcs(pair, 0, found);
      REQUIRE(pair.vertices.front().distance == whole.vertices[from].distance);
      REQUIRE(found == expected);
    }
  }
}

TEST_CASE("a search across a tree looks at the switches on the way, and not at the whole tree") {
  constexpr int branches = 8, vertices = 1 + 8 + 64 + 512 + 4096;
  std::vector<Graph::Edge> edges(vertices - 1);
  for (int child = 1; child < vertices; ++child) edges[child - 1] = {child, (child - 1) / branches};
  std::int64_t work = 0;
  CHECK(Graph(vertices, edges).paths_between(vertices - 4096, vertices - 1, work).steps.size() == 8);
  CHECK(work < vertices / 10);
}

TEST_CASE("an all-to-all among a few leaves of a large fabric loads the links as each pair in turn does") {
  ClusterSpec spec = host_cluster(2048);
  spec.fabric.switch_ports = 8;
  spec.degraded_links = {{.from = "leaf0", .to = "spine0", .speed = 0.5}};
  const Cluster cluster(spec, 1);
  const std::vector<Endpoint> ends{{0, 1, 2, 0}, {1, 3, 1, 1}, {9, 2, 0, 2}, {2047, 0.5, 4, 3}};
  std::vector<LinkWeight> together, apart;
  cluster.route_all_pairs(ends, together);
  for (const Endpoint& from : ends) {
    for (const Endpoint& to : ends) {
      if (from.group != to.group) cluster.route_between_nics(from.nic, to.nic, from.sends * to.receives, apart);
    }
  }
  CHECK(std::ranges::equal(summed(together), summed(apart), [](const LinkWeight& a, const LinkWeight& b) {
    return a.link == b.link && a.weight == Approx(b.weight);
  }));
}

}  // namespace
}  // namespace clustersim
