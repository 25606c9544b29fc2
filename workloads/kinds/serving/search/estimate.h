#pragma once

#include "workloads/kinds/serving/replica_memory.h"
#include "workloads/kinds/serving/search/traffic_sample.h"
#include "workloads/kinds/serving/workers.h"

namespace clustersim {

// How many replicas of one design the traffic needs, from their iterations' times and Little's law, with no trial. It
// only decides which designs get one. The numbers are fractions, and infinite if an idle replica misses the SLO.
struct PoolEstimate {
  double load = 0;    // that the traffic would offer to one replica
  double likely = 0;  // with the queues and the swings in the batches
  double fewest = 0;  // with half of those, and with iterations a little faster: it is unlikely to need fewer
  Seconds idle_latency;
};

PoolEstimate estimate_pool(const ServingWorkload& service, const TrafficSample& traffic, ReplicaRole role,
                           const ServingLayout& layout, const ReplicaMemory& memory, const Workers& workers);

}  // namespace clustersim
