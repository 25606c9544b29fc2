#include "workloads/performance/collectives/network_hop.h"

#include <algorithm>

namespace clustersim {
namespace {

// Two heads, and their share of a hop.
struct HeadPair {
  Head out, in;
  double share = 0;
  bool forwarded = false;  // the NIC is not the sender's own
};

bool on_one_rail(const Cluster& cluster, NicId a, NicId b) {
  return cluster.rail_of(a) == cluster.rail_of(b) && cluster.nics_connected(a, b);
}

// Each head is in one pair at most.
std::vector<HeadPair> pairs_on_rails(const Cluster& cluster, const Island& from, const Island& to) {
  std::vector<HeadPair> pairs;
  std::vector<bool> taken(to.heads.size());
  for (std::size_t out = 0; out < from.heads.size(); ++out) {
    for (std::size_t offset = 0; offset < to.heads.size(); ++offset) {
      const std::size_t in = (out + offset) % to.heads.size();
      if (taken[in] || !on_one_rail(cluster, from.heads[out].nic, to.heads[in].nic)) continue;
      taken[in] = true;
      pairs.push_back({from.heads[out], to.heads[in]});
      break;
    }
  }
  return pairs;
}

// For the receiving heads that have no pair yet, a NIC on their rail that none of the senders is next to.
void add_forwarded_pairs(std::vector<HeadPair>& pairs, const Cluster& cluster, const Island& from, const Island& to) {
  for (std::size_t in = 0; in < to.heads.size(); ++in) {
    const Head& head = to.heads[in];
    if (std::ranges::any_of(pairs, [&](const HeadPair& pair) { return pair.in.nic == head.nic; })) continue;
    const int member = static_cast<int>(in) % from.size();
    if (const std::optional<NicId> out = nic_toward(cluster, from.gpus[member], head.nic))
      pairs.push_back({.out = {*out, member}, .in = head, .forwarded = true});
  }
}

// The hop is cut into whole units, so that the heads of each side get equal numbers.
std::vector<HeadPair> pairs_of_all_heads(const Cluster& cluster, const Island& from, const Island& to) {
  const int outs = static_cast<int>(from.heads.size());
  const int ins = static_cast<int>(to.heads.size());
  std::vector<HeadPair> pairs;
  std::vector<int> to_send(outs, ins);
  std::vector<int> to_receive(ins, outs);
  for (const bool same_rail_only : {true, false}) {
    for (int out = 0; out < outs; ++out) {
      for (int offset = 0; offset < ins && to_send[out] > 0; ++offset) {
        const int in = (out + offset) % ins;
        const int units = std::min(to_send[out], to_receive[in]);
        if (units == 0 || (same_rail_only && !on_one_rail(cluster, from.heads[out].nic, to.heads[in].nic))) continue;
        pairs.push_back({from.heads[out], to.heads[in], 1.0 * units / (outs * ins)});
        to_send[out] -= units;
        to_receive[in] -= units;
      }
    }
  }
  return pairs;
}

// A hop keeps to the rails that both islands have, where that costs nothing or where rails are not joined.
std::vector<HeadPair> head_pairs(const Cluster& cluster, const Island& from, const Island& to) {
  const auto nic_rate = [&](const Island& island) { return cluster.server(cluster.node_of(island.gpus[0])).nics.rate; };
  std::vector<HeadPair> pairs = pairs_on_rails(cluster, from, to);
  if (pairs.size() < std::min(from.heads.size(), to.heads.size()) || nic_rate(from) != nic_rate(to)) {
    std::vector<HeadPair> all = pairs_of_all_heads(cluster, from, to);
    const auto joined = [&](const HeadPair& pair) { return cluster.nics_connected(pair.out.nic, pair.in.nic); };
    if (std::ranges::all_of(all, joined)) return all;
    add_forwarded_pairs(pairs, cluster, from, to);
    if (pairs.empty()) return all;
  }
  for (HeadPair& pair : pairs) pair.share = 1 / static_cast<double>(pairs.size());
  return pairs;
}

}  // namespace

std::optional<NicId> nic_toward(const Cluster& cluster, GpuId gpu, NicId receiver) {
  for (const NicId nic : cluster.nics_toward(cluster.node_of(gpu), receiver)) {
    if (cluster.can_use(gpu, nic) && cluster.nics_connected(nic, receiver)) return nic;
  }
  return std::nullopt;
}

Seconds forward_to_nic(Pattern& pattern, const Cluster& cluster, GpuId gpu, NicId nic, double weight) {
  const GpuId beside = cluster.gpu_near(nic);
  if (cluster.path(gpu, beside).kind != PathClass::peer || std::ranges::count(cluster.nics_near(gpu), nic) > 0) {
    return cluster.route_to_nic(gpu, nic, weight, pattern.weights);
  }
  const Seconds over_nvlink = cluster.route(gpu, beside, weight, pattern.weights);
  return over_nvlink + cluster.route_to_nic(beside, nic, weight, pattern.weights);
}

void add_network_hop(Pattern& pattern, const CollectiveGroup& group, const NetworkHop& hop) {
  const Cluster& cluster = group.cluster;
  const int back = hop.exit == Exit::at_head ? 0 : hop.from.size() - 1;
  for (const HeadPair& pair : head_pairs(cluster, hop.from, hop.to)) {
    const GpuId sender = hop.from.gpus[(pair.out.member + back) % hop.from.size()];
    const GpuId receiver = hop.to.gpus[pair.in.member];
    const double weight = hop.weight * pair.share;
    if (!cluster.nics_connected(pair.out.nic, pair.in.nic)) {
      pattern.crossings.push_back({Crossing::Ends::gpus, sender, receiver, weight, hop.channels});
      continue;
    }
    const Seconds to_nic = pair.forwarded ? forward_to_nic(pattern, cluster, sender, pair.out.nic, weight)
                                          : cluster.route_to_nic(sender, pair.out.nic, weight, pattern.weights);
    const Seconds from_nic = cluster.route_from_nic(pair.in.nic, receiver, weight, pattern.weights);
    pattern.crossings.push_back(
        {Crossing::Ends::nics, pair.out.nic, pair.in.nic, weight, hop.channels, to_nic, from_nic});
  }
}

}  // namespace clustersim
