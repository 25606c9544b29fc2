// Drives and the file system in the device graph, and routes from them.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/error.h"
#include "topology/cluster_parts.h"

namespace clustersim {
namespace {

constexpr std::size_t most_storage_leaves = 64;

int add_storage_device(Cluster::Parts& parts, DeviceKind kind, NodeId node) {
  parts.stores.push_back({kind, node});
  return parts.first_store() + static_cast<int>(parts.stores.size()) - 1;
}

// Returns the trunk that is read over.
LinkId add_storage_cable(Cluster::Parts& parts, int store, int user, Tier tier, const Storage& rates) {
  const auto read = static_cast<LinkId>(parts.capacities.size());
  const Bandwidth writing = rates.write_bandwidth.value_or(rates.bandwidth);
  for (const Link& link : {Link{store, user, static_cast<int>(tier), read, rates.bandwidth},
                           Link{user, store, static_cast<int>(tier), read + 1, writing}}) {
    parts.outer_links.push_back(link);
    parts.capacities.push_back(link.nominal);
    parts.trunk_widths.push_back(1);
    parts.trunk_tiers.push_back(link.tier);
  }
  return read;
}

Bandwidth client_bandwidth(const FileSystem& storage, const Named<NodeGroup>& group) {
  if (storage.network == StorageNetwork::storage) return storage.node_bandwidth.value_or(usual_storage_nics);
  const Nics& nics = group.value.server.nics;
  if (nics.count == 0) {
    throw InputError(fmt::format("The servers of '{}' have no NICs to reach the file system with. Give them some, or "
                                 "use network: storage.",
                                 group.name),
                     {"storage", "network"});
  }
  return std::min(storage.node_bandwidth.value_or(unlimited), nics.rate * nics.count);
}

// The file system's servers take spare ports of leaves that are spread evenly over each part of the fabric.
void choose_storage_leaves(Cluster::Parts& parts) {
  for (const int leaf : std::set(parts.leaf_of_nic.begin(), parts.leaf_of_nic.end())) {
    if (leaf >= 0) parts.storage_leaves[parts.router->component(leaf)].push_back(leaf);
  }
  for (auto& [component, leaves] : parts.storage_leaves) {
    if (leaves.size() <= most_storage_leaves) continue;
    for (std::size_t i = 0; i < most_storage_leaves; ++i) leaves[i] = leaves[i * leaves.size() / most_storage_leaves];
    leaves.resize(most_storage_leaves);
  }
}

// Files are striped, so every leaf with readers draws evenly on all the leaves with servers.
void route_from_storage_leaves(const Cluster::Parts& parts, const std::map<int, double>& weight_of_leaf,
                               std::vector<LinkWeight>& trunks) {
  for (const auto& [component, servers] : parts.storage_leaves) {
    std::vector<Router::Source> readers;
    for (const auto& [leaf, weight] : weight_of_leaf) {
      if (parts.router->component(leaf) != component) continue;
      readers.push_back({leaf, weight / static_cast<double>(servers.size())});
    }
    if (readers.empty()) continue;
    for (const int server : servers) parts.router->spread(readers, server, parts.sums);
  }
  std::vector<LinkWeight> to_servers;
  parts.router->append(parts.sums.take(), to_servers);
  for (const auto& [trunk, weight] : to_servers) trunks.push_back({trunk ^ 1, weight});
}

// From the device at which the data enters the reader's node, to its host memory or on to the GPU.
void route_to_reader(const Cluster& cluster, const Cluster::Parts& parts, StoreUser reader, int entry, bool to_gpu,
                     bool gpudirect, std::vector<LinkWeight>& trunks) {
  const auto& place = parts.gpus[reader.gpu];
  const Cluster::Parts::NodeInternals& internal = parts.internals[place.node];
  const bool direct = to_gpu && gpudirect && cluster.server(place.node).gpu.p2p;
  const int end = direct ? place.physical : parts.layout(place.node).devices[place.physical].memory;
  internal.routes->route_over_pcie(entry, end, {2 * internal.first_cable, reader.weight, &trunks});
  if (to_gpu && !direct) cluster.route_from_host(reader.gpu, reader.weight, trunks);
}

}  // namespace

void add_storage(Cluster::Parts& parts) {
  const std::optional<FileSystem>& shared = parts.spec.storage;
  int network = -1;
  if (shared) {
    network = add_storage_device(parts, DeviceKind::storage_network, -1);
    const int servers = add_storage_device(parts, DeviceKind::file_system, -1);
    parts.from_file_system = add_storage_cable(parts, servers, network, Tier::file_system, *shared);
    if (shared->network == StorageNetwork::compute) choose_storage_leaves(parts);
  }
  for (NodeId node = 0; node < std::ssize(parts.nodes); ++node) {
    Cluster::Parts::NodeInternals& internal = parts.internals[node];
    const Named<NodeGroup>& group = parts.spec.nodes[parts.nodes[node].group];
    const int host = internal.first_device + parts.layout(node).first_cpu;
    if (const Storage& drives = group.value.server.storage; drives.bandwidth > Bandwidth{}) {
      const int device = add_storage_device(parts, DeviceKind::nvme, node);
      internal.from_drives = add_storage_cable(parts, device, host, Tier::nvme, drives);
    }
    if (!shared) continue;
    internal.from_storage_network =
        add_storage_cable(parts, network, host, Tier::storage_client, {.bandwidth = client_bandwidth(*shared, group)});
  }
}

// Drives and storage NICs sit beside the GPUs, so a GPU's data enters the PCIe tree where the GPU plugs in.
void Cluster::route_from_store(Store store, std::span<const StoreUser> readers, bool to_gpus,
                               std::vector<LinkWeight>& trunks) const {
  const bool shared = store == Store::shared;
  const bool over_fabric = shared && spec().storage->network == StorageNetwork::compute && has_fabric();
  std::map<int, double> weight_of_leaf;
  for (const StoreUser& reader : readers) {
    if (store == Store::memory) {
      if (to_gpus) route_from_host(reader.gpu, reader.weight, trunks);
      continue;
    }
    const NodeId node = node_of(reader.gpu);
    const Parts::NodeInternals& internal = parts_->internals[node];
    const ServerLayout& layout = parts_->layout(node);
    const int gpu = parts_->gpus[reader.gpu].physical;
    const bool gpudirect = shared ? spec().storage->gpudirect : server(node).storage.gpudirect;
    trunks.push_back({shared ? internal.from_storage_network : internal.from_drives, reader.weight});
    if (shared) trunks.push_back({parts_->from_file_system, reader.weight});
    if (!over_fabric) {
      route_to_reader(*this, *parts_, reader, layout.devices[gpu].slot, to_gpus, gpudirect, trunks);
      continue;
    }
    const std::vector<NicId> nics = nics_near(reader.gpu);
    if (nics.empty()) {
      throw InputError(fmt::format("node{} has no working NIC to reach the file system with.", node));
    }
    const double each = reader.weight / static_cast<double>(nics.size());
    for (const NicId nic : nics) {
      weight_of_leaf[parts_->leaf_of_nic[nic]] += each;
      trunks.push_back({parts_->trunk_from_nic(nic) ^ 1, each});
      route_to_reader(*this, *parts_, {reader.gpu, each}, layout.nic(number_in_node(nic)), to_gpus,
                      gpudirect && !path_to_nic(reader.gpu, nic).through_host, trunks);
    }
  }
  if (over_fabric) route_from_storage_leaves(*parts_, weight_of_leaf, trunks);
}

}  // namespace clustersim
