#include "workloads/kinds/serving/routing.h"

#include <algorithm>
#include <optional>

#include "workloads/kinds/serving/batch_scheduler.h"

namespace clustersim {
namespace {

using ReplicaSchedulers = std::span<const BatchScheduler* const>;

// Where the replica with this number in its pool is among these. Only those that are left out, for being down or by a
// policy that calls a built-in one, put it before its distance from the first.
std::optional<std::size_t> place_among(ReplicaSchedulers replicas, std::size_t number) {
  const PoolIndex& pool = replicas.front()->pool();
  const std::size_t first = replicas.front()->number();
  const std::size_t distance = number >= first ? number - first : number + pool.size() - first;
  for (std::size_t place = std::min(distance + 1, replicas.size()); place-- > 0;) {
    if (replicas[place] == pool.replica(number)) return place;
  }
  return std::nullopt;
}

// The replica with the fewest requests, running or waiting. Ties are broken round-robin.
std::size_t route_least_loaded(ReplicaSchedulers replicas, const Request& /*request*/, std::size_t turn) {
  const std::size_t least = replicas.front()->pool().least_loaded(replicas.front()->number(), replicas.back()->number(),
                                                                  replicas[turn % replicas.size()]->number());
  if (const std::optional<std::size_t> place = place_among(replicas, least)) return *place;
  return std::ranges::min_element(replicas, {}, &BatchScheduler::load) - replicas.begin();
}

std::size_t route_round_robin(ReplicaSchedulers replicas, const Request& /*request*/, std::size_t turn) {
  return turn % replicas.size();
}

// The replica that has the most of the prompt in its cache, among those that are not much busier than the least loaded.
// Ties go to the less loaded.
std::size_t route_prefix_aware(ReplicaSchedulers replicas, const Request& request, std::size_t turn) {
  // Without a bound, one system prompt that all requests share would send them all to one replica.
  constexpr std::int64_t spare_requests = 8;
  const std::size_t least = route_least_loaded(replicas, request, turn);
  const BatchScheduler& idlest = *replicas[least];
  const std::int64_t most_load = idlest.load() * 3 / 2 + spare_requests;
  const KvCache::Blocks prefix = idlest.prefix(request);
  const std::size_t to_beat = idlest.cache().cached_blocks(prefix);
  for (std::size_t blocks = prefix.size(); blocks > to_beat; --blocks) {
    const std::optional<std::size_t> holder = idlest.pool().least_loaded_with(prefix[blocks - 1]);
    const std::optional<std::size_t> place = holder ? place_among(replicas, *holder) : std::nullopt;
    if (place && replicas[*place]->load() <= most_load && replicas[*place]->cache().cached_blocks(prefix) >= blocks) {
      return *place;
    }
  }
  return least;
}

}  // namespace

Registry<RoutingPolicy> builtin_routing_policies() {
  return {
      {"least-loaded", route_least_loaded}, {"round-robin", route_round_robin}, {"prefix-aware", route_prefix_aware}};
}

}  // namespace clustersim
