#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/network/transfer.h"
#include "sim/warnings.h"
#include "topology/device.h"
#include "topology/hardware.h"

namespace clustersim {

using GpuId = std::int32_t;  // what a job is given: a whole GPU, a MIG instance or a time slice
using NicId = std::int32_t;  // one port of a NIC, with its cable
using NodeId = std::int32_t;

struct Node {
  int group;        // in ClusterSpec::nodes
  GpuId first_gpu;  // a node's GPUs are numbered consecutively, and so are its NICs
  int gpus;
  int domain;       // nodes that share NVSwitches share a number
  int leaf;         // the leaf switch of its first NIC, or -1
  NicId first_nic;  // the first ports of all its NICs come before the second ones
  int nics;         // counting each port
  int rack;         // of its NVLink rack, or else of an NVLink domain that spans servers; otherwise -1
};

// One direction of one cable or bus, as the trace lists it. Failed links are left out.
struct Link {
  std::int32_t from, to;  // devices
  int tier;               // in Cluster::tier_names()
  LinkId trunk;
  Bandwidth nominal;
};

// A NIC's part in an all-to-all.
struct Endpoint {
  NicId nic;
  double sends, receives;
  int group;
};

// Where files are kept: in the host's memory, on the node's drives, or on the cluster's file system.
enum class Store : std::uint8_t { memory, local, shared };

// A GPU's part in reading from a store.
struct StoreUser {
  GpuId gpu;
  double weight;
};

// The device graph of a cluster, and routes over it. The solver's links are trunks: sets of like links that routing
// always loads equally, such as a leaf's uplinks under adaptive routing. Use a Cluster from one thread.
class Cluster {
 public:
  // Throws InputError, with a path below `cluster`.
  Cluster(const ClusterSpec& spec, std::uint64_t seed);
  Cluster(Cluster&&) noexcept;
  Cluster& operator=(Cluster&&) noexcept;
  ~Cluster();

  const ClusterSpec& spec() const;
  const Warnings& warnings() const;
  const Cluster& sound() const;  // the same without `degraded_links`; built when first asked for

  int gpu_count() const;
  int physical_gpu_count() const;
  std::span<const Node> nodes() const;
  NodeId node_of(GpuId gpu) const;
  int domain_of(GpuId gpu) const { return nodes()[node_of(gpu)].domain; }
  const Named<NodeGroup>& group_of(NodeId node) const { return spec().nodes[nodes()[node].group]; }
  const Server& server(NodeId node) const { return group_of(node).value.server; }
  const Gpu& gpu(GpuId gpu) const;    // the same address for all like GPUs of a group
  double gpu_share(GpuId gpu) const;  // of a physical GPU
  // For a time slice, a trunk of capacity 1 and tier -1 that carries its tenants' seconds of computing. Otherwise -1.
  LinkId shared_compute(GpuId gpu) const;
  std::shared_ptr<const Demand> compute_demand(std::span<const GpuId> gpus) const;  // on those trunks; null for none

  bool has_fabric() const { return nodes().back().domain > 0; }  // one server or one NVLink domain has none
  // NICs that are cabled to the fabric and work.
  std::vector<NicId> working_nics(NodeId node) const;
  std::vector<NicId> nics_near(GpuId gpu) const;  // its own: several, or one that it shares
  GpuId gpu_near(NicId nic) const;
  NodeId node_of_nic(NicId nic) const;
  int number_in_node(NicId nic) const;  // the same for all ports of a NIC, as is the rail
  int rail_of(NicId nic) const;
  std::int32_t leaf_of(NicId nic) const;  // its device, or -1 when the port does not work
  // The working ones that a node can use: its own, or else all those of its NVLink domain.
  std::vector<NicId> nics_on_rail(NodeId node, int rail) const;
  // The same for the receiver's rail, starting with the receiver's counterpart, so that messages spread over them.
  std::vector<NicId> nics_toward(NodeId node, NicId receiver) const;

  // Links in servers come first, then the fabric's, then those of storage. Only the last two are stored.
  void each_link(const std::function<void(const Link&)>& visit) const;
  std::vector<Link> links() const;  // a copy of them all
  std::int64_t link_count() const;
  std::span<const Link> fabric_links() const;  // of NICs' cables, and between switches
  Link link_in_server(LinkId trunk) const;     // there a trunk is one link
  int device_count() const;
  std::int32_t first_switch() const;  // the fabric's switches are consecutive devices
  int switch_count() const;
  std::string device_name(std::int32_t device) const;  // "node3/gpu0", "leaf2"
  DeviceKind device_kind(std::int32_t device) const;
  NodeId node_of_device(std::int32_t device) const;  // -1 for a fabric's switch and for NVSwitches
  std::int32_t device_of(GpuId gpu) const;
  std::int32_t device_of_nic(NicId nic) const;
  static const std::vector<std::string>& tier_names();
  // Routing puts the fabric's switches that no leaf can tell apart in one class, such as the spines of a pod.
  int switch_class(std::int32_t device) const;
  int switch_class_count() const;

  // By trunk: the sum over its links of the rate that data really gets, how many links it has, and their tier.
  std::span<const Bandwidth> capacities() const;
  std::span<const int> trunk_widths() const;
  std::span<const int> trunk_tiers() const;
  // Those in a node and those that plug into it. Nodes of one group list theirs in the same order.
  std::vector<LinkId> trunks_of(NodeId node) const;

  Path path(GpuId from, GpuId to) const;
  Path path_to_nic(GpuId gpu, NicId nic) const;  // of its own node
  bool can_use(GpuId gpu, NicId nic) const;      // one of its own node, or beside a GPU that NVLink leads to
  bool connected(std::span<const GpuId> gpus) const;
  bool nics_connected(NicId a, NicId b) const;  // not across rails on a rail-only fabric
  int switch_hops(NicId from, NicId to) const;  // switches on a shortest path; 0 when there is none

  // Appends the trunks that `weight` connections from one GPU to another cross, and returns their latency. Under ECMP
  // `connection` tells apart the connections of one pair. Throws InputError when there is no way. Over the fabric it
  // spreads over the GPUs' own NICs, and where those are not connected it first moves to the receiver's rail.
  Seconds route(GpuId from, GpuId to, double weight, std::vector<LinkWeight>& trunks,
                std::uint64_t connection = 0) const;

  // Pieces of routes, which append and return in the same way. A GPU may use any NIC of its node, over PCIe.
  Seconds route_to_nic(GpuId from, NicId to, double weight, std::vector<LinkWeight>& trunks) const;
  Seconds route_from_nic(NicId from, GpuId to, double weight, std::vector<LinkWeight>& trunks) const;
  Seconds route_between_nics(NicId from, NicId to, double weight, std::vector<LinkWeight>& trunks,
                             std::uint64_t connection = 0) const;
  Seconds route_to_host(GpuId from, double weight, std::vector<LinkWeight>& trunks) const;  // its socket's memory
  Seconds route_from_host(GpuId to, double weight, std::vector<LinkWeight>& trunks) const;
  bool on_nvswitch(GpuId gpu) const;
  Seconds route_to_nvswitch(GpuId from, double weight, std::vector<LinkWeight>& trunks) const;
  Seconds route_from_nvswitch(GpuId to, double weight, std::vector<LinkWeight>& trunks) const;

  // From NIC to NIC: each endpoint sends its `sends` times their `receives` to those of other groups. Returns the
  // longest latency.
  Seconds route_all_pairs(std::span<const Endpoint> endpoints, std::vector<LinkWeight>& trunks,
                          std::uint64_t connection = 0) const;
  // A reduction in the switches: each link of a tree over the NICs carries `weight` once up and once down. In a gather
  // only the parts of the NICs below a link go up it, and in a scatter only those come down.
  struct TreeLoad {
    bool gathers, scatters;
  };
  Seconds route_switch_tree(std::span<const NicId> nics, double weight, std::vector<LinkWeight>& trunks,
                            TreeLoad load = {}) const;
  std::int64_t hashed_paths() const;  // how many ECMP has chosen so far

  // From a store, which must exist, to the readers' host memory or on `to_gpus`. Writing takes the same trunks the
  // other way, and the opposite of a trunk is its number ^ 1.
  void route_from_store(Store store, std::span<const StoreUser> readers, bool to_gpus,
                        std::vector<LinkWeight>& trunks) const;

  // The greatest ratio of a leaf's bandwidth to NICs over that of its uplinks, and at least 1.
  double oversubscription() const;
  static int uplink_tier() { return static_cast<int>(Tier::uplink); }

  struct Parts;

 private:
  std::unique_ptr<const Parts> parts_;
};

}  // namespace clustersim
