#include "workloads/kinds/serving/batch_scheduler.h"
#include "workloads/kinds/serving/routing.h"

namespace clustersim {

// The replica with the fewest requests, running or waiting. Ties are broken round-robin.
std::size_t route_least_loaded(std::span<const BatchScheduler* const> replicas, const Request& /*request*/,
                               std::size_t turn) {
  std::size_t best = turn % replicas.size();
  for (std::size_t seen = 1, next = best; seen < replicas.size() && replicas[best]->load() > 0; ++seen) {
    if (++next == replicas.size()) next = 0;
    if (replicas[next]->load() < replicas[best]->load()) best = next;
  }
  return best;
}

}  // namespace clustersim
