#include "scenarios/importers/chakra_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/text/input_file.h"
#include "workloads/kinds/execution_trace/step_graph.h"

namespace clustersim {
namespace {

TracedStream stream_of(const ChakraNode& node) {
  using enum ChakraNode::Type;
  // PyTorch marks the host's call of a collective as a collective too, but gives a size only to the kernel.
  if (node.is_cpu_op.value_or(0) != 0 && !node.comm_size) return TracedStream::host;
  if (node.type == compute) return TracedStream::compute;
  if (node.type == send || node.type == collective) return TracedStream::communication;
  if (node.type == load || node.type == store) return TracedStream::offload;
  return node.type == receive ? TracedStream::receive : TracedStream::host;
}

void guess_from_name(TracedNode& kernel, const std::string& name) {
  const auto has = [lower = lower_case(name)](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
  };
  if (has({"forward", "fwd"})) kernel.phase = TracedNode::Phase::forward;
  if (has({"backward", "bwd"})) kernel.phase = TracedNode::Phase::backward;
  if (has({"optimizer", "adam"})) kernel.phase = TracedNode::Phase::optimizer;
  kernel.streams_memory = !has({"gemm", "matmul", "cutlass", "xmma", "flash", "fmha", "triton_tem"}) &&
                          has({"at::native", "elementwise", "norm", "bn_", "softmax", "memcpy", "memset", "copy",
                               "embedding", "dropout", "multi_tensor", "optimizer", "adam", "triton_"});
}

TracedNode traced_node(const ChakraFile& file, const ChakraNode& node) {
  TracedNode traced{.stream = stream_of(node)};
  if (traced.stream != TracedStream::compute && traced.stream != TracedStream::host) return traced;
  traced.recorded = Seconds{static_cast<double>(node.microseconds) * 1e-6};
  if (traced.recorded > Seconds{30 * 86400}) file.fail(node, "its duration is more than 30 days");
  if (node.type == ChakraNode::Type::invalid && (node.microseconds > 0 || node.num_ops || node.comm_size)) {
    file.fail(node, "it has work to do but no type");
  }
  if (traced.stream == TracedStream::host) return traced;
  traced.operations = Flops{node.num_ops.value_or(0)};
  traced.touched = Bytes{node.tensor_size.value_or(0)};
  for (const double count : {traced.operations.value, traced.touched.value}) {
    if (count < 0 || count > 1e19) file.fail(node, "its 'num_ops' and 'tensor_size' must be from 0 to 1e19");
  }
  guess_from_name(traced, node.name);
  return traced;
}

void add_dependencies(std::vector<int>& waits_for, const ChakraFile& file, const ChakraNode& node,
                      const std::vector<std::uint64_t>& ids) {
  for (const std::uint64_t id : ids) {
    const auto earlier = std::ranges::lower_bound(file.nodes, id, {}, &ChakraNode::id);
    if (earlier == file.nodes.end() || earlier->id != id) {
      file.fail(node, fmt::format("it depends on node {}, which the file lacks. It may be truncated", id));
    }
    waits_for.push_back(static_cast<int>(earlier - file.nodes.begin()));
  }
}

// PyTorch starts an NCCL kernel only after the kernels that were launched before it, which its converter leaves out.
void order_traffic_after_kernels(ChakraGraph& graph) {
  const auto is_traffic = [&](int node) {
    return graph.nodes[node].stream == TracedStream::communication || graph.nodes[node].stream == TracedStream::receive;
  };
  int last_kernel = -1;
  for (const int node : graph.issue_order) {
    if (graph.nodes[node].stream == TracedStream::compute) last_kernel = node;
    if (is_traffic(node) && last_kernel >= 0) graph.nodes[node].waits_for.push_back(last_kernel);
  }
  const auto awaits_traffic = [&](int node) {
    return !is_traffic(node) && std::ranges::any_of(graph.nodes[node].waits_for, is_traffic);
  };
  graph.hides_traffic =
      std::ranges::any_of(graph.issue_order, is_traffic) && std::ranges::none_of(graph.issue_order, awaits_traffic);
}

}  // namespace

ChakraGraph graph_of(const ChakraFile& file) {
  const bool from_pytorch =
      std::ranges::any_of(file.nodes, [](const ChakraNode& node) { return node.rf_id.has_value(); });
  ChakraGraph graph;
  for (const ChakraNode& node : file.nodes) {
    std::vector<int>& waits_for = graph.nodes.emplace_back(traced_node(file, node)).waits_for;
    add_dependencies(waits_for, file, node, node.data_dependencies);
    // PyTorch's control dependency is the calling operator, whose id the converter may have dropped or given away.
    if (!from_pytorch) add_dependencies(waits_for, file, node, node.control_dependencies);
  }
  StepGraph alone;
  alone.add_timeline(graph.nodes, true);
  graph.issue_order = alone.start_order();
  if (const std::vector<int> cycle = alone.cycle_outside(graph.issue_order); !cycle.empty()) {
    throw InputError(fmt::format("'{}' has a cycle of dependencies: {}", file.name,
                                 cycle_in_words(cycle, [&](int node) { return file.nodes[node].label(); })));
  }
  if (from_pytorch) order_traffic_after_kernels(graph);
  return graph;
}

std::string cycle_in_words(const std::vector<int>& cycle, const std::function<std::string(int)>& label) {
  constexpr std::size_t most_named = 6;
  std::string words = label(cycle.front()) + " waits for ";
  for (std::size_t i = 1; i < std::min(cycle.size(), most_named); ++i) words += label(cycle[i]) + ", which waits for ";
  if (cycle.size() > most_named) words += fmt::format("{} more, and so for ", cycle.size() - most_named);
  return words + (cycle.size() == 1 ? "itself" : "the first");
}

}  // namespace clustersim
