#include "workloads/kinds/serving/request_router.h"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/job/policy_error.h"

namespace clustersim {

RequestRouter::RequestRouter(const Named<RoutingPolicy>& policy, const std::deque<Replica>& pool, std::size_t first,
                             std::size_t count)
    : policy_(&policy), pool_(&pool), first_(first), count_(count) {
  refresh();
}

void RequestRouter::refresh() {
  serving_.clear();
  unlike_.clear();
  for (const bool down : {false, true}) {
    for (std::size_t offset = 0; offset < count_; ++offset) {
      const Replica& replica = (*pool_)[(first_ + offset) % pool_->size()];
      if (replica.scheduler().down() != down) continue;
      if (!down) serving_.push_back(&replica.scheduler());
      const auto is_alike = [&](const Replica* other) { return &other->model() == &replica.model(); };
      if (std::ranges::none_of(unlike_, is_alike)) unlike_.push_back(&replica);
    }
  }
}

std::optional<std::size_t> RequestRouter::first_to_hold(const Request& request) const {
  for (const Replica* replica : unlike_) {
    if (replica->scheduler().could_hold(request)) return replica->scheduler().number();
  }
  return std::nullopt;
}

std::optional<std::size_t> RequestRouter::route(const Request& request) {
  if (serving_.empty()) return first_to_hold(request);
  const std::size_t place =
      call_policy("routing", policy_->name, [&] { return policy_->value(serving_, request, turn_++); });
  if (place >= serving_.size()) {
    throw PolicyError("routing", policy_->name,
                      fmt::format("chose place {} among replicas at the places 0 to {}",
                                  static_cast<std::int64_t>(place), serving_.size() - 1));
  }
  const BatchScheduler& chosen = *serving_[place];
  return chosen.could_hold(request) ? chosen.number() : first_to_hold(request);
}

}  // namespace clustersim
