#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "topology/cluster.h"
#include "topology/router.h"
#include "topology/server_routes.h"
#include "topology/sharing.h"
#include "topology/wiring.h"

namespace clustersim {

// What a Cluster is made of. Devices are numbered node by node, then NVSwitches, then the fabric's switches, then
// storage. Cables are numbered node by node, then one for each NIC's port, then those between switches; up to there,
// cable c has the trunks 2c and 2c + 1.
struct Cluster::Parts {
  struct Group {
    ServerLayout layout;
    GpuSharing sharing;
    std::vector<Cable> cables;  // the layout's, as the fabric uses them
    std::map<ServerRoutes::Failures, ServerRoutes> routes;
    NodeId first_node = 0;
  };
  struct NodeInternals {
    int first_device;
    int first_cable;
    const std::vector<Cable>* cables;  // its group's, unless some are degraded
    int nvswitch;                      // its device, or -1
    LinkId first_compute;              // -1 unless time-sliced
    const ServerRoutes* routes;
    int first_in_domain;  // the number of its first NIC in its NVLink domain
    LinkId from_drives = -1, from_storage_network = -1;
  };
  struct StorageDevice {
    DeviceKind kind;
    NodeId node;
  };
  struct GpuPlace {
    NodeId node;
    std::int16_t physical;  // in its server
    std::int16_t part;      // in GpuSharing::parts
  };

  Parts(ClusterSpec cluster, std::uint64_t hash_seed);

  ClusterSpec spec;
  std::uint64_t seed;
  Warnings warnings;
  mutable std::unique_ptr<const Cluster> sound;

  std::vector<Group> groups;
  std::vector<Node> nodes;
  std::vector<NodeInternals> internals;
  std::map<NodeId, std::vector<Cable>> degraded_servers;
  std::vector<GpuPlace> gpus;
  std::vector<NodeId> nic_nodes;
  int physical_gpus = 0;
  int first_nvswitch = 0;
  int first_switch = 0;
  int first_nic_cable = 0;
  int first_switch_cable = 0;

  std::vector<Wiring::Switch> switches;
  std::vector<int> leaf_of_nic;  // -1 for a port that does not work
  std::unique_ptr<const Router> router;
  mutable LinkSums sums;  // for any route to use; empty between routes
  double oversubscription = 1;

  std::vector<StorageDevice> stores;
  LinkId from_file_system = -1;
  std::map<int, std::vector<int>> storage_leaves;  // by component of the fabric, when the file system is on it

  std::vector<Link> outer_links;  // the fabric's, then those of storage
  std::size_t fabric_link_count = 0;
  std::int64_t server_link_count = 0;
  std::vector<Bandwidth> capacities;
  std::vector<int> trunk_widths;
  std::vector<int> trunk_tiers;

  const ServerLayout& layout(NodeId node) const { return groups[nodes[node].group].layout; }
  int first_store() const { return first_switch + static_cast<int>(switches.size()); }
  int number_in_node(NicId nic) const;
  int device_of_nic(NicId nic) const;
  NodeId node_of_device(int device) const;  // which must be in a server
  // One of a node's cables, between the cluster's devices.
  Cable placed(NodeId node, Cable cable) const {
    cable.a += internals[node].first_device;
    cable.b = cable.b == layout(node).nvswitch() ? internals[node].nvswitch : cable.b + internals[node].first_device;
    return cable;
  }
  LinkId trunk_from_nic(NicId nic) const { return 2 * (first_nic_cable + nic); }
};

// The two directions of a cable. A failed cable's trunk is on no route. It keeps its rate, so that nobody divides by 0.
inline std::array<Link, 2> links_of(const Cable& cable, LinkId forth) {
  const Bandwidth rate = cable.rate * (cable.speed > 0 ? cable.speed : 1);
  const int tier = static_cast<int>(cable.tier);
  return {Link{cable.a, cable.b, tier, forth, rate}, Link{cable.b, cable.a, tier, forth ^ 1, rate}};
}

// Adds the drives, the file system and their links, after those of the fabric.
void add_storage(Cluster::Parts& parts);

// Slows and fails the cables of servers and of the `fabric`, as the spec's `degraded_links` say.
void degrade_cables(Cluster::Parts& parts, std::vector<Cable>& fabric);

}  // namespace clustersim
