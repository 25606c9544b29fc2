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

Registry<RoutingPolicy> builtin_routing_policies();

}  // namespace clustersim
