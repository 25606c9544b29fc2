#pragma once

#include <optional>
#include <vector>

#include "workloads/kinds/serving/batch_scheduler.h"
#include "workloads/kinds/serving/routing.h"

namespace clustersim {

// Routes requests to a set of replicas.
class RequestRouter {
 public:
  explicit RequestRouter(const RoutingPolicy& policy) : policy_(&policy) {}

  // Replicas are numbered as they are added.
  void add(const BatchScheduler& replica) {
    serving_numbers_.push_back(replicas_.size());
    serving_.push_back(&replica);
    replicas_.push_back(&replica);
  }
  // Call it when a replica goes down or comes back.
  void refresh();

  // Where replicas differ, a long request may fit only some, or none. A replica that is down is chosen only when no
  // other can hold the request.
  std::optional<std::size_t> first_to_hold(const Request& request) const;
  std::optional<std::size_t> route(const Request& request);

 private:
  const RoutingPolicy* policy_;
  std::vector<const BatchScheduler*> replicas_, serving_;
  std::vector<std::size_t> serving_numbers_;
  std::size_t turn_ = 0;
};

}  // namespace clustersim
