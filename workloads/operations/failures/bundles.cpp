#include "workloads/operations/failures/bundles.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "topology/router.h"

namespace clustersim {

bool Bundles::goes_up(const Cluster& cluster, const Link& link) {
  const auto tier = static_cast<Tier>(link.tier);
  if (tier != Tier::nic && tier != Tier::uplink && tier != Tier::core) return false;
  const DeviceKind from = cluster.device_kind(link.from);
  const DeviceKind to = cluster.device_kind(link.to);
  if (std::pair(from, link.from) > std::pair(to, link.to) || to > DeviceKind::core) return false;
  return tier != Tier::nic || from == DeviceKind::nic;
}

Bundles::Bundles(const Cluster& cluster) : cluster_(cluster), bundle_of_(cluster.capacities().size() / 2 + 1, -1) {
  std::map<std::tuple<int, int, Bandwidth>, int> numbers;
  for (const Link& link : cluster.fabric_links()) {
    if (static_cast<Tier>(link.tier) == Tier::nic || !goes_up(cluster, link)) continue;
    const int from = cluster.switch_class(link.from);
    const int to = cluster.switch_class(link.to);
    int& number = bundle_of_[link.trunk / 2];
    if (number < 0) {
      const auto [entry, added] =
          numbers.try_emplace({std::min(from, to), std::max(from, to), link.nominal}, bundles_.size());
      if (added) bundles_.push_back({from, to, cluster.device_kind(link.from) < cluster.device_kind(link.to)});
      number = entry->second;
      bundles_[number].trunks.push_back(bundles_[number].from == from ? link.trunk : link.trunk ^ 1);
    }
    bundles_[number].working = ++bundles_[number].cables;
  }
}

std::vector<Traffic::LinkState> Bundles::thinned(const Bundle& bundle) const {
  std::vector<Traffic::LinkState> states;
  const double share = static_cast<double>(bundle.working) / bundle.cables;
  for (const LinkId trunk : bundle.trunks) {
    for (const LinkId way : {trunk, trunk ^ 1}) states.push_back({way, cluster_.capacities()[way] * share});
  }
  return states;
}

double Bundles::capacity_of(const Bundle& bundle) const {
  const Bandwidth whole = cluster_.capacities()[bundle.trunks.front()] * static_cast<double>(bundle.trunks.size());
  return whole.value * bundle.working / bundle.cables;
}

Router Bundles::router() const {
  std::vector<Graph::Edge> edges;
  edges.reserve(bundles_.size());
  for (const Bundle& bundle : bundles_) edges.push_back({bundle.from, bundle.to, capacity_of(bundle)});
  const int classes = cluster_.switch_class_count();
  return {Graph(classes, std::move(edges)), std::vector<bool>(classes, true), Routing::adaptive, 0};
}

std::vector<int> Bundles::pieces() const {
  const Router working = router();
  std::vector<int> pieces(cluster_.switch_class_count());
  for (int i = 0; i < std::ssize(pieces); ++i) pieces[i] = working.component(i);
  return pieces;
}

Demand Bundles::other_uplinks(const Bundle& bundle) const {
  std::vector<LinkWeight> way;
  double all = 0;
  for (const Bundle& other : bundles_) {
    if (!bundle.rises || !other.rises || other.from != bundle.from || other.working == 0) continue;
    const double capacity = capacity_of(other);
    all += capacity;
    for (const LinkId trunk : other.trunks) way.push_back({trunk, capacity / static_cast<double>(other.trunks.size())});
  }
  for (LinkWeight& use : way) use.weight /= all;
  return summed(std::move(way));
}

Demand Bundles::shortest_ways(const Router& router, const Bundle& bundle) const {
  if (router.component(bundle.from) != router.component(bundle.to)) return {};
  std::vector<LinkWeight> arcs;
  router.route_shortest(bundle.from, bundle.to, 1, 0, arcs);
  std::vector<LinkWeight> way;
  for (const auto& [arc, weight] : arcs) {
    std::vector<LinkId> trunks;
    for (int b = 0; b < std::ssize(bundles_); ++b) {
      const LinkId own = router.trunk_of(b);
      if (bundles_[b].working == 0 || own / 2 != arc / 2) continue;
      for (const LinkId trunk : bundles_[b].trunks) trunks.push_back(own == arc ? trunk : trunk ^ 1);
    }
    for (const LinkId trunk : trunks) way.push_back({trunk, weight / static_cast<double>(trunks.size())});
  }
  return summed(std::move(way));
}

std::vector<Traffic::LinkState> Bundles::detours() const {
  const Router working = router();
  std::vector<Traffic::LinkState> states;
  for (const Bundle& bundle : bundles_) {
    if (bundle.working > 0) continue;
    Demand there = other_uplinks(bundle);
    if (there.empty()) there = shortest_ways(working, bundle);
    Demand back = there;
    for (LinkWeight& use : back) use.link ^= 1;
    back = summed(std::move(back));
    for (const LinkId trunk : bundle.trunks) {
      states.push_back({trunk, cluster_.capacities()[trunk], there});
      states.push_back({trunk ^ 1, cluster_.capacities()[trunk ^ 1], back});
    }
  }
  return states;
}

}  // namespace clustersim
