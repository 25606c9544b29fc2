#include "sim/network/transfer.h"

#include <algorithm>

#include "sim/network/link_sums.h"

namespace clustersim {

Demand summed(std::vector<LinkWeight> weights) {
  constexpr std::size_t few = 64;
  // Where a good share of the links are used, a table is faster than sorting.
  if (weights.size() > few && std::ranges::max(weights, {}, &LinkWeight::link).link < 16 * std::ssize(weights)) {
    LinkSums sums;
    for (const auto& [link, weight] : weights) sums.add(link, weight);
    return sums.take();
  }
  // Stable, so that sums are taken in the same order everywhere.
  std::ranges::stable_sort(weights, {}, &LinkWeight::link);
  Demand demand;
  demand.reserve(std::min(weights.size(), few));
  for (const auto& [link, weight] : weights) {
    if (weight <= 0) continue;
    if (demand.empty() || demand.back().link != link) demand.push_back({link, 0});
    demand.back().weight += weight;
  }
  return demand;
}

Bandwidth rate_alone(const Demand& demand, std::span<const Bandwidth> capacities) {
  Bandwidth rate = unlimited;
  for (const auto& [link, weight] : demand) rate = std::min(rate, capacities[link] / weight);
  return rate;
}

Seconds time_alone(const Transfer& transfer, std::span<const Bandwidth> capacities) {
  return transfer.time_at(rate_alone(*transfer.demand, capacities));
}

}  // namespace clustersim
