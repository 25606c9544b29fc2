#include "topology/graph.h"

#include <array>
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
    paths_->vertices[vertex].first = paths_->vertices[vertex].last = static_cast<int>(paths_->steps.size());
  }
  void examine_edge(Rows::edge_descriptor edge, const Rows& rows) const {
    Graph::Paths::Vertex& from = paths_->vertices[source(edge, rows)];
    Graph::Paths::Vertex& to = paths_->vertices[target(edge, rows)];
    if (to.distance < 0) to.distance = from.distance + 1;
    if (to.distance >= from.distance) return;
    paths_->steps.push_back(
        {rows[edge].arc, static_cast<int>(source(edge, rows)), static_cast<int>(target(edge, rows))});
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

// Breadth-first search from both ends until they meet. In a tree of switches that visits a few switches of each tier,
// where a search from one end would visit them all.
class PairSearch {
 public:
  explicit PairSearch(const Rows& rows) : rows_(&rows), marks_(num_vertices(rows)) {}

  Graph::Paths find(int from, int to, std::int64_t& work) {
    arcs_seen_ = 0;
    start(origin, from);
    start(goal, to);
    bool met = from == to;
    while (!met && !sides_[origin].is_spent() && !sides_[goal].is_spent()) {
      met = advance(sides_[origin].arcs_ahead <= sides_[goal].arcs_ahead ? origin : goal);
    }
    if (met) mark_back_to_origin();
    Graph::Paths paths = collect(from);
    for (const Side& side : sides_) {
      for (const int vertex : side.reached) marks_[vertex] = {};
    }
    work += arcs_seen_;
    return paths;
  }

 private:
  enum End : std::uint8_t { origin, goal };
  struct Mark {
    std::array<int, 2> distance{-1, -1};  // to each end
    int place = -1;                       // among the paths' vertices
  };
  struct Side {
    std::vector<int> reached;  // nearest first
    std::size_t frontier = 0;  // where the farthest of those begin
    std::size_t arcs_ahead = 0;

    bool is_spent() const { return frontier == reached.size(); }
  };

  // Calls `visit` with each arc from `vertex`, and its head.
  void each_arc(int vertex, const auto& visit) {
    for (auto [edge, end] = out_edges(static_cast<Rows::vertex_descriptor>(vertex), *rows_); edge != end; ++edge) {
      visit((*rows_)[*edge].arc, static_cast<int>(target(*edge, *rows_)));
      ++arcs_seen_;
    }
  }

  void reach(End end, int vertex, int distance) {
    marks_[vertex].distance[end] = distance;
    sides_[end].reached.push_back(vertex);
    sides_[end].arcs_ahead += out_degree(static_cast<Rows::vertex_descriptor>(vertex), *rows_);
  }

  void start(End end, int vertex) {
    sides_[end].reached.clear();
    sides_[end].frontier = sides_[end].arcs_ahead = 0;
    reach(end, vertex, 0);
  }

  // Goes one step further from `end`. Returns whether that meets the other side.
  bool advance(End end) {
    Side& side = sides_[end];
    bool met = false;
    side.arcs_ahead = 0;
    for (const std::size_t last = side.reached.size(); side.frontier < last; ++side.frontier) {
      const int vertex = side.reached[side.frontier];
      each_arc(vertex, [&](int /*arc*/, int next) {
        if (marks_[next].distance[end] >= 0) return;
        reach(end, next, marks_[vertex].distance[end] + 1);
        met = met || marks_[next].distance[1 - end] >= 0;
      });
    }
    return met;
  }

  // Gives the vertices between the origin and where the sides met their distance to the goal.
  void mark_back_to_origin() {
    const std::vector<int>& reached = sides_[origin].reached;
    for (std::size_t i = reached.size() - 1; i > 0; --i) {
      const std::array<int, 2> here = marks_[reached[i]].distance;
      if (here[goal] < 0) continue;
      each_arc(reached[i], [&](int /*arc*/, int next) {
        if (marks_[next].distance[origin] == here[origin] - 1) marks_[next].distance[goal] = here[goal] + 1;
      });
    }
  }

  Graph::Paths collect(int from) {
    on_paths_.assign(1, from);
    steps_.clear();
    vertices_.clear();
    for (int place = 0; place < std::ssize(on_paths_); ++place) {
      const int distance = marks_[on_paths_[place]].distance[goal];
      const auto first = static_cast<int>(steps_.size());
      each_arc(on_paths_[place], [&](int arc, int next) {
        Mark& mark = marks_[next];
        if (distance <= 0 || mark.distance[goal] != distance - 1) return;
        if (mark.place < 0) {
          mark.place = static_cast<int>(on_paths_.size());
          on_paths_.push_back(next);
        }
        steps_.push_back({arc, place, mark.place});
      });
      vertices_.push_back({distance, first, static_cast<int>(steps_.size())});
    }
    // They were found farthest first.
    Graph::Paths paths{vertices_, {}};
    paths.steps.reserve(steps_.size());
    for (auto vertex = paths.vertices.rbegin(); vertex != paths.vertices.rend(); ++vertex) {
      const auto first = static_cast<int>(paths.steps.size());
      paths.steps.insert(paths.steps.end(), steps_.begin() + vertex->first, steps_.begin() + vertex->last);
      *vertex = {vertex->distance, first, static_cast<int>(paths.steps.size())};
    }
    return paths;
  }

  const Rows* rows_;
  std::vector<Mark> marks_;  // by vertex; all blank between searches
  std::array<Side, 2> sides_;
  std::vector<int> on_paths_;
  std::vector<Graph::Paths::Vertex> vertices_;
  std::vector<Graph::Paths::Step> steps_;
  std::int64_t arcs_seen_ = 0;
};

}  // namespace

struct Graph::Adjacency {
  explicit Adjacency(const Graph& graph) : rows(rows_of(graph.vertices_, graph.edges_)) {}

  Rows rows;
  PairSearch pair_search{rows};
};

Graph::Adjacency& Graph::adjacency() const {
  if (!adjacency_) adjacency_ = std::make_unique<Adjacency>(*this);
  return *adjacency_;
}

Graph::Graph(int vertices, std::vector<Edge> edges) : vertices_(vertices), edges_(std::move(edges)) {}
Graph::Graph(Graph&&) noexcept = default;
Graph::~Graph() = default;

std::vector<int> Graph::arcs_from(int vertex) const {
  const Rows& rows = adjacency().rows;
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
  search_from(adjacency().rows, vertex, colors, PathRecorder(paths));
  return paths;
}

Graph::Paths Graph::paths_between(int from, int to, std::int64_t& work) const {
  return adjacency().pair_search.find(from, to, work);
}

std::vector<int> Graph::components() const {
  std::vector<int> components(vertices_, -1);
  std::vector colors(vertices_, boost::white_color);
  for (int vertex = 0; vertex < vertices_; ++vertex) {
    const auto label = boost::put_property(components.data(), vertex, boost::on_discover_vertex());
    if (components[vertex] < 0) search_from(adjacency().rows, vertex, colors, boost::make_bfs_visitor(label));
  }
  return components;
}

double Graph::max_flow(int source, int sink) const {
  const Rows& rows = adjacency().rows;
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
