#include "workloads/performance/collectives/server_rates.h"

#include <algorithm>
#include <map>
#include <set>

namespace clustersim {
namespace {

Tier tier_of_trunk(const Cluster& cluster, LinkId trunk) { return static_cast<Tier>(cluster.trunk_tiers()[trunk]); }

bool is_nic_device(const Cluster& cluster, int device) { return cluster.device_kind(device) == DeviceKind::nic; }

// What GPUs get out of a PCIe link with their own loads and stores: to each other, or to host memory on the way to a
// NIC. A NIC's transfers fill a link.
Bandwidth reached_on_pcie(LinkId trunk, const CollectiveGroup& group, const Pattern& pattern, bool staged) {
  const Cluster& cluster = group.cluster;
  const CollectiveLibrary& library = group.library;
  Bandwidth rate = cluster.capacities()[trunk];
  const bool between_gpus = pattern.farthest > PathClass::peer;
  if (!between_gpus && !staged) return rate;
  const Link link = cluster.link_in_server(trunk);
  if (is_nic_device(cluster, link.from) || is_nic_device(cluster, link.to)) return rate;

  rate *= library.pcie_efficiency;
  if (pattern.farthest >= PathClass::phb && group.largest_island > 2) {
    rate = std::min(rate, library.root_complex_rate.value_or(unlimited));
  }
  if (pattern.through_host && pattern.farthest == PathClass::sys) rate *= library.cross_socket_efficiency;
  return rate * (between_gpus ? pattern.peer_efficiency : 1) * (staged ? library.staged_efficiency : 1);
}

// What an algorithm gets out of a link in a server, or out of a NIC.
Bandwidth reached_on(LinkId trunk, const CollectiveGroup& group, const Pattern& pattern, bool staged) {
  const Tier tier = tier_of_trunk(group.cluster, trunk);
  const Bandwidth capacity = group.cluster.capacities()[trunk];
  if (tier == Tier::nic) return capacity * pattern.nic_efficiency;
  if (tier == Tier::nvlink || tier == Tier::xgmi) return capacity * pattern.peer_efficiency;
  return tier == Tier::pcie ? reached_on_pcie(trunk, group, pattern, staged) : capacity;
}

// The connections that an operation has over one server's NICs.
struct TcpHost {
  double ranks = 0;
  double sent = 0, received = 0;
  std::set<int> nics;
};

std::map<NodeId, TcpHost> tcp_hosts(const CollectiveGroup& group, const Demand& demand) {
  const Cluster& cluster = group.cluster;
  std::map<NodeId, TcpHost> hosts;
  for (const auto& [trunk, weight] : demand) {
    if (tier_of_trunk(cluster, trunk) != Tier::pcie) continue;
    const Link link = cluster.link_in_server(trunk);
    const bool sent = is_nic_device(cluster, link.to);
    if (!sent && !is_nic_device(cluster, link.from)) continue;
    TcpHost& host = hosts[cluster.node_of_device(link.to)];
    (sent ? host.sent : host.received) += weight;
    host.nics.insert(sent ? link.to : link.from);
  }
  for (const GpuId gpu : group.ranks) {
    if (const auto host = hosts.find(cluster.node_of(gpu)); host != hosts.end()) ++host->second.ranks;
  }
  return hosts;
}

// The work of a server's busiest rank, in connections received. A ring or tree has one rank for each NIC, and messages
// have their own. A ring enters and leaves at different ranks if there are enough, but a tree's links run both ways.
double busiest_rank(const TcpHost& host, const Pattern& pattern) {
  constexpr double sending_cost = 0.5;  // assumed: the receiver is the bottleneck (Cai et al., SIGCOMM 2021)
  const bool messages = pattern.protocols == Pattern::Protocols::point_to_point;
  const double ends = messages ? std::max(host.sent, host.received) : static_cast<double>(host.nics.size());
  const double ranks = std::max(1.0, std::min(ends, host.ranks));
  const bool apart = (messages || pattern.paced_by_hosts) && host.ranks >= 2 * ranks;
  const double sending = sending_cost * host.sent;
  return (apart ? std::max(sending, host.received) : sending + host.received) / ranks;
}

// NCCL moves all of a rank's sockets on one thread, unless it is given more (src/transport/net_socket.cc).
Bandwidth reached_by_tcp_threads(const CollectiveGroup& group, const Pattern& pattern, const Demand& demand) {
  const LinkTechnology& fabric = group.cluster.spec().fabric.technology;
  if (fabric.rdma || !fabric.thread_rate) return unlimited;
  const Bandwidth of_a_rank = *fabric.thread_rate * group.library.socket_threads;
  Bandwidth rate = unlimited;
  for (const auto& [node, host] : tcp_hosts(group, demand))
    rate = std::min(rate, of_a_rank / busiest_rank(host, pattern));
  return rate;
}

}  // namespace

ServerRates server_rates(const CollectiveGroup& group, const Pattern& pattern, const Demand& demand) {
  const Cluster& cluster = group.cluster;
  const bool staged = std::ranges::any_of(
      demand, [&](const LinkWeight& used) { return tier_of_trunk(cluster, used.link) == Tier::host_memory; });
  ServerRates rates{.reached = reached_by_tcp_threads(group, pattern, demand)};
  for (const auto& [link, weight] : demand) {
    if (tier_of_trunk(cluster, link) > Tier::nic) continue;
    rates.links = std::min(rates.links, cluster.capacities()[link] / weight);
    rates.reached = std::min(rates.reached, reached_on(link, group, pattern, staged) / weight);
  }
  return rates;
}

}  // namespace clustersim
