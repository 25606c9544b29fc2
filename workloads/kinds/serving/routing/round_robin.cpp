#include "workloads/kinds/serving/routing.h"

namespace clustersim {

std::size_t route_round_robin(std::span<const BatchScheduler* const> replicas, const Request& /*request*/,
                              std::size_t turn) {
  return turn % replicas.size();
}

}  // namespace clustersim
