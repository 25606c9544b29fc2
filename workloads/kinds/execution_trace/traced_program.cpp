#include "workloads/kinds/execution_trace/traced_program.h"

#include <array>
#include <map>
#include <queue>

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

// What each vertex does, and how long that takes alone.
std::vector<Program::Task> plan_tasks(StepGraph& step, const ExecutionTrace& trace, const TracedFolding& folding,
                                      const TracedSpeed& speed, const Cluster& cluster, std::span<const GpuId> gpus) {
  std::vector<Program::Task> tasks;
  for (const std::vector<int>& ranks : folding.classes) {
    const TracedGraph& graph = trace.graphs[trace.graph_of[ranks.front()]];
    step.add_timeline(graph);
    for (const TracedNode& node : graph) {
      const Seconds duration = speed.time_of(node, cluster.gpu(gpus[ranks.front()]));
      step.vertices[tasks.size()].duration = duration;
      tasks.push_back(task_of_node(node, duration));
    }
  }
  std::map<const Demand*, Bandwidth> rates_alone;  // only looked up
  for (const auto& [group, plans] : folding.groups) {
    const std::vector<int> leaders = step.connect(*group, folding.class_of);
    for (std::size_t call = 0; call < leaders.size(); ++call) {
      const auto& [operation, size] = group->calls[call];
      const Transfer transfer = plans->together(operation, size);
      const auto [rate, is_new] = rates_alone.try_emplace(transfer.demand.get());
      if (is_new) rate->second = rate_alone(*transfer.demand, cluster.capacities());
      step.vertices[leaders[call]].duration = transfer.time_at(rate->second);
      tasks[leaders[call]] = task_of_call(operation, transfer);
    }
  }
  return tasks;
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
  constexpr std::array<std::string_view, traced_stream_count> stream_names{"compute", "host", "communication",
                                                                           "offload", "receive"};
  std::vector<Program::Id> ops(tasks.size());  // by leader
  for (const int leader : step.start_order()) {
    for (int v = leader; v >= 0; v = step.vertices[v].next) {
      const StepGraph::Vertex& vertex = step.vertices[v];
      tasks[leader].streams.push_back(
          program.stream(vertex.timeline, stream_names[vertex.stream % traced_stream_count]));
    }
    ops[leader] = program.add_op(program.add_task(std::move(tasks[leader])));
  }
  for (const auto& [earlier, later] : step.waits) {
    program.wait(ops[step.vertices[later].leader], ops[step.vertices[earlier].leader]);
  }
  return program;
}

}  // namespace clustersim
