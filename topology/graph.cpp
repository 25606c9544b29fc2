#include "topology/graph.h"

#include <bit>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <cmath>
#include <unordered_map>

#include "sim/random.h"

namespace clustersim {
namespace {

struct ArcNumber {
  int arc;
};

using Rows = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, ArcNumber, boost::no_property,
                                                std::uint32_t, std::uint32_t>;

Rows rows_of(int vertices, const std::vector<Graph::Edge>& edges) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ends;
  std::vector<ArcNumber> arcs;
  for (int edge = 0; edge < std::ssize(edges); ++edge) {
    if (edges[edge].capacity <= 0) continue;
    ends.emplace_back(edges[edge].a, edges[edge].b);
    ends.emplace_back(edges[edge].b, edges[edge].a);
    arcs.insert(arcs.end(), {{2 * edge}, {2 * edge + 1}});
  }
  return {boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), arcs.begin(),
          static_cast<std::uint32_t>(vertices)};
}

class PathRecorder : public boost::default_bfs_visitor {
 public:
  explicit PathRecorder(Graph::Paths& paths) : paths_(&paths) {}

  void examine_vertex(Rows::vertex_descriptor vertex, const Rows& /*rows*/) const {
    paths_->vertices[vertex].first = paths_->vertices[vertex].last = static_cast<int>(paths_->arcs.size());
  }
  void examine_edge(Rows::edge_descriptor edge, const Rows& rows) const {
    Graph::Paths::Vertex& from = paths_->vertices[source(edge, rows)];
    Graph::Paths::Vertex& to = paths_->vertices[target(edge, rows)];
    if (to.distance < 0) to.distance = from.distance + 1;
    if (to.distance >= from.distance) return;
    paths_->arcs.push_back(rows[edge].arc);
    ++from.last;
  }

 private:
  Graph::Paths* paths_;
};

template <class Visitor>
void search_from(const Rows& rows, int root, std::vector<boost::default_color_type>& colors, Visitor visitor) {
  boost::queue<Rows::vertex_descriptor> queue;
  boost::breadth_first_visit(rows, static_cast<Rows::vertex_descriptor>(root), queue, visitor, colors.data());
}

}  // namespace

struct Graph::Adjacency {
  Rows rows;
};

Graph::Graph(int vertices, std::vector<Edge> edges)
    : vertices_(vertices), edges_(std::move(edges)), adjacency_(new Adjacency{rows_of(vertices, edges_)}) {}
Graph::Graph(Graph&&) noexcept = default;
Graph::~Graph() = default;

std::vector<int> Graph::arcs_from(int vertex) const {
  const Rows& rows = adjacency_->rows;
  std::vector<int> arcs;
  for (auto [edge, end] = out_edges(static_cast<Rows::vertex_descriptor>(vertex), rows); edge != end; ++edge) {
    arcs.push_back(rows[*edge].arc);
  }
  return arcs;
}

Graph::Paths Graph::paths_to(int vertex) const {
  Paths paths{std::vector<Paths::Vertex>(vertices_), {}};
  paths.vertices[vertex].distance = 0;
  std::vector colors(vertices_, boost::white_color);
  search_from(adjacency_->rows, vertex, colors, PathRecorder(paths));
  return paths;
}

std::vector<int> Graph::components() const {
  std::vector<int> components(vertices_, -1);
  std::vector colors(vertices_, boost::white_color);
  for (int vertex = 0; vertex < vertices_; ++vertex) {
    const auto label = boost::put_property(components.data(), vertex, boost::on_discover_vertex());
    if (components[vertex] < 0) search_from(adjacency_->rows, vertex, colors, boost::make_bfs_visitor(label));
  }
  return components;
}

double Graph::max_flow(int source, int sink) const {
  const Rows& rows = adjacency_->rows;
  const auto index = get(boost::edge_index, rows);
  std::vector<Rows::edge_descriptor> edge_of_arc(arc_count());
  for (auto [edge, end] = edges(rows); edge != end; ++edge) edge_of_arc[rows[*edge].arc] = *edge;
  std::vector<double> capacities;
  std::vector<Rows::edge_descriptor> reverses;
  for (auto [edge, end] = edges(rows); edge != end; ++edge) {
    capacities.push_back(std::round(capacity(rows[*edge].arc)));
    reverses.push_back(edge_of_arc[rows[*edge].arc ^ 1]);
  }
  std::vector<double> residuals(capacities.size());
  return boost::boykov_kolmogorov_max_flow(rows, boost::make_iterator_property_map(capacities.begin(), index),
                                           boost::make_iterator_property_map(residuals.begin(), index),
                                           boost::make_iterator_property_map(reverses.begin(), index),
                                           get(boost::vertex_index, rows), source, sink);
}

// Colour refinement. A sum of hashes stands for the multiset of a vertex's edges, so that a round needs no sorting.
std::vector<int> Graph::refine(std::vector<int> classes) const {
  std::vector<std::uint64_t> signatures(vertices_);
  for (std::size_t count = 0;;) {
    for (int vertex = 0; vertex < vertices_; ++vertex) signatures[vertex] = mix(1, classes[vertex]);
    for (const Edge& edge : edges_) {
      if (edge.capacity <= 0) continue;
      const std::uint64_t kind = mix(2, std::bit_cast<std::uint64_t>(edge.capacity));
      signatures[edge.a] += mix(kind, classes[edge.b]);
      signatures[edge.b] += mix(kind, classes[edge.a]);
    }
    std::unordered_map<std::uint64_t, int> numbers;
    for (int vertex = 0; vertex < vertices_; ++vertex) {
      classes[vertex] = numbers.try_emplace(signatures[vertex], static_cast<int>(numbers.size())).first->second;
    }
    if (numbers.size() == count) return classes;
    count = numbers.size();
  }
}

}  // namespace clustersim
