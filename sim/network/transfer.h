#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "sim/units.h"

namespace clustersim {

using LinkId = std::int32_t;

inline constexpr Bandwidth unlimited{std::numeric_limits<double>::infinity()};

// How many of a transfer's connections cross a link: fractional where they are spread.
struct LinkWeight {
  LinkId link;
  double weight;
};

// The links of a transfer, each once, in ascending order.
using Demand = std::vector<LinkWeight>;

// Turns weights in any order, with links repeated, into a Demand.
Demand summed(std::vector<LinkWeight> weights);
inline std::shared_ptr<const Demand> shared_demand(std::vector<LinkWeight> weights) {
  return std::make_shared<const Demand>(summed(std::move(weights)));
}

// Anything that moves bytes. It waits for `latency`, and then every connection carries `bytes` at one common rate.
struct Transfer {
  std::shared_ptr<const Demand> demand;  // shared by the transfers that differ only in size
  Bytes bytes;
  Seconds latency;
  Bandwidth limit = unlimited;  // on the rate of one connection, whatever the links allow

  // If the links give each connection this rate.
  Seconds time_at(Bandwidth rate) const { return latency + bytes / std::min(limit, rate); }
};

// The rate of one connection when nothing else uses the links.
Bandwidth rate_alone(const Demand& demand, std::span<const Bandwidth> capacities);
// The transfer's duration on an idle network. The call visits every link, so keep it out of inner loops.
Seconds time_alone(const Transfer& transfer, std::span<const Bandwidth> capacities);

}  // namespace clustersim
