#include "sim/network/transfer.h"

#include <algorithm>

namespace clustersim {
namespace {

Demand summed_in_table(std::span<const LinkWeight> weights, LinkId first, std::size_t range) {
  std::vector<double> sums(range);
  std::size_t used = 0;
  for (const auto& [link, weight] : weights) {
    if (weight <= 0) continue;
    used += sums[link - first] == 0 ? 1 : 0;
    sums[link - first] += weight;
  }
  Demand demand;
  demand.reserve(used);
  for (std::size_t i = 0; i < range; ++i) {
    if (sums[i] > 0) demand.push_back({first + static_cast<LinkId>(i), sums[i]});
  }
  return demand;
}

}  // namespace

Demand summed(std::vector<LinkWeight> weights) {
  if (weights.size() > 64) {
    // Where a good share of the links in a range are used, a table of them all is faster than sorting.
    const auto [first, last] = std::ranges::minmax(weights, {}, &LinkWeight::link);
    const auto range = static_cast<std::size_t>(last.link - first.link) + 1;
    if (range < 32 * weights.size()) return summed_in_table(weights, first.link, range);
  }
  // Stable, so that sums are taken in the same order everywhere.
  std::ranges::stable_sort(weights, {}, &LinkWeight::link);
  Demand demand;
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
  return transfer.latency + transfer.bytes / std::min(transfer.limit, rate_alone(*transfer.demand, capacities));
}

}  // namespace clustersim
