#include "workloads/steps/waiters.h"

#include <numeric>
#include <ranges>

namespace clustersim {

Waiters::Waiters(const Program& program)
    : first_(program.ops.size() + 1), waiters_(program.waits.size()), waits_(program.ops.size()) {
  for (const auto& [earlier, later] : program.waits) {
    ++first_[earlier];
    ++waits_[later];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  for (const auto& [earlier, later] : std::views::reverse(program.waits)) waiters_[--first_[earlier]] = later;
}

std::vector<Program::Id> Waiters::ops_in_order() const {
  std::vector<int> waits_left = waits_;
  std::vector<Program::Id> order;
  order.reserve(waits_.size());
  for (Program::Id op = 0; op < std::ssize(waits_); ++op) {
    if (waits_left[op] == 0) order.push_back(op);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Program::Id waiter : of(order[next])) {
      if (--waits_left[waiter] == 0) order.push_back(waiter);
    }
  }
  return order;
}

}  // namespace clustersim
