#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "workloads/kinds/serving/replica.h"

namespace clustersim {

// What a service's run has shown of its requests.
struct RequestsSeen {
  std::int64_t arrived = 0;
  double prefix_hits = 0;  // the share of their prefixes' tokens that were cached, which depends on the routing
};

// The most requests that a service's replicas could serve. That is measured on a copy whose queue never empties, in a
// simulation of its own, so it follows whatever the scheduler does. Replicas that are alike share one copy.
class Saturation : NonCopyable {
 public:
  Saturation(const Allocation& allocation, const ServingWorkload& service);
  ~Saturation();

  // Of each replica. A copy is run once, for what has been `seen` by then.
  std::vector<Frequency> rates(const std::deque<Replica>& pool, const RequestsSeen& seen);
  void forget();

 private:
  class Copy;

  const Allocation& allocation_;
  const ServingWorkload& service_;
  std::map<const ModelTime*, std::unique_ptr<Copy>> copies_;  // only looked up
};

}  // namespace clustersim
