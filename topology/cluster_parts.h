#pragma once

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
    std::map<ServerRoutes::Failures, ServerRoutes> routes;
  };
  struct NodeInternals {
    int first_device;
    int first_cable;
    int nvswitch;          // its device, or -1
    LinkId first_compute;  // -1 unless time-sliced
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
  double oversubscription = 1;

  std::vector<StorageDevice> stores;
  LinkId from_file_system = -1;
  std::map<int, std::vector<int>> storage_leaves;  // by component of the fabric, when the file system is on it

  std::vector<Link> links;
  std::vector<Bandwidth> capacities;
  std::vector<int> trunk_widths;
  std::vector<int> trunk_tiers;

  const ServerLayout& layout(NodeId node) const { return groups[nodes[node].group].layout; }
  int first_store() const { return first_switch + static_cast<int>(switches.size()); }
  int number_in_node(NicId nic) const;
  int device_of_nic(NicId nic) const;
  LinkId trunk_from_nic(NicId nic) const { return 2 * (first_nic_cable + nic); }
};

// Adds the drives, the file system and their links, after those of the fabric.
void add_storage(Cluster::Parts& parts);

// Slows and fails cables as the spec's `degraded_links` say.
void degrade_cables(const Cluster::Parts& parts, std::vector<Cable>& cables);

}  // namespace clustersim
