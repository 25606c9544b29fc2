#include "workloads/kinds/execution_trace/step_graph.h"

#include <algorithm>
#include <queue>
#include <tuple>

namespace clustersim {
namespace {

template <class T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

// Runs a StepGraph in which every operation takes its own duration. A free stream takes the first of its ready
// vertices, and holds it until all the operation's streams have done the same.
class ListScheduler {
 public:
  ListScheduler(const StepGraph& graph, std::size_t streams)
      : vertices_(graph.vertices), states_(vertices_.size()), streams_(streams) {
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
    while (!events_.empty() || break_standstill()) {
      const auto [time, action, subject] = events_.top();
      events_.pop();
      now_ = time;
      action == Action::finish ? finish(subject) : take_next(subject);
    }
    return std::move(order_);
  }

 private:
  // Their order within an instant: a stream chooses only when everything that ends then has ended.
  enum class Action : std::uint8_t { finish, receive, choose };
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
    const bool receives = stream % traced_stream_count == static_cast<int>(TracedStream::receive);
    if (streams_[stream].held < 0) events_.emplace(now_, receives ? Action::receive : Action::choose, stream);
  }

  void make_ready(int v) {
    streams_[vertices_[v].stream].ready.push(v);
    if (--operation_of(v).unready == 0) ready_everywhere_.push(vertices_[v].leader);
    wake(vertices_[v].stream);
  }

  void take_next(int number) {
    Stream& stream = streams_[number];
    while (!stream.ready.empty() && operation_of(stream.ready.top()).started) stream.ready.pop();
    if (stream.held >= 0 || stream.ready.empty()) return;
    stream.held = stream.ready.top();
    stream.ready.pop();
    if (--operation_of(stream.held).absent == 0) start(vertices_[stream.held].leader);
  }

  void start(int leader) {
    states_[leader].started = true;
    order_.push_back(leader);
    events_.emplace(now_ + Time::ceil(vertices_[leader].duration), Action::finish, leader);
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

  const std::vector<StepGraph::Vertex>& vertices_;
  std::vector<State> states_;
  std::vector<Stream> streams_;
  LeastFirst<std::tuple<Time, Action, int>> events_;  // of a leader or a stream
  LeastFirst<int> ready_everywhere_;
  std::vector<int> order_;
  Time now_;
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
      } else if (vertices[v].leader != leader) {
        vertices[v].leader = leader;
        vertices[v].next = std::exchange(vertices[leader].next, v);
      }
    }
  }
  return leaders;
}

std::vector<int> StepGraph::start_order() const {
  return ListScheduler(*this, first_vertex_.size() * traced_stream_count).run();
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
