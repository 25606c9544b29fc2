#pragma once

#include "workloads/job/world.h"
#include "workloads/operations/failures/failures.h"

namespace clustersim {

struct LinkLoad {
  Bytes bytes;
  double mean = 0, peak = 0;  // over its nominal rate
};

LinkLoad load_of(const World& world, const Link& link, Time makespan);

// How the cluster was used. Shares are of all GPU time after the warm-up.
struct ClusterUse {
  struct Group {
    std::string name, server, gpu;
    std::int64_t nodes = 0;
  };
  struct BusiestLink {
    std::string from, to, tier;
    LinkLoad load;
    std::int64_t equals = 0;
  };

  void report(Metrics& metrics, const QueueReport& queue, const FailureCounts& failures) const;

  int gpus = 0;
  std::int64_t nodes = 0;
  std::vector<Group> groups;
  double allocation = 0, computing = 0;
  std::array<double, gpu_time_parts.size()> gpu_time{};
  double queue_length = 0, fragmentation = 0, oversubscription = 1;
  bool uplinks_used = false;
  std::vector<BusiestLink> busiest_links;
};

ClusterUse cluster_use(const World& world, Time makespan);

// Writes the trace's /gpus, /links and /series, once all jobs have ended.
void trace_cluster(const World& world, Time makespan, std::optional<Power> idle_power, double pue);

}  // namespace clustersim
