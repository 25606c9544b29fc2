#include "workloads/kinds/serving/request_router.h"

namespace clustersim {

void RequestRouter::refresh() {
  serving_.clear();
  serving_numbers_.clear();
  for (std::size_t number = 0; number < replicas_.size(); ++number) {
    if (replicas_[number]->down()) continue;
    serving_.push_back(replicas_[number]);
    serving_numbers_.push_back(number);
  }
}

std::optional<std::size_t> RequestRouter::first_to_hold(const Request& request) const {
  std::optional<std::size_t> last_resort;
  for (std::size_t number = 0; number < replicas_.size(); ++number) {
    if (!replicas_[number]->could_hold(request)) continue;
    if (!replicas_[number]->down()) return number;
    if (!last_resort) last_resort = number;
  }
  return last_resort;
}

std::optional<std::size_t> RequestRouter::route(const Request& request) {
  if (serving_.empty()) return first_to_hold(request);
  const std::size_t chosen = (*policy_)(serving_, request, turn_++);
  return serving_.at(chosen)->could_hold(request) ? serving_numbers_[chosen] : first_to_hold(request);
}

}  // namespace clustersim
