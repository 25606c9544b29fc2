#pragma once

#include <span>
#include <vector>

#include "workloads/kinds/execution_trace/graph.h"
#include "workloads/performance/collectives/concurrent_groups.h"

namespace clustersim {

// A trace's ranks in classes that keep in lockstep, and its groups merged to match.
struct TracedFolding {
  struct Group {
    const TracedGroup* first;  // which stands for the others
    ConcurrentGroups* plans;   // of them all
  };

  std::vector<std::vector<int>> classes;  // their ranks
  std::vector<int> class_of;              // by rank
  std::vector<Group> groups;
};

// The planner must outlive the result.
TracedFolding fold_trace(const ExecutionTrace& trace, const Cluster& cluster, std::span<const GpuId> gpus,
                         GroupPlanner& planner, bool enabled);

}  // namespace clustersim
