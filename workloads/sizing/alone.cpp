#include "workloads/sizing/alone.h"

#include <algorithm>

#include "workloads/sizing/sizing.h"

namespace clustersim {

Scenario alone_in(const Scenario& setting, Job job) {
  Scenario alone = setting;
  job.submit = {};
  alone.jobs = {std::move(job)};
  alone.simulation.trace = {};
  alone.simulation.hashings = 1;  // searches make many runs
  alone.failures = {};
  alone.cloud = {};
  // They may be links of nodes that only the other jobs add.
  if (std::ranges::any_of(alone.cluster.nodes, [](const auto& group) { return group.value.count == 0; })) {
    alone.cluster.degraded_links.clear();
  }
  choose_node_counts(alone);
  return alone;
}

Scenario with_room_for(const Scenario& setting, const Job& job) {
  Scenario roomy = alone_in(setting, job);
  int room = 0;
  for (const auto& [name, group] : roomy.cluster.nodes) {
    const int per_node = std::min(group.gpus_per_node(), job.placement.gpus_per_node.value_or(group.gpus_per_node()));
    if (job.placement.group ? *job.placement.group == name : group.has_whole_gpus()) room += group.count * per_node;
  }
  const GpuRequest request = job.workload->request();
  if (roomy.cluster.nodes.size() > 1 && request.pools.size() <= 1 && request.gpus <= room) return roomy;

  // Any group may be the one whose GPUs suit the job.
  for (std::size_t i = 0; i < roomy.cluster.nodes.size(); ++i) {
    Scenario open = roomy;
    for (auto& group : open.cluster.nodes) group.value.count = 0;
    open.jobs.front().placement.group = job.placement.group.value_or(open.cluster.nodes[i].name);
    choose_node_counts(open);
    int& count = roomy.cluster.nodes[i].value.count;
    count = std::max(count, open.cluster.nodes[i].value.count);
  }
  return roomy;
}

}  // namespace clustersim
