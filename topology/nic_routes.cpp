// Routes over the fabric, from NIC to NIC.

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.h"
#include "sim/random.h"
#include "topology/cluster_parts.h"

namespace clustersim {
namespace {

// With more connections than this, an all-to-all under ECMP draws each cable's load instead of hashing each.
constexpr double most_hashed_connections = 1 << 17;

InputError no_way_between_nics(const Cluster& cluster, NicId from, NicId to) {
  return InputError(fmt::format("{} cannot reach {}: no working links of the fabric join them.",
                                cluster.device_name(cluster.device_of_nic(from)),
                                cluster.device_name(cluster.device_of_nic(to))));
}

// A path has `distance` cables between switches, and one more at each NIC.
Seconds fabric_latency(const Fabric& fabric, int distance) { return fabric.technology.latency * (distance + 2); }

void route_queue_pairs(const Cluster::Parts& parts, NicId from, NicId to, double weight,
                       std::vector<LinkWeight>& trunks, std::uint64_t connection) {
  const Fabric& fabric = parts.spec.fabric;
  const int paths = fabric.routing_used() == Routing::ecmp ? fabric.queue_pairs : 1;
  const std::uint64_t hash = mix(mix(mix(parts.seed, from), to), connection);
  for (int path = 0; path < paths; ++path) {
    parts.router->route(parts.leaf_of_nic[from], parts.leaf_of_nic[to], weight / paths, mix(hash, path), trunks);
  }
}

void hash_all_pairs(const Cluster::Parts& parts, std::span<const Endpoint> endpoints, std::vector<LinkWeight>& trunks,
                    std::uint64_t connection) {
  const LinkId first = 2 * parts.first_switch_cable;
  std::vector<LinkWeight> path;
  for (const Endpoint& from : endpoints) {
    for (const Endpoint& to : endpoints) {
      if (from.group == to.group || from.sends * to.receives == 0) continue;
      path.clear();
      route_queue_pairs(parts, from.nic, to.nic, from.sends * to.receives, path, connection);
      for (const auto& [trunk, weight] : path) parts.sums.add(trunk - first, weight);
    }
  }
  for (const auto& [trunk, weight] : parts.sums.take()) trunks.push_back({first + trunk, weight});
}

struct EndpointTotal {
  double sends = 0, receives = 0;
  double squared_sends = 0, squared_receives = 0;
  std::int64_t senders = 0, receivers = 0;  // counts, which subtract to exactly 0 where the sums might not

  void add(const Endpoint& end) {
    sends += end.sends;
    receives += end.receives;
    squared_sends += end.sends * end.sends;
    squared_receives += end.receives * end.receives;
    senders += static_cast<int>(end.sends > 0);
    receivers += static_cast<int>(end.receives > 0);
  }
};

// The endpoints of an all-to-all, summed by leaf and by group.
struct LeafTotals {
  struct Leaf {
    int number;
    EndpointTotal total;
    std::map<int, EndpointTotal> groups;
  };

  std::vector<Leaf> leaves;
  std::map<int, std::map<std::size_t, EndpointTotal>> leaves_of_group;

  LeafTotals(const Cluster::Parts& parts, std::span<const Endpoint> endpoints) {
    std::map<int, std::size_t> positions;
    for (const Endpoint& end : endpoints) {
      const int leaf = parts.leaf_of_nic[end.nic];
      const auto [entry, is_new] = positions.try_emplace(leaf, leaves.size());
      if (is_new) leaves.push_back({leaf, {}, {}});
      const std::size_t at = entry->second;
      leaves[at].total.add(end);
      leaves[at].groups[end.group].add(end);
      leaves_of_group[end.group][at].add(end);
    }
  }

  // What each leaf sends to `to`: all pairs, less those within a group.
  std::vector<Router::Source> sources(const Leaf& to) const {
    std::vector<Router::Source> sent;
    std::vector<std::int64_t> pairs;
    for (const Leaf& from : leaves) {
      sent.push_back({from.number, from.total.sends * to.total.receives});
      pairs.push_back(from.total.senders * to.total.receivers);
    }
    for (const auto& [group, here] : to.groups) {
      for (const auto& [at, there] : leaves_of_group.at(group)) {
        pairs[at] -= there.senders * here.receivers;
        sent[at].weight = pairs[at] == 0 ? 0 : sent[at].weight - there.sends * here.receives;
      }
    }
    return sent;
  }
};

int farthest_source(const Router& router, std::span<const Router::Source> sources, int to) {
  int distance = 0;
  for (const Router::Source& from : sources) {
    if (from.weight > 0) distance = std::max(distance, router.distance(from.leaf, to));
  }
  return distance;
}

}  // namespace

bool Cluster::nics_connected(NicId a, NicId b) const {
  const int from = parts_->leaf_of_nic[a];
  const int to = parts_->leaf_of_nic[b];
  return from >= 0 && to >= 0 && parts_->router->component(from) == parts_->router->component(to);
}

std::int64_t Cluster::hashed_paths() const { return parts_->router->hashed_paths(); }

int Cluster::switch_hops(NicId from, NicId to) const {
  return nics_connected(from, to) ? parts_->router->distance(parts_->leaf_of_nic[from], parts_->leaf_of_nic[to]) + 1
                                  : 0;
}

Seconds Cluster::route_between_nics(NicId from, NicId to, double weight, std::vector<LinkWeight>& trunks,
                                    std::uint64_t connection) const {
  const int hops = switch_hops(from, to);
  if (hops == 0) throw no_way_between_nics(*this, from, to);
  trunks.push_back({parts_->trunk_from_nic(from), weight});
  route_queue_pairs(*parts_, from, to, weight, trunks, connection);
  trunks.push_back({parts_->trunk_from_nic(to) ^ 1, weight});
  return fabric_latency(spec().fabric, hops - 1);
}

// Traffic among all the leaves is even already, so non-minimal routing takes its detours only if they help.
Seconds Cluster::route_all_pairs(std::span<const Endpoint> endpoints, std::vector<LinkWeight>& trunks,
                                 std::uint64_t connection) const {
  std::map<int, EndpointTotal> groups;
  EndpointTotal all;
  for (const Endpoint& end : endpoints) {
    groups[end.group].add(end);
    all.add(end);
  }
  if (groups.size() < 2) return {};
  for (const Endpoint& end : endpoints) {
    if (!nics_connected(endpoints.front().nic, end.nic))
      throw no_way_between_nics(*this, endpoints.front().nic, end.nic);
    const EndpointTotal& own = groups[end.group];
    const LinkId out = parts_->trunk_from_nic(end.nic);
    if (all.receivers > own.receivers) trunks.push_back({out, end.sends * (all.receives - own.receives)});
    if (all.senders > own.senders) trunks.push_back({out ^ 1, end.receives * (all.sends - own.sends)});
  }

  const Fabric& fabric = spec().fabric;
  const Router& router = *parts_->router;
  const auto count = static_cast<double>(endpoints.size());
  const bool ecmp = fabric.routing_used() == Routing::ecmp;
  const bool hashed = ecmp && count * count * fabric.queue_pairs <= most_hashed_connections;
  const LeafTotals totals(*parts_, endpoints);
  LinkSums& sums = parts_->sums;
  int distance = 0;
  for (const LeafTotals::Leaf& to : totals.leaves) {
    const std::vector<Router::Source> sources = totals.sources(to);
    if (!hashed && sources.size() > 1) router.spread(sources, to.number, sums);
    distance = std::max(distance, farthest_source(router, sources, to.number));
  }
  Demand load = sums.take();
  if (fabric.routing_used() == Routing::non_minimal) {
    for (const LeafTotals::Leaf& to : totals.leaves) router.spread_with_detours(totals.sources(to), to.number, sums);
    if (Demand detoured = sums.take(); router.fullest(detoured) < router.fullest(load)) load = std::move(detoured);
  }
  if (hashed) {
    hash_all_pairs(*parts_, endpoints, trunks, connection);
  } else if (ecmp) {
    const double each = all.squared_sends / all.sends * all.squared_receives / all.receives / fabric.queue_pairs;
    router.append_hashed(load, each, {mix(mix(parts_->seed, endpoints.front().nic), connection), "all pairs"}, trunks);
  } else {
    router.append(load, trunks);
  }
  return fabric_latency(fabric, distance);
}

// The tree is the union of all leaves' paths to the first: where they meet, one sum goes on.
Seconds Cluster::route_switch_tree(std::span<const NicId> nics, double weight, std::vector<LinkWeight>& trunks,
                                   TreeLoad load) const {
  if (nics.size() < 2) return {};
  const NicId root = nics.front();
  const std::uint64_t hash = mix(mix(parts_->seed, root), 0);
  struct Branch {
    double whole = 0, parts = 0;
  };
  std::map<LinkId, Branch> tree;  // by the trunk that leads up
  std::vector<LinkWeight> path;
  int hops = 0;
  for (const NicId nic : nics) {
    if (!nics_connected(nic, root)) throw no_way_between_nics(*this, nic, root);
    hops = std::max(hops, switch_hops(nic, root));
    path.assign(1, {parts_->trunk_from_nic(nic), weight});
    parts_->router->route_shortest(parts_->leaf_of_nic[nic], parts_->leaf_of_nic[root], weight, hash, path);
    for (const auto& [trunk, share] : path) {
      Branch& branch = tree[trunk];
      branch = {std::max(branch.whole, share), branch.parts + share / static_cast<double>(nics.size())};
    }
  }
  for (const auto& [up, branch] : tree) {
    trunks.push_back({up, load.gathers ? branch.parts : branch.whole});
    trunks.push_back({up ^ 1, load.scatters ? branch.parts : branch.whole});
  }
  return fabric_latency(spec().fabric, hops - 1);
}

}  // namespace clustersim
