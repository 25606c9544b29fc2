#include "scenarios/keys/job_kinds.h"

#include <algorithm>

#include "scenarios/keys/builtin.h"

namespace clustersim {

Registry<JobKind> builtin_job_kinds() {
  return {
      {"training", kind_of<TrainingWorkload, Workload>("Trains a model, step by step.")},
      {"serving", kind_of<ServingWorkload, Workload>("Serves requests with replicas of a model.")},
      {"collective", kind_of<CollectiveWorkload, Workload>("Runs one collective operation, as nccl-tests does.")},
      {"execution-trace", kind_of<ExecutionTraceWorkload, Workload>("Runs the step of a Chakra execution trace.")},
      {"flows", kind_of<FlowsWorkload, Workload>("Background traffic from a table. It holds no GPUs.")},
      {"fixed", kind_of<FixedWorkload, Workload>(
                    "Holds GPUs for a time that is the same on any hardware, but for a node group's `speed`.")},
      {"stream", kind_of<StreamWorkload, Workload>("Submits many jobs, drawn from templates.")},
      {"replay", kind_of<ReplayWorkload, Workload>("Submits the jobs of a scheduler's log again.")},
  };
}

WorkloadPtr blank_workload(const Registry<JobKind>& kinds, std::string_view kind) {
  const auto row = std::ranges::find(kinds, kind, &Named<JobKind>::name);
  return row == kinds.end() ? nullptr : row->value.make();
}

}  // namespace clustersim
