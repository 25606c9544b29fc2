#pragma once

#include <deque>
#include <vector>

#include "workloads/kinds/serving/replica.h"

namespace clustersim {

// What a service's run has shown of its requests.
struct RequestsSeen {
  std::int64_t arrived = 0;
  double prefix_hits = 0;  // the share of their prefixes' tokens that were cached, which depends on the routing
};

// The most requests that each replica of a pool could serve. It is measured on a copy whose queue never empties, in a
// simulation of its own, so it follows whatever the scheduler does. Replicas that are alike share one copy.
std::vector<Frequency> saturated_rates(const Allocation& allocation, const ServingWorkload& service,
                                       const std::deque<Replica>& pool, const RequestsSeen& seen);

}  // namespace clustersim
