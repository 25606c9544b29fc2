#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace clustersim {

// An undirected multigraph, kept in Boost.Graph. Edge e gives two arcs: 2e from a to b, and 2e + 1 back. Use a
// Graph from one thread.
class Graph {
 public:
  struct Edge {
    int a, b;
    double capacity = 1;  // in each direction. An edge without any keeps its number, but is not in the graph.
  };

  // Shortest paths to one vertex.
  struct Paths {
    struct Vertex {
      int distance = -1;        // -1 when there is no path
      int first = 0, last = 0;  // in `steps`: those that lead one closer
    };
    struct Step {
      int arc;
      int from, to;  // in `vertices`
    };
    std::vector<Vertex> vertices;
    std::vector<Step> steps;  // those of nearer vertices first
  };

  Graph(int vertices, std::vector<Edge> edges);
  Graph(Graph&&) noexcept;
  ~Graph();

  int vertex_count() const { return vertices_; }
  int arc_count() const { return 2 * static_cast<int>(edges_.size()); }
  int head(int arc) const { return arc % 2 == 0 ? edges_[arc / 2].b : edges_[arc / 2].a; }
  int tail(int arc) const { return head(arc ^ 1); }
  double capacity(int arc) const { return edges_[arc / 2].capacity; }
  std::vector<int> arcs_from(int vertex) const;

  Paths paths_to(int vertex) const;  // from every vertex, each at its own number
  // The part of those that starts at `from`, which comes first. It searches only around the two ends, and adds the
  // number of arcs that it looked at to `work`.
  Paths paths_between(int from, int to, std::int64_t& work) const;
  std::vector<int> components() const;
  double max_flow(int source, int sink) const;  // with capacities rounded to whole numbers

  // Splits classes of vertices until the members of each have the same number of edges of each capacity into every
  // class: the coarsest equitable partition. Classes are numbered in the order of their first members.
  std::vector<int> refine(std::vector<int> classes) const;

 private:
  struct Adjacency;

  Adjacency& adjacency() const;

  int vertices_;
  std::vector<Edge> edges_;
  mutable std::unique_ptr<Adjacency> adjacency_;  // made when first needed
};

}  // namespace clustersim
