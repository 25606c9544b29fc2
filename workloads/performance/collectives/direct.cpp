// Point-to-point messages, a connection for each pair. On a fabric with rails, a message first moves inside the server
// to the receiver's rail (PXN), and so stays off the spine.

#include <algorithm>
#include <bit>
#include <map>

#include "workloads/performance/collectives/algorithm.h"
#include "workloads/performance/collectives/network_hop.h"

namespace clustersim {
namespace {

// Whether a GPU's messages for other rails leave by those rails' NICs.
bool changes_rail(const CollectiveGroup& group, GpuId gpu) {
  const Cluster& cluster = group.cluster;
  const std::vector<NicId> nics = cluster.working_nics(cluster.node_of(gpu));
  if (nics.size() < 2) return false;
  const int switches = cluster.switch_hops(nics.front(), nics.back());
  if (switches == 0) return true;
  const PathClass across = cluster.path(cluster.gpu_near(nics.front()), cluster.gpu_near(nics.back())).kind;
  return group.library.pxn && switches > 1 && across == PathClass::peer;
}

void add_message(Pattern& pattern, const CollectiveGroup& group, GpuId from, GpuId to) {
  const Cluster& cluster = group.cluster;
  if (cluster.path(from, to).kind != PathClass::network) {
    add_inside_hop(pattern, group, from, to, 1);
    return;
  }
  const std::vector<NicId> ins = cluster.nics_near(to);
  const double part = 1 / static_cast<double>(ins.size());
  const bool along_rails = changes_rail(group, from);
  std::vector<NicId> outs;
  for (const NicId in : ins) {
    if (const auto out = along_rails ? nic_toward(cluster, from, in) : std::nullopt) outs.push_back(*out);
  }
  const Channels channels{.count = group.channels_per_peer};
  if (outs.size() < ins.size()) {
    pattern.crossings.push_back({Crossing::Ends::gpus, from, to, 1, channels});
    return;
  }
  for (std::size_t i = 0; i < ins.size(); ++i) {
    const Seconds to_nic = forward_to_nic(pattern, cluster, from, outs[i], part);
    const Seconds from_nic = cluster.route_from_nic(ins[i], to, part, pattern.weights);
    pattern.crossings.push_back({Crossing::Ends::nics, outs[i], ins[i], part, channels, to_nic, from_nic});
  }
}

void add_pairs_inside(Pattern& pattern, const CollectiveGroup& group, const Island& island) {
  if (island.size() < 2) return;
  if (island.joined == Island::Joined::by_switch) {
    add_switch_stage(pattern, group, island, island.size() - 1, island.size() - 1);
    return;
  }
  for (const GpuId from : island.gpus) {
    for (const GpuId to : island.gpus) {
      if (from != to) add_inside_hop(pattern, group, from, to, 1);
    }
  }
}

// The part of a rank's messages that arrives by one NIC.
struct Receiver {
  GpuId gpu;
  NicId nic;
  double share;
  int island;
};

// Routes from a GPU whose NICs cannot reach the receivers' rail.
void add_detours(Pattern& pattern, const CollectiveGroup& group, GpuId gpu, int island,
                 const std::vector<Receiver>& receivers) {
  for (const Receiver& receiver : receivers) {
    if (receiver.island == island) continue;
    note_network_hop(pattern, group, group.cluster.route(gpu, receiver.gpu, receiver.share, pattern.weights));
  }
}

// Those on the rail, or else the GPU's own, as far as they reach the receiver.
std::vector<NicId> sending_nics(const Cluster& cluster, GpuId gpu, std::optional<int> rail, NicId receiver) {
  std::vector<NicId> nics = rail ? cluster.nics_on_rail(cluster.node_of(gpu), *rail) : std::vector<NicId>();
  std::erase_if(nics, [&](NicId nic) { return !cluster.can_use(gpu, nic); });
  if (nics.empty()) nics = cluster.nics_near(gpu);
  std::erase_if(nics, [&](NicId nic) { return !cluster.nics_connected(nic, receiver); });
  return nics;
}

// Every rank sends to those of `receivers` that are on other islands: by `rail` if there is one, else by its own NICs.
void add_pairs_across(Pattern& pattern, const CollectiveGroup& group, const std::vector<Receiver>& receivers,
                      std::optional<int> rail) {
  const Cluster& cluster = group.cluster;
  std::map<NicId, Endpoint> by_nic;
  const auto endpoint = [&](NicId nic, int island) -> Endpoint& {
    return by_nic.try_emplace(nic, Endpoint{.nic = nic, .group = island}).first->second;
  };
  double all_receivers = 0;
  std::vector<double> own_receivers(group.islands.size());
  for (const Receiver& receiver : receivers) {
    endpoint(receiver.nic, receiver.island).receives += receiver.share;
    own_receivers[receiver.island] += receiver.share;
    all_receivers += receiver.share;
  }

  Seconds to_nic;
  int all_senders = 0;
  std::vector<int> own_senders(group.islands.size());
  for (int island = 0; island < group.island_count(); ++island) {
    for (const GpuId gpu : group.islands[island].gpus) {
      const std::vector<NicId> nics = sending_nics(cluster, gpu, rail, receivers.front().nic);
      if (nics.empty()) {
        add_detours(pattern, group, gpu, island, receivers);
        continue;
      }
      const double part = 1 / static_cast<double>(nics.size());
      for (const NicId nic : nics) {
        endpoint(nic, island).sends += part;
        const double messages = part * (all_receivers - own_receivers[island]);
        to_nic = std::max(to_nic, forward_to_nic(pattern, cluster, gpu, nic, messages));
      }
      ++own_senders[island];
      ++all_senders;
    }
  }

  Seconds from_nic;
  for (const Receiver& receiver : receivers) {
    const double messages = receiver.share * (all_senders - own_senders[receiver.island]);
    from_nic = std::max(from_nic, cluster.route_from_nic(receiver.nic, receiver.gpu, messages, pattern.weights));
  }
  std::vector<Endpoint> endpoints;
  endpoints.reserve(by_nic.size());
  for (const auto& entry : by_nic) endpoints.emplace_back(entry.second).sends *= 1.0 / group.channels_per_peer;
  Seconds between_nics;
  for (int channel = 0; channel < group.channels_per_peer; ++channel) {
    between_nics = cluster.route_all_pairs(endpoints, pattern.weights, group.hash + channel);
  }
  note_network_hop(pattern, group, to_nic + between_nics + from_nic);
}

void add_all_to_all(Pattern& pattern, const CollectiveGroup& group) {
  for (const Island& island : group.islands) add_pairs_inside(pattern, group, island);
  if (!group.networked()) return;
  const bool along_rails = std::ranges::all_of(
      group.islands, [&](const Island& island) { return changes_rail(group, island.gpus.front()); });
  std::map<std::optional<int>, std::vector<Receiver>> by_rail;
  for (int island = 0; island < group.island_count(); ++island) {
    for (const GpuId gpu : group.islands[island].gpus) {
      const std::vector<NicId> nics = group.cluster.nics_near(gpu);
      for (const NicId nic : nics) {
        const auto rail = along_rails ? std::optional{group.cluster.rail_of(nic)} : std::nullopt;
        by_rail[rail].push_back({gpu, nic, 1 / static_cast<double>(nics.size()), island});
      }
    }
  }
  for (auto& [rail, receivers] : by_rail) {
    // Failures may have cut the fabric into pieces, which are served one by one.
    while (!receivers.empty()) {
      const auto rest =
          std::ranges::stable_partition(receivers, [&, first = receivers.front().nic](const Receiver& one) {
            return group.cluster.nics_connected(first, one.nic);
          });
      add_pairs_across(pattern, group, {receivers.begin(), rest.begin()}, rail);
      receivers.erase(receivers.begin(), rest.begin());
    }
  }
}

Pattern point_to_point(const CollectiveGroup& group) {
  return {.inside = {.count = group.networked() ? 0.0 : 1.0},
          .network = {.count = group.networked() ? 1.0 : 0.0},
          .protocols = Pattern::Protocols::point_to_point,
          .exponent = group.library.pipeline_exponent};
}

// Inside an NVLink domain NCCL gives each peer an equal share of its channels, and adds more only when each would carry
// over `largest_part` (src/enqueue.cc). A channel has the rate of one NVLink.
ChannelRamp channel_ramp(const CollectiveGroup& group) {
  constexpr unsigned all_channels = 32;
  constexpr Bytes largest_part{16 << 20};
  if (!group.library.tuned || group.networked() || group.islands.front().joined != Island::Joined::by_switch) return {};
  const PeerLink& peer = group.cluster.gpu(group.ranks.front()).peer_link;
  const Bandwidth channel = peer.rate * peer.technology.efficiency / peer.links;
  const unsigned channels = std::max(all_channels / std::bit_ceil(static_cast<unsigned>(group.size())), 1U);
  return {.rate = channel * channels, .longest = largest_part / channel};
}

Pattern direct_pattern(const CollectiveGroup& group, CollectiveOp op) {
  Pattern direct = point_to_point(group);
  const int ranks = group.size();
  if (op == CollectiveOp::send_recv) {
    for (int rank = 0; rank < ranks; ++rank) {
      add_message(direct, group, group.ranks[rank], group.ranks[(rank + 1) % ranks]);
    }
    direct.ramp = channel_ramp(group);
    return direct;
  }
  direct.share = direct.copied = 1.0 / ranks;
  direct.fixed = group.library.per_peer * (ranks - 1);
  add_all_to_all(direct, group);
  return direct;
}

}  // namespace

Pattern send_pattern(const CollectiveGroup& group) {
  Pattern send = point_to_point(group);
  add_message(send, group, group.ranks[0], group.ranks[1]);
  return send;
}

CollectiveAlgorithm direct_algorithm() {
  return {.ops = {CollectiveOp::all_to_all, CollectiveOp::send_recv}, .pattern = direct_pattern};
}

}  // namespace clustersim
