#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "sim/event_queue.h"
#include "workloads/kinds/execution_trace/graph.h"

namespace clustersim {

// The graphs of several timelines, each a rank or a class of them, joined by their collectives and messages. A trace
// says what waits for what. This finds the order in which the streams then run it.
class StepGraph {
 public:
  struct Vertex {
    int timeline, node;
    int stream;       // among those of all timelines
    int leader;       // the vertex that stands for its operation: itself, unless it is part of a collective
    int next;         // of the same operation, or -1
    int sender = -1;  // of a receive: its timeline
    bool takes_time = false;
  };

  // With `one_stream`, as if a single thread issued all of its nodes.
  void add_timeline(const TracedGraph& graph, bool one_stream = false);
  // Joins the nodes of each of the group's calls. Returns the calls' leaders.
  std::vector<int> connect(const TracedGroup& group, std::span<const int> timeline_of_rank);

  // Starts an operation that takes time. It calls `done` from an event.
  using Perform = std::function<void(int leader, std::function<void()> done)>;
  // Runs the step, and gives the leaders in the order in which their operations started. It lacks those that never can.
  std::vector<int> start_order(EventQueue& events, const Perform& perform) const;
  std::vector<int> start_order() const;  // when nothing takes time
  // Vertices that each wait for the next, and the last for the first. Empty if every operation is in `order`.
  std::vector<int> cycle_outside(std::span<const int> order) const;

  std::vector<Vertex> vertices;
  std::vector<std::pair<int, int>> waits;  // (earlier, later)

 private:
  std::vector<int> first_vertex_;  // by timeline
};

}  // namespace clustersim
