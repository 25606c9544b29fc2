#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "sim/registry.h"

namespace clustersim {

class BatchScheduler;
struct Request;

// Picks one of the replicas for a request. `turn` counts the choices made among them before.
using RoutingPolicy =
    std::function<std::size_t(std::span<const BatchScheduler* const> replicas, const Request&, std::size_t turn)>;

std::size_t route_round_robin(std::span<const BatchScheduler* const> replicas, const Request& request,
                              std::size_t turn);
std::size_t route_least_loaded(std::span<const BatchScheduler* const> replicas, const Request& request,
                               std::size_t turn);
std::size_t route_prefix_aware(std::span<const BatchScheduler* const> replicas, const Request& request,
                               std::size_t turn);

inline Registry<RoutingPolicy> builtin_routing_policies() {
  return {
      {"least-loaded", route_least_loaded},
      {"round-robin", route_round_robin},
      {"prefix-aware", route_prefix_aware},
  };
}

}  // namespace clustersim
