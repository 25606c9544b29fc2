#include "workloads/kinds/serving/batch_scheduler.h"
#include "workloads/kinds/serving/routing.h"

namespace clustersim {

// The replica that has the most of the prompt in its cache, among those that are not much busier than the least loaded.
// Ties go to the less loaded.
std::size_t route_prefix_aware(std::span<const BatchScheduler* const> replicas, const Request& request,
                               std::size_t turn) {
  // Without a bound, one system prompt that all requests share would send them all to one replica.
  constexpr std::int64_t spare_requests = 8;
  std::size_t best = route_least_loaded(replicas, request, turn);
  const std::int64_t most_load = replicas[best]->load() * 3 / 2 + spare_requests;
  const auto merit = [&](std::size_t replica) {
    return std::pair(replicas[replica]->cached_tokens(request), -replicas[replica]->load());
  };
  auto best_merit = merit(best);
  for (std::size_t replica = 0; replica < replicas.size(); ++replica) {
    if (replicas[replica]->load() > most_load) continue;
    if (const auto its_merit = merit(replica); its_merit > best_merit) {
      best = replica;
      best_merit = its_merit;
    }
  }
  return best;
}

}  // namespace clustersim
