#pragma once

#include "scenarios/keys/job_kinds.h"
#include "topology/fabric.h"
#include "workloads/job/arrival.h"
#include "workloads/job/placement.h"
#include "workloads/kinds/serving/batching.h"
#include "workloads/kinds/serving/routing.h"
#include "workloads/operations/scheduling/policy.h"

namespace clustersim {

Registry<Kind<Arrival>> builtin_arrivals();

// What a scenario may name. A program adds its own rows before it loads one.
struct Registries {
  Registry<FabricKind> fabric_kinds = builtin_fabric_kinds();
  Registry<JobKind> job_kinds = builtin_job_kinds();
  Registry<Kind<Arrival>> arrivals = builtin_arrivals();
  Registry<SchedulingPolicy> scheduling_policies = builtin_scheduling_policies();
  Registry<PlacementPolicy> placement_policies = builtin_placement_policies();
  Registry<BatchingPolicy> batching_policies = builtin_batching_policies();
  Registry<RoutingPolicy> routing_policies = builtin_routing_policies();
  // Any text that changes when the added rows do. A sweep does not resume, or merge, across such a change.
  std::string version;
};

}  // namespace clustersim
