#include "workloads/kinds/serving/routing.h"

#include "workloads/kinds/serving/batch_scheduler.h"

namespace clustersim {
namespace {

using ReplicaSchedulers = std::span<const BatchScheduler* const>;

// The replica with the fewest requests, running or waiting. Ties are broken round-robin.
std::size_t route_least_loaded(ReplicaSchedulers replicas, const Request& /*request*/, std::size_t turn) {
  std::size_t best = turn % replicas.size();
  for (std::size_t seen = 1, next = best; seen < replicas.size() && replicas[best]->load() > 0; ++seen) {
    if (++next == replicas.size()) next = 0;
    if (replicas[next]->load() < replicas[best]->load()) best = next;
  }
  return best;
}

std::size_t route_round_robin(ReplicaSchedulers replicas, const Request& /*request*/, std::size_t turn) {
  return turn % replicas.size();
}

// The replica that has the most of the prompt in its cache, among those that are not much busier than the least loaded.
// Ties go to the less loaded.
std::size_t route_prefix_aware(ReplicaSchedulers replicas, const Request& request, std::size_t turn) {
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

}  // namespace

Registry<RoutingPolicy> builtin_routing_policies() {
  return {
      {"least-loaded", route_least_loaded}, {"round-robin", route_round_robin}, {"prefix-aware", route_prefix_aware}};
}

}  // namespace clustersim
