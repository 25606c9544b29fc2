#include "topology/cluster.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "topology/cluster_parts.h"

namespace clustersim {
namespace {

// Those of some of a node's NICs.
std::vector<NicId> working_ports(const Cluster::Parts& parts, NodeId id, std::span<const int> nics) {
  const Node& node = parts.nodes[id];
  std::vector<NicId> ports;
  ports.reserve(nics.size());
  for (NicId first = node.first_nic; first < node.first_nic + node.nics; first += parts.layout(id).nics) {
    for (const int nic : nics) {
      if (parts.leaf_of_nic[first + nic] >= 0) ports.push_back(first + nic);
    }
  }
  return ports;
}

std::vector<NicId> own_nics_on_rail(const Cluster& cluster, NodeId node, int rail) {
  std::vector<NicId> nics = cluster.working_nics(node);
  std::erase_if(nics, [&](NicId nic) { return cluster.rail_of(nic) != rail; });
  return nics;
}

// A domain's servers are alike, so a rail's NICs are found by their numbers, and no other node is looked at.
std::vector<NicId> domain_nics_on_rail(const Cluster& cluster, const Cluster::Parts& parts, NodeId node, int rail) {
  const int each = cluster.server(node).nics.count;
  const int rails = parts.spec.fabric.rails > 0 ? parts.spec.fabric.rails : each;
  std::vector<NicId> nics;
  if (rail >= rails || each == 0) return nics;
  const NodeId first = node - parts.internals[node].first_in_domain / each;
  for (int number = rail; first + number / each < std::ssize(parts.nodes); number += rails) {
    const NodeId other = first + number / each;
    if (parts.nodes[other].domain != parts.nodes[node].domain) break;
    std::ranges::copy(working_ports(parts, other, std::array{number % each}), std::back_inserter(nics));
  }
  return nics;
}

}  // namespace

Cluster::Cluster(const ClusterSpec& spec, std::uint64_t seed) : parts_(std::make_unique<Parts>(spec, seed)) {}
Cluster::Cluster(Cluster&&) noexcept = default;
Cluster& Cluster::operator=(Cluster&&) noexcept = default;
Cluster::~Cluster() = default;

const ClusterSpec& Cluster::spec() const { return parts_->spec; }
const Warnings& Cluster::warnings() const { return parts_->warnings; }
double Cluster::oversubscription() const { return parts_->oversubscription; }

const Cluster& Cluster::sound() const {
  if (spec().degraded_links.empty()) return *this;
  if (!parts_->sound) {
    ClusterSpec repaired = spec();
    repaired.degraded_links.clear();
    parts_->sound = std::make_unique<Cluster>(repaired, parts_->seed);
  }
  return *parts_->sound;
}

int Cluster::gpu_count() const { return static_cast<int>(parts_->gpus.size()); }
int Cluster::physical_gpu_count() const { return parts_->physical_gpus; }
std::span<const Node> Cluster::nodes() const { return parts_->nodes; }
NodeId Cluster::node_of(GpuId gpu) const { return parts_->gpus[gpu].node; }

const Gpu& Cluster::gpu(GpuId gpu) const {
  const GpuSharing& sharing = parts_->groups[nodes()[node_of(gpu)].group].sharing;
  return sharing.gpus[sharing.parts[parts_->gpus[gpu].part].gpu];
}

double Cluster::gpu_share(GpuId gpu) const {
  return parts_->groups[nodes()[node_of(gpu)].group].sharing.parts[parts_->gpus[gpu].part].share;
}

LinkId Cluster::shared_compute(GpuId gpu) const {
  const LinkId first = parts_->internals[node_of(gpu)].first_compute;
  const Node& node = nodes()[node_of(gpu)];
  return first < 0 ? -1 : first + (gpu - node.first_gpu) / spec().nodes[node.group].value.time_slices;
}

std::shared_ptr<const Demand> Cluster::compute_demand(std::span<const GpuId> gpus) const {
  std::vector<LinkWeight> trunks;
  for (const GpuId gpu : gpus) {
    if (const LinkId trunk = shared_compute(gpu); trunk >= 0) trunks.push_back({trunk, 1});
  }
  return trunks.empty() ? nullptr : shared_demand(std::move(trunks));
}

std::vector<NicId> Cluster::working_nics(NodeId node) const {
  return working_ports(*parts_, node, parts_->internals[node].routes->working_nics());
}

std::vector<NicId> Cluster::nics_near(GpuId gpu) const {
  const Parts::GpuPlace& place = parts_->gpus[gpu];
  return working_ports(*parts_, place.node, parts_->internals[place.node].routes->nics_near(place.physical));
}

GpuId Cluster::gpu_near(NicId nic) const {
  const NodeId node = node_of_nic(nic);
  const int physical = parts_->internals[node].routes->gpu_near(number_in_node(nic));
  return nodes()[node].first_gpu + physical * (nodes()[node].gpus / server(node).gpus);
}

NodeId Cluster::node_of_nic(NicId nic) const { return parts_->nic_nodes[nic]; }
int Cluster::number_in_node(NicId nic) const { return parts_->number_in_node(nic); }

int Cluster::rail_of(NicId nic) const {
  return rail_of_nic(spec().fabric, parts_->internals[node_of_nic(nic)].first_in_domain, number_in_node(nic));
}

std::int32_t Cluster::leaf_of(NicId nic) const {
  const int leaf = parts_->leaf_of_nic[nic];
  return leaf < 0 ? -1 : parts_->first_switch + leaf;
}

std::vector<NicId> Cluster::nics_on_rail(NodeId node, int rail) const {
  std::vector<NicId> nics = own_nics_on_rail(*this, node, rail);
  return nics.empty() ? domain_nics_on_rail(*this, *parts_, node, rail) : nics;
}

std::vector<NicId> Cluster::nics_toward(NodeId node, NicId receiver) const {
  const int rail = rail_of(receiver);
  std::vector<NicId> nics = nics_on_rail(node, rail);
  if (nics.size() < 2) return nics;
  const std::vector<NicId> there = node_of_nic(nics.front()) == node
                                       ? own_nics_on_rail(*this, node_of_nic(receiver), rail)
                                       : domain_nics_on_rail(*this, *parts_, node_of_nic(receiver), rail);
  std::ranges::rotate(nics, nics.begin() + (std::ranges::find(there, receiver) - there.begin()) % std::ssize(nics));
  return nics;
}

void Cluster::each_link(const std::function<void(const Link&)>& visit) const {
  LinkId trunk = 0;
  for (NodeId node = 0; node < std::ssize(nodes()); ++node) {
    for (const Cable& cable : *parts_->internals[node].cables) {
      if (cable.speed > 0) std::ranges::for_each(links_of(parts_->placed(node, cable), trunk), std::cref(visit));
      trunk += 2;
    }
  }
  for (const Link& link : parts_->outer_links) visit(link);
}

std::vector<Link> Cluster::links() const {
  std::vector<Link> links;
  links.reserve(link_count());
  each_link([&](const Link& link) { links.push_back(link); });
  return links;
}

std::int64_t Cluster::link_count() const { return parts_->server_link_count + std::ssize(parts_->outer_links); }

std::span<const Link> Cluster::fabric_links() const {
  return std::span(parts_->outer_links).first(parts_->fabric_link_count);
}

Link Cluster::link_in_server(LinkId trunk) const {
  const auto node =
      std::prev(std::ranges::upper_bound(parts_->internals, trunk / 2, {}, &Parts::NodeInternals::first_cable));
  const Cable& cable = (*node->cables)[trunk / 2 - node->first_cable];
  return links_of(parts_->placed(static_cast<NodeId>(node - parts_->internals.begin()), cable), trunk & ~1)[trunk % 2];
}

int Cluster::device_count() const { return parts_->first_store() + static_cast<int>(parts_->stores.size()); }
std::int32_t Cluster::first_switch() const { return parts_->first_switch; }
int Cluster::switch_count() const { return static_cast<int>(parts_->switches.size()); }

NodeId Cluster::node_of_device(std::int32_t device) const {
  if (device >= parts_->first_store()) return parts_->stores[device - parts_->first_store()].node;
  return device < parts_->first_nvswitch ? parts_->node_of_device(device) : -1;
}

DeviceKind Cluster::device_kind(std::int32_t device) const {
  if (device >= parts_->first_store()) return parts_->stores[device - parts_->first_store()].kind;
  if (device >= parts_->first_switch) return parts_->switches[device - parts_->first_switch].kind;
  const NodeId node = node_of_device(device);
  return node < 0 ? DeviceKind::nvswitch
                  : parts_->layout(node).devices[device - parts_->internals[node].first_device].kind;
}

std::string Cluster::device_name(std::int32_t device) const {
  if (device >= parts_->first_store()) {
    const auto [kind, node] = parts_->stores[device - parts_->first_store()];
    return node < 0 ? std::string(name_of(kind)) : fmt::format("node{}/{}", node, name_of(kind));
  }
  if (device >= parts_->first_switch) return parts_->switches[device - parts_->first_switch].name;
  const NodeId node = node_of_device(device);
  if (node < 0) return fmt::format("nvswitch{}", device - parts_->first_nvswitch);
  const ServerLayout::Device& local = parts_->layout(node).devices[device - parts_->internals[node].first_device];
  return fmt::format(FMT_COMPILE("node{}/{}{}"), node, name_of(local.kind), local.number);
}

std::int32_t Cluster::device_of(GpuId gpu) const {
  return parts_->internals[node_of(gpu)].first_device + parts_->gpus[gpu].physical;
}

std::int32_t Cluster::device_of_nic(NicId nic) const { return parts_->device_of_nic(nic); }

const std::vector<std::string>& Cluster::tier_names() {
  static const std::vector<std::string> names{"nvlink", "xgmi",   "c2c",  "pcie", "inter-socket",   "host-memory",
                                              "nic",    "uplink", "core", "nvme", "storage-client", "file-system"};
  return names;
}

int Cluster::switch_class(std::int32_t device) const { return parts_->router->class_of(device - parts_->first_switch); }
int Cluster::switch_class_count() const { return parts_->router->class_count(); }

std::span<const Bandwidth> Cluster::capacities() const { return parts_->capacities; }
std::span<const int> Cluster::trunk_widths() const { return parts_->trunk_widths; }
std::span<const int> Cluster::trunk_tiers() const { return parts_->trunk_tiers; }

std::vector<LinkId> Cluster::trunks_of(NodeId node) const {
  const Node& own = nodes()[node];
  const Parts::NodeInternals& internal = parts_->internals[node];
  std::vector<LinkId> trunks;
  const auto add = [&](LinkId first, int cables) {
    for (int i = 0; first >= 0 && i < 2 * cables; ++i) trunks.push_back(first + i);
  };
  add(2 * internal.first_cable, static_cast<int>(parts_->layout(node).cables.size()));
  if (has_fabric()) add(parts_->trunk_from_nic(own.first_nic), own.nics);
  add(internal.from_drives, 1);
  add(internal.from_storage_network, 1);
  return trunks;
}

}  // namespace clustersim
