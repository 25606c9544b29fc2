#include "topology/placement_pattern.h"

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

// Leaves are named as they are, so that routes between switches need not be compared. A node's place in its NVLink
// domain decides its NICs' rails, and which of its neighbours' NICs it borrows.
void add_ports(const Cluster& cluster, NodeId id, std::vector<std::int32_t>& key) {
  const std::span<const Node> nodes = cluster.nodes();
  const Node& node = nodes[id];
  key.push_back(id -
                static_cast<NodeId>(std::ranges::lower_bound(nodes, node.domain, {}, &Node::domain) - nodes.begin()));
  for (NicId nic = node.first_nic; nic < node.first_nic + node.nics; ++nic) key.push_back(cluster.leaf_of(nic));
}

}  // namespace

PlacementPattern pattern_of(const Cluster& cluster, std::span<const GpuId> gpus) {
  std::vector<NodeId> nodes(gpus.size());
  std::ranges::transform(gpus, nodes.begin(), [&](GpuId gpu) { return cluster.node_of(gpu); });
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());

  const ClusterSpec& spec = cluster.spec();
  const bool on_fabric = cluster.nodes()[nodes.front()].domain != cluster.nodes()[nodes.back()].domain ||
                         (spec.storage && spec.storage->network == StorageNetwork::compute);
  // A hash or a bad link makes a node unlike any other.
  const bool unique = !spec.degraded_links.empty() || (on_fabric && spec.fabric.routing_used() == Routing::ecmp);

  PlacementPattern pattern{.key = {static_cast<std::int32_t>(gpus.size())}};
  for (const GpuId gpu : gpus) {
    const NodeId node = cluster.node_of(gpu);
    pattern.key.push_back(static_cast<std::int32_t>(std::ranges::lower_bound(nodes, node) - nodes.begin()));
    pattern.key.push_back(gpu - cluster.nodes()[node].first_gpu);
  }
  int domain = -1;
  for (const NodeId id : nodes) {
    const Node& node = cluster.nodes()[id];
    const bool new_domain = std::exchange(domain, node.domain) != node.domain;
    pattern.key.insert(pattern.key.end(), {unique ? id : -1, node.group, new_domain ? 1 : 0});
    if (on_fabric) add_ports(cluster, id, pattern.key);
    const std::vector<LinkId> trunks = cluster.trunks_of(id);
    pattern.trunks.insert(pattern.trunks.end(), trunks.begin(), trunks.end());
  }
  std::ranges::sort(pattern.trunks);
  return pattern;
}

}  // namespace clustersim
