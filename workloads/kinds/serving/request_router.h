#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "workloads/kinds/serving/replica.h"
#include "workloads/kinds/serving/routing.h"

namespace clustersim {

// Routes requests to `count` consecutive replicas of a pool, from `first` on and wrapping round. It answers with their
// numbers in the pool.
class RequestRouter {
 public:
  RequestRouter(const Named<RoutingPolicy>& policy, const std::deque<Replica>& pool, std::size_t first,
                std::size_t count);

  // Call it when a replica goes down or comes back.
  void refresh();

  // Where replicas differ, a long request may fit only some, or none. A replica that is down is chosen only when no
  // other can hold the request.
  std::optional<std::size_t> first_to_hold(const Request& request) const;
  std::optional<std::size_t> route(const Request& request);

 private:
  const Named<RoutingPolicy>* policy_;
  const std::deque<Replica>* pool_;
  std::size_t first_, count_;
  std::vector<const BatchScheduler*> serving_;
  std::vector<const Replica*> unlike_;  // the first of each design that is up, and then of each that is all down
  std::size_t turn_ = 0;
};

}  // namespace clustersim
