#include "workloads/job/repair.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "workloads/job/job.h"

namespace clustersim {
namespace {

std::vector<JobRepair> placement_repairs(const Job& job) {
  const Placement& placement = job.placement;
  const std::vector<GpuRequest::Pool> pools = job.workload->request().all_pools();
  std::vector<JobRepair> repairs;
  const auto add = [&](std::string change, std::function<void(Job&)> apply) {
    repairs.push_back({RepairKind::placement, std::move(change), std::move(apply)});
  };
  const Registry<PlacementPolicy> policies = builtin_placement_policies();
  const Named<PlacementPolicy>& closest = *std::ranges::find(policies, "topology-aware", &Named<PlacementPolicy>::name);
  const bool scatters = placement.policy.name != Placement().policy.name;
  const bool gains_from_closeness =
      !job.workload->kind().ignores_hardware && (pools.size() > 1 || (pools.size() == 1 && pools.front().gpus > 1));
  if (placement.policy.name != closest.name && (scatters || gains_from_closeness)) {
    add(fmt::format("keep its GPUs within the fewest NVLink domains and leaves, by placement.policy {} in place of {}",
                    closest.name, placement.policy.name),
        [closest](Job& placed) { placed.placement.policy = closest; });
  }
  if (!placement.node_ids.empty()) {
    add(fmt::format("let it choose its nodes, without placement.node_ids [{}]", fmt::join(placement.node_ids, ", ")),
        [](Job& placed) { placed.placement.node_ids.clear(); });
  }
  if (placement.gpus_per_node) {
    add(fmt::format("let it fill its nodes, without placement.gpus_per_node {}", *placement.gpus_per_node),
        [](Job& placed) { placed.placement.gpus_per_node.reset(); });
  }
  return repairs;
}

}  // namespace

const char* name_of(RepairKind kind) {
  constexpr std::array names = {"degraded_link", "slow_gpu", "placement", "rank_order", "routing", "layout"};
  return names[static_cast<std::size_t>(kind)];
}

std::vector<JobRepair> repairs_of(const Job& job) {
  std::vector<JobRepair> repairs = placement_repairs(job);
  std::ranges::move(job.workload->repairs(), std::back_inserter(repairs));
  return repairs;
}

}  // namespace clustersim
