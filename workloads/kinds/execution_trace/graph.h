#pragma once

#include <cstdint>
#include <vector>

#include "workloads/performance/collectives/group_shapes.h"

namespace clustersim {

// A rank runs one node at a time on each of these. A receive takes no time, so it holds nothing up.
enum class TracedStream : std::uint8_t { compute, host, communication, offload, receive };
inline constexpr int traced_stream_count = 5;

// One operation of one rank. What a node that moves bytes does is in its TracedGroup.
struct TracedNode {
  enum class Phase : std::uint8_t { unknown, forward, backward, optimizer };

  auto operator<=>(const TracedNode&) const = default;
  bool has_counts() const { return operations > Flops{} || touched > Bytes{}; }

  TracedStream stream = TracedStream::compute;
  Phase phase = Phase::unknown;
  bool streams_memory = false;  // going by its name, a kernel that does little arithmetic
  Seconds recorded;
  Flops operations;
  Bytes touched;
  std::vector<int> waits_for;  // by their places in the graph
};

// A rank's nodes. Of those that are ready for a stream, the first goes first.
using TracedGraph = std::vector<TracedNode>;

// Ranks that move bytes together: a communicator, a sender and then its receiver, or a GPU alone with its host.
struct TracedGroup {
  struct Call {
    GroupOp operation;
    Bytes size;  // as nccl-tests defines it
  };
  struct Member {
    int rank;
    std::vector<int> nodes;  // its own for each call
  };

  bool is_message() const { return calls.front().operation.kind == GroupOp::Kind::send; }

  std::vector<Call> calls;
  std::vector<Member> members;
};

// One step of a job. Every call has its partners, and no nodes wait for each other.
struct ExecutionTrace {
  int ranks() const { return static_cast<int>(graph_of.size()); }

  std::vector<TracedGraph> graphs;  // each once
  std::vector<int> graph_of;        // by rank
  std::vector<TracedGroup> groups;
  bool hides_traffic = false;  // its recording lost what waits for collectives and messages
};

}  // namespace clustersim
