#pragma once

#include <optional>

#include "topology/hardware.h"
#include "workloads/kinds/execution_trace/graph.h"

namespace clustersim {

// How the computing of a trace is timed on the GPUs that run it.
struct TracedSpeed {
  // Of a node that moves no bytes. Throws InputError when a GPU that it needs to model lacks the precision.
  Seconds time_of(const TracedNode& node, const Gpu& gpu) const;

  std::optional<Gpu> recorded_on;
  Precision precision = Precision::bf16;
  double host_time = 1;  // as a share of the recorded
};

}  // namespace clustersim
