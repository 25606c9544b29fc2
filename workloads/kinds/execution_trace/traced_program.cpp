#include "workloads/kinds/execution_trace/traced_program.h"

#include <array>
#include <map>
#include <queue>

#include "topology/ports.h"
#include "workloads/kinds/execution_trace/step_graph.h"
#include "workloads/kinds/execution_trace/traced_folding.h"

namespace clustersim {
namespace {

// A trace does not name pipeline stages. A rank's is taken to be the number of messages between it and the first rank
// that it exchanges any with.
std::vector<int> traced_stages(const ExecutionTrace& trace) {
  std::vector<std::vector<int>> peers(trace.ranks());
  for (const TracedGroup& group : trace.groups) {
    if (!group.is_message()) continue;
    peers[group.members[0].rank].push_back(group.members[1].rank);
    peers[group.members[1].rank].push_back(group.members[0].rank);
  }
  std::vector<int> stages(trace.ranks(), -1);
  for (int first = 0; first < trace.ranks(); ++first) {
    std::queue<std::pair<int, int>> reached({{first, 0}});
    for (; !reached.empty(); reached.pop()) {
      const auto [rank, stage] = reached.front();
      if (stages[rank] >= 0) continue;
      stages[rank] = stage;
      for (const int peer : peers[rank]) reached.emplace(peer, stage + 1);
    }
  }
  return stages;
}

Program::Task task_of_node(const TracedNode& node, Seconds duration) {
  constexpr std::array phases{"compute", "forward", "backward", "optimizer"};  // by TracedNode::Phase
  if (node.stream == TracedStream::host) return {.activity = "host", .part = Part::host, .duration = duration};
  if (node.stream == TracedStream::receive) return {.activity = "receive", .part = Part::pipeline};
  return {.activity = phases[static_cast<std::size_t>(node.phase)], .part = Part::compute, .duration = duration};
}

Program::Task task_of_call(GroupOp operation, const Transfer& transfer) {
  using enum GroupOp::Kind;
  if (operation.kind == collective) return {name_of(operation.op), Part::collective, {}, {}, transfer};
  if (operation.kind == send) return {"send", Part::pipeline, {}, {}, transfer};
  return {operation.kind == to_host ? "store" : "load", Part::offload, {}, {}, transfer};
}

// What each vertex does.
std::vector<Program::Task> plan_tasks(StepGraph& step, const ExecutionTrace& trace, const TracedFolding& folding,
                                      const TracedSpeed& speed, const Cluster& cluster, std::span<const GpuId> gpus) {
  std::vector<Program::Task> tasks;
  for (const std::vector<int>& ranks : folding.classes) {
    const TracedGraph& graph = trace.graphs[trace.graph_of[ranks.front()]];
    step.add_timeline(graph);
    for (const TracedNode& node : graph) {
      const Seconds duration = speed.time_of(node, cluster.gpu(gpus[ranks.front()]));
      step.vertices[tasks.size()].takes_time = duration > Seconds{};
      tasks.push_back(task_of_node(node, duration));
    }
  }
  for (const auto& [group, plans] : folding.groups) {
    const std::vector<int> leaders = step.connect(*group, folding.class_of);
    for (std::size_t call = 0; call < leaders.size(); ++call) {
      const auto& [operation, size] = group->calls[call];
      step.vertices[leaders[call]].takes_time = true;
      tasks[leaders[call]] = task_of_call(operation, plans->together(operation, size));
    }
  }
  return tasks;
}

// The order in which operations start when the step has the network to itself.
std::vector<int> order_alone(const StepGraph& step, std::span<const Program::Task> tasks, const Cluster& cluster) {
  EventQueue events;
  Traffic traffic(events, cluster.capacities(), cluster.trunk_tiers(), Time::from_ns(1), pausable_ports(cluster));
  Sender sender(traffic, 0);
  std::map<std::pair<const Demand*, int>, Sender::RouteId> routes;  // by stream; only looked up
  const auto key_of = [&](int v) { return std::pair(tasks[v].transfer.demand.get(), step.vertices[v].stream); };
  for (int v = 0; v < std::ssize(tasks); ++v) {
    if (tasks[v].transfer.demand && !routes.contains(key_of(v))) {
      routes[key_of(v)] = sender.declare(tasks[v].transfer.demand, step.vertices[v].stream);
    }
  }
  return step.start_order(events, [&](int leader, std::function<void()> done) {
    const Transfer& transfer = tasks[leader].transfer;
    if (!transfer.demand) {
      events.after(Time::ceil(tasks[leader].duration), std::move(done));
      return;
    }
    events.after(Time::ceil(transfer.latency), [&, route = routes.at(key_of(leader)), done = std::move(done)] {
      sender.send(route, transfer.bytes, transfer.limit, done);
    });
  });
}

// A Program's streams keep their order, so receives from different senders must not share one.
std::string stream_name_of(const StepGraph::Vertex& vertex) {
  constexpr std::array names{"compute", "host", "communication", "offload"};  // by TracedStream
  return vertex.sender < 0 ? names.at(vertex.stream % traced_stream_count) : "from " + std::to_string(vertex.sender);
}

// Each class waits for all its streams at the end, so that the breakdown blames its own last work before any other's.
void join_streams(Program& program) {
  for (const Program::RankClass& ranks : program.classes) {
    const Program::Id end =
        program.add_op(program.add_task({.activity = "end", .part = Part::host, .streams = {ranks.main_stream}}));
    for (const Program::Id stream : ranks.streams) program.wait(end, program.streams[stream].last_op);
  }
}

}  // namespace

Program traced_program(const ExecutionTrace& trace, const TracedSpeed& speed, const World& world,
                       std::span<const GpuId> gpus) {
  GroupPlanner planner(world.cluster, world.collectives);
  const TracedFolding folding = fold_trace(trace, world.cluster, gpus, planner, world.settings.fold_ranks);
  StepGraph step;
  std::vector<Program::Task> tasks = plan_tasks(step, trace, folding, speed, world.cluster, gpus);

  Program program;
  const std::vector<int> stages = traced_stages(trace);
  for (const std::vector<int>& ranks : folding.classes) {
    std::vector<GpuId> own(ranks.size());
    std::ranges::transform(ranks, own.begin(), [&](int rank) { return gpus[rank]; });
    program.add_class(std::move(own), stages[ranks.front()]);
  }
  std::vector<Program::Id> ops(tasks.size());  // by leader
  for (const int leader : order_alone(step, tasks, world.cluster)) {
    for (int v = leader; v >= 0; v = step.vertices[v].next) {
      const StepGraph::Vertex& vertex = step.vertices[v];
      tasks[leader].streams.push_back(program.stream(vertex.timeline, stream_name_of(vertex)));
    }
    ops[leader] = program.add_op(program.add_task(std::move(tasks[leader])));
  }
  for (const auto& [earlier, later] : step.waits) {
    program.wait(ops[step.vertices[later].leader], ops[step.vertices[earlier].leader]);
  }
  join_streams(program);
  return program;
}

}  // namespace clustersim
