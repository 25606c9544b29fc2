#include "workloads/performance/collectives/stencil.h"

#include <algorithm>
#include <numeric>

namespace clustersim {
namespace {

using DomainStart = std::int32_t LikeDomains::Domain::*;

DomainStart start_of_ends(const Crossing& crossing) {
  return crossing.ends == Crossing::Ends::nics ? &LikeDomains::Domain::first_nic : &LikeDomains::Domain::first_gpu;
}

// Whether a crossing is the cables of its NICs, which shift, and the way that all between the same leaves take.
bool goes_by_leaves(const LeafRoutes& routes, const Crossing& crossing) {
  return crossing.ends == Crossing::Ends::nics && !routes.is_hashed();
}

}  // namespace

std::optional<Stencil> Stencil::of(const LeafRoutes& routes, const PlacedGroup& group, const Pattern& pattern) {
  const Cluster& cluster = routes.cluster();
  const auto in_server = [&](const LinkWeight& use) {
    return static_cast<Tier>(cluster.trunk_tiers()[use.link]) < Tier::nic;
  };
  if (!std::ranges::all_of(pattern.weights, in_server)) return std::nullopt;

  std::vector<int> ranks(group.gpus.size());  // in the order of their domains
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::sort(ranks, {}, [&](int rank) { return group.gpus[rank]; });
  // Makes a number count from the start of its domain, and returns a rank that is in that domain.
  const auto localize = [&](std::int32_t& number, DomainStart start) {
    const int rank = *--std::ranges::upper_bound(ranks, number, {}, [&](int one) { return group.domains[one].*start; });
    number -= group.domains[rank].*start;
    return rank;
  };

  Stencil stencil;
  std::vector<LinkWeight> cables;
  stencil.crossings_.reserve(pattern.crossings.size());
  for (Crossing crossing : pattern.crossings) {
    const int from = localize(crossing.from, start_of_ends(crossing));
    const int to = localize(crossing.to, start_of_ends(crossing));
    stencil.crossings_.push_back({from, to, crossing});
    stencil.from_gpus_ = stencil.from_gpus_ || crossing.ends == Crossing::Ends::gpus;
    if (!goes_by_leaves(routes, crossing)) continue;
    // A NIC's cable has a trunk out of it, and then one into it.
    cables.push_back({group.domains[from].first_nic_trunk + 2 * crossing.from, crossing.weight});
    cables.push_back({group.domains[to].first_nic_trunk + 2 * crossing.to + 1, crossing.weight});
  }
  const auto localized = [&](const Demand& demand, DomainStart start) {
    stencil.shifted_rate_ = std::min(stencil.shifted_rate_, rate_alone(demand, cluster.capacities()));
    std::vector<ShiftedLink> links;
    links.reserve(demand.size());
    for (auto [link, weight] : demand) {
      const int rank = localize(link, start);
      links.push_back({rank, link, weight});
    }
    return links;
  };
  stencil.in_servers_ = localized(summed(pattern.weights), &LikeDomains::Domain::first_trunk);
  stencil.of_nics_ = localized(summed(std::move(cables)), &LikeDomains::Domain::first_nic_trunk);
  return stencil;
}

Crossing Stencil::ShiftedCrossing::in(const PlacedGroup& group) const {
  Crossing placed = crossing;
  placed.from += group.domains[from_rank].*start_of_ends(crossing);
  placed.to += group.domains[to_rank].*start_of_ends(crossing);
  return placed;
}

void Stencil::shift(const PlacedGroup& group, std::vector<LinkWeight>& links) const {
  for (const auto& [rank, link, weight] : in_servers_)
    links.push_back({group.domains[rank].first_trunk + link, weight});
  for (const auto& [rank, link, weight] : of_nics_)
    links.push_back({group.domains[rank].first_nic_trunk + link, weight});
}

void Stencil::cross(LeafRoutes& routes, const PlacedGroup& group, std::vector<LinkWeight>& links) const {
  const auto same_way = [&](LeafRoutes::Ends ends, const Crossing& other) {
    return goes_by_leaves(routes, other) && routes.ends(other.from, other.to) == ends;
  };
  for (auto next = crossings_.begin(); next != crossings_.end();) {
    Crossing crossing = (next++)->in(group);
    if (!goes_by_leaves(routes, crossing)) {
      route_crossing(routes.cluster(), crossing, hash_of_group(group.gpus), links);
      continue;
    }
    const LeafRoutes::Ends ends = routes.ends(crossing.from, crossing.to);
    for (; next != crossings_.end() && same_way(ends, next->in(group)); ++next)
      crossing.weight += next->crossing.weight;
    for (const auto& [trunk, share] : routes.between(crossing.from, crossing.to).trunks) {
      links.push_back({trunk, crossing.weight * share});
    }
  }
}

Seconds Stencil::slowest_crossing(LeafRoutes& routes, const PlacedGroup& group,
                                  std::vector<LinkWeight>& scratch) const {
  Seconds slowest;
  for (const ShiftedCrossing& one : crossings_) {
    Crossing crossing = one.in(group);
    if (crossing.ends == Crossing::Ends::nics) {
      slowest =
          std::max(slowest, crossing.to_nic + routes.between(crossing.from, crossing.to).latency + crossing.from_nic);
    } else {
      crossing.channels.count = 1;  // all are equally long
      slowest = std::max(slowest, route_crossing(routes.cluster(), crossing, 0, scratch));
      scratch.clear();
    }
  }
  return slowest;
}

}  // namespace clustersim
