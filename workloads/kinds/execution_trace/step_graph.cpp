#include "workloads/kinds/execution_trace/step_graph.h"

#include <algorithm>
#include <queue>

namespace clustersim {
namespace {

template <class T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

// A free stream takes the first of its ready vertices, and holds it until all the operation's streams have done the
// same.
class ListScheduler {
 public:
  ListScheduler(const StepGraph& graph, std::size_t streams, EventQueue& events, const StepGraph::Perform& perform)
      : events_(events), perform_(perform), vertices_(graph.vertices), states_(vertices_.size()), streams_(streams) {
    for (const auto& [earlier, later] : graph.waits) {
      states_[earlier].waiters.push_back(later);
      ++states_[later].waits;
    }
    for (const StepGraph::Vertex& vertex : vertices_) states_[vertex.leader].absent = ++states_[vertex.leader].unready;
  }

  std::vector<int> run() {
    for (int v = 0; v < std::ssize(vertices_); ++v) {
      if (states_[v].waits == 0) make_ready(v);
    }
    events_.run();
    while (break_standstill()) events_.run();
    return std::move(order_);
  }

 private:
  struct State {
    std::vector<int> waiters;
    int waits = 0;
    // For a leader: how many of its operation's vertices are not ready, and how many no stream holds.
    int unready = 0, absent = 0;
    bool started = false;
  };
  struct Stream {
    LeastFirst<int> ready;
    int held = -1;
  };

  State& operation_of(int v) { return states_[vertices_[v].leader]; }

  void wake(int stream) {
    if (streams_[stream].held >= 0) return;
    if (woken_.empty()) events_.at(events_.now(), [this] { choose(); }, Phase::decide);
    woken_.push_back(stream);
  }

  // What takes no time goes first, so that the other streams choose from all that is ready in this instant.
  void choose() {
    for (std::size_t next = 0; next < woken_.size();) take_next(woken_[next++], false);  // which may wake more
    for (const int stream : std::exchange(woken_, {})) take_next(stream, true);
  }

  void make_ready(int v) {
    streams_[vertices_[v].stream].ready.push(v);
    if (--operation_of(v).unready == 0) ready_everywhere_.push(vertices_[v].leader);
    wake(vertices_[v].stream);
  }

  void take_next(int number, bool may_take_time) {
    Stream& stream = streams_[number];
    while (!stream.ready.empty() && operation_of(stream.ready.top()).started) stream.ready.pop();
    if (stream.held >= 0 || stream.ready.empty()) return;
    if (vertices_[vertices_[stream.ready.top()].leader].takes_time && !may_take_time) return;
    stream.held = stream.ready.top();
    stream.ready.pop();
    if (--operation_of(stream.held).absent == 0) start(vertices_[stream.held].leader);
  }

  void start(int leader) {
    states_[leader].started = true;
    order_.push_back(leader);
    vertices_[leader].takes_time ? perform_(leader, [this, leader] { finish(leader); }) : finish(leader);
  }

  void finish(int leader) {
    for (int v = leader; v >= 0; v = vertices_[v].next) {
      streams_[vertices_[v].stream].held = -1;
      wake(vertices_[v].stream);
      for (const int waiter : states_[v].waiters) {
        if (--states_[waiter].waits == 0) make_ready(waiter);
      }
    }
  }

  // Streams may hold collectives that wait for each other's ranks. Real communicators have streams of their own and
  // would go on, so an operation that is ready everywhere goes first.
  bool break_standstill() {
    while (!ready_everywhere_.empty() && states_[ready_everywhere_.top()].started) ready_everywhere_.pop();
    if (ready_everywhere_.empty()) return false;
    const int leader = ready_everywhere_.top();
    for (int v = leader; v >= 0; v = vertices_[v].next) {
      Stream& stream = streams_[vertices_[v].stream];
      const int displaced = std::exchange(stream.held, v);
      if (displaced < 0 || displaced == v) continue;
      ++operation_of(displaced).absent;
      stream.ready.push(displaced);
    }
    start(leader);
    return true;
  }

  EventQueue& events_;
  const StepGraph::Perform& perform_;
  const std::vector<StepGraph::Vertex>& vertices_;
  std::vector<State> states_;
  std::vector<Stream> streams_;
  std::vector<int> woken_;  // streams that may have something to take
  LeastFirst<int> ready_everywhere_;
  std::vector<int> order_;
};

}  // namespace

void StepGraph::add_timeline(const TracedGraph& graph, bool one_stream) {
  const auto timeline = static_cast<int>(first_vertex_.size());
  const int first = first_vertex_.emplace_back(static_cast<int>(vertices.size()));
  for (int node = 0; node < std::ssize(graph); ++node) {
    const int stream = timeline * traced_stream_count + (one_stream ? 0 : static_cast<int>(graph[node].stream));
    vertices.push_back({timeline, node, stream, first + node, -1});
    for (const int earlier : graph[node].waits_for) waits.emplace_back(first + earlier, first + node);
  }
}

std::vector<int> StepGraph::connect(const TracedGroup& group, std::span<const int> timeline_of_rank) {
  std::vector<int> leaders;
  for (std::size_t call = 0; call < group.calls.size(); ++call) {
    const auto vertex_of = [&](const TracedGroup::Member& member) {
      return first_vertex_[timeline_of_rank[member.rank]] + member.nodes[call];
    };
    const int leader = leaders.emplace_back(vertex_of(group.members.front()));
    for (const TracedGroup::Member& member : std::span(group.members).subspan(1)) {
      const int v = vertex_of(member);
      if (group.is_message()) {
        waits.emplace_back(leader, v);
        vertices[v].sender = vertices[leader].timeline;
      } else if (vertices[v].leader != leader) {
        vertices[v].leader = leader;
        vertices[v].next = std::exchange(vertices[leader].next, v);
      }
    }
  }
  return leaders;
}

std::vector<int> StepGraph::start_order(EventQueue& events, const Perform& perform) const {
  return ListScheduler(*this, first_vertex_.size() * traced_stream_count, events, perform).run();
}

std::vector<int> StepGraph::start_order() const {
  EventQueue events;
  return start_order(events, nullptr);
}

std::vector<int> StepGraph::cycle_outside(std::span<const int> order) const {
  std::vector<bool> started(vertices.size());
  for (const int leader : order) started[leader] = true;
  // Every operation that never starts waits for another such, so following them must come round.
  std::vector<int> blocker(vertices.size(), -1);  // by leader
  int v = -1;
  for (const auto& [earlier, later] : waits) {
    if (!started[vertices[earlier].leader]) v = blocker[vertices[later].leader] = earlier;
  }
  std::vector<int> path;
  std::vector<bool> seen(vertices.size());
  for (; v >= 0 && !seen[v]; v = blocker[vertices[v].leader]) {
    seen[v] = true;
    path.push_back(v);
  }
  path.erase(path.begin(), std::ranges::find(path, v));
  return path;
}

}  // namespace clustersim
