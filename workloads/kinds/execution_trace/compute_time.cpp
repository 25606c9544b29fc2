#include "workloads/kinds/execution_trace/compute_time.h"

#include "workloads/performance/kernels/roofline.h"

namespace clustersim {
namespace {

Seconds roofline_of(const Gpu& gpu, Precision precision, Flops operations, Bytes touched) {
  const Seconds arithmetic = operations > Flops{} ? operations / sustained_rate(gpu, precision) : Seconds{};
  return roofline(gpu.architecture, arithmetic, memory_time(gpu, touched));
}

// Only its ratio between two GPUs counts, so a kernel without counts stands for one byte or one operation.
Seconds relative_time(const TracedNode& node, const Gpu& gpu, Precision precision) {
  if (node.has_counts()) return roofline_of(gpu, precision, node.operations, node.touched);
  return node.streams_memory ? roofline_of(gpu, precision, {}, Bytes{1}) : roofline_of(gpu, precision, Flops{1}, {});
}

}  // namespace

Seconds TracedSpeed::time_of(const TracedNode& node, const Gpu& gpu) const {
  if (node.stream != TracedStream::compute) return node.recorded * host_time;
  if (node.recorded == Seconds{}) {
    if (!node.has_counts()) return {};
    return gpu.architecture.kernel_floor + roofline_of(gpu, precision, node.operations, node.touched);
  }
  if (!recorded_on) return node.recorded / gpu.clock;
  // A faster GPU does not shorten the time that any kernel takes to start and drain.
  const Seconds floor = std::min(node.recorded, recorded_on->architecture.kernel_floor);
  return floor +
         (node.recorded - floor) * (relative_time(node, gpu, precision) / relative_time(node, *recorded_on, precision));
}

}  // namespace clustersim
