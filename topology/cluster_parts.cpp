#include "topology/cluster_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/error.h"

namespace clustersim {
namespace {

using Parts = Cluster::Parts;

constexpr std::int64_t most_gpus_or_nics = 1 << 20;

void check_nvlink_domain(const NodeGroup& group) {
  const Server& server = group.server;
  if (group.nvlink_domain % server.gpus != 0) {
    throw InputError(
        fmt::format("An NVLink domain holds whole servers, so it must be a multiple of {} GPUs.", server.gpus),
        {"nvlink_domain"});
  }
  if (group.domain_spans_servers() && server.interconnect != Interconnect::nvswitch) {
    throw InputError("An NVLink domain that spans servers needs interconnect: nvswitch.", {"nvlink_domain"});
  }
}

// Modules such as the GB200 have their NVSwitches in the rack, not in the server.
bool lacks_its_rack(const NodeGroup& group) {
  const Server& server = group.server;
  return group.count > 1 && group.nvlink_domain == 0 && server.interconnect == Interconnect::nvswitch &&
         server.gpu.coherent_link.rate.value > 0;
}

void add_groups(Parts& parts) {
  if (parts.spec.nodes.empty()) throw InputError("A cluster needs at least one group of nodes.", {"nodes"});
  std::int64_t size = 0;
  for (const auto& named : parts.spec.nodes) {
    const NodeGroup& group = named.value;
    run_under({"nodes", named.name}, [&] {
      if (group.count < 1) throw InputError("A group needs at least one node.", {"count"});
      size += std::int64_t{group.count} *
              std::max(group.gpus_per_node(), group.server.nics.count * group.server.nics.ports);
      if (size > most_gpus_or_nics) {
        throw InputError(fmt::format("A cluster may have up to {} GPUs, and as many NIC ports.", most_gpus_or_nics),
                         {"count"});
      }
      check_nvlink_domain(group);
      const auto layout =
          run_under({"server"}, [&] { return ServerLayout(group.server, group.domain_spans_servers()); });
      parts.groups.push_back({layout, GpuSharing(group), layout.cables, {}});
    });
    for (const std::string& warning : parts.groups.back().layout.warnings) {
      parts.warnings.add(node_group_warning(named.name, "in each server, " + warning));
    }
    if (lacks_its_rack(group)) {
      parts.warnings.add(node_group_warning(
          named.name,
          fmt::format("its servers share no NVLink, and reach each other only over their NICs. Give the group "
                      "nvlink_domain: 72 for NVL72 racks, or nvlink_domain: {} if this is meant.",
                      group.server.gpus)));
    }
  }
}

// 0 for servers that stand in whichever racks the site has.
int nodes_per_rack(const NodeGroup& group) {
  if (group.server.nvlink_rack) return group.nodes_per_nvlink_rack();
  return group.nodes_per_domain() > 1 ? group.nodes_per_domain() : 0;
}

void add_nodes(Parts& parts) {
  int domain = -1;
  int racks = 0;
  int nvswitches = 0;
  for (int number = 0; number < std::ssize(parts.groups); ++number) {
    const NodeGroup& group = parts.spec.nodes[number].value;
    const ServerLayout& layout = parts.groups[number].layout;
    const bool switched = layout.cables.back().b == layout.nvswitch();
    const auto per_gpu = static_cast<int>(parts.groups[number].sharing.parts.size());
    const int ports = layout.nics * group.server.nics.ports;
    const int per_rack = nodes_per_rack(group);
    parts.groups[number].first_node = static_cast<NodeId>(parts.nodes.size());
    for (int i = 0; i < group.count; ++i) {
      if (per_rack > 0 && i % per_rack == 0) ++racks;
      if (i % group.nodes_per_domain() == 0) {
        ++domain;
        nvswitches += static_cast<int>(switched);
      }
      const auto node = static_cast<NodeId>(parts.nodes.size());
      parts.nodes.push_back({number, static_cast<GpuId>(parts.gpus.size()), group.gpus_per_node(), domain, -1,
                             static_cast<NicId>(parts.nic_nodes.size()), ports, per_rack > 0 ? racks - 1 : -1});
      parts.internals.push_back({parts.first_nvswitch, parts.first_nic_cable, &parts.groups[number].cables,
                                 switched ? nvswitches - 1 : -1, -1, nullptr,
                                 i % group.nodes_per_domain() * layout.nics});
      for (int gpu = 0; gpu < group.gpus_per_node(); ++gpu) {
        parts.gpus.push_back(
            {node, static_cast<std::int16_t>(gpu / per_gpu), static_cast<std::int16_t>(gpu % per_gpu)});
      }
      parts.nic_nodes.insert(parts.nic_nodes.end(), ports, node);
      parts.physical_gpus += layout.gpus;
      parts.first_nvswitch += static_cast<int>(layout.devices.size());
      parts.first_nic_cable += static_cast<int>(layout.cables.size());
    }
  }
  for (Parts::NodeInternals& internal : parts.internals) {
    if (internal.nvswitch >= 0) internal.nvswitch += parts.first_nvswitch;
  }
  parts.first_switch = parts.first_nvswitch + nvswitches;
}

std::vector<NodePorts> ports_of_nodes(Parts& parts) {
  const Bandwidth port_rate = parts.spec.fabric.switch_model.rate;
  std::vector<NodePorts> ports;
  for (const auto& [name, group] : parts.spec.nodes) {
    const Nics& nics = group.server.nics;
    NodePorts node{nics.count, nics.rate / nics.ports, nics.ports};
    if (node.nics == 0) {
      throw InputError(
          "A cluster of more than one server or NVLink domain needs NICs. Give this server some, such as "
          "nics: {count: 8, rate: 400 Gb/s}.",
          {"nodes", name, "server", "nics"});
    }
    if (parts.spec.fabric.dual_homed && node.ports != 2) {
      throw InputError(fmt::format("A NIC needs two ports to reach two leaves, and those of '{}' have {}. Give them "
                                   "nics: {{ports: 2}}.",
                                   name, node.ports),
                       {"fabric", "dual_homed"});
    }
    if (port_rate.value > 0 && port_rate < node.rate) {
      parts.warnings.add(
          node_group_warning(name, fmt::format("its NICs run at the switch ports' {}, not at their own {}.",
                                               human(port_rate), human(node.rate))));
      node.rate = port_rate;
    }
    ports.insert(ports.end(), group.count, node);
  }
  for (std::size_t node = 0; node < ports.size(); ++node) {
    ports[node].rack = parts.nodes[node].rack;
    ports[node].first_in_domain = parts.internals[node].first_in_domain;
  }
  return ports;
}

// Only a warning, since ports can be split, and leaves need not be the spines' model.
void check_switch_ports(const Fabric& fabric, Wiring& wiring) {
  if (!fabric.ports_stated() || wiring.switches.empty()) return;
  const std::vector<int> cables = wiring.ports_used();
  const auto fullest = std::ranges::max_element(cables);
  if (*fullest <= fabric.ports()) return;
  wiring.warnings.push_back(
      fmt::format("The switch '{}' has {} cables, but only {} ports. It is simulated with all of them, and counted "
                  "as one switch. Give it fewer cables, or raise switch_ports.",
                  wiring.switches[fullest - cables.begin()].name, *fullest, fabric.ports()));
}

// Returns its cables: one for each NIC's port, then those between switches.
std::vector<Cable> add_fabric(Parts& parts) {
  const Fabric& fabric = parts.spec.fabric;
  const std::vector<NodePorts> ports = ports_of_nodes(parts);
  Wiring wiring = run_under({"fabric"}, [&] { return fabric.kind.value.wire(fabric, ports); });
  check_switch_ports(fabric, wiring);
  std::vector<Cable> cables;
  cables.reserve(parts.nic_nodes.size() + wiring.cables.size());
  std::vector<Bandwidth> down(wiring.switches.size());
  std::vector<Bandwidth> up(wiring.switches.size());
  for (NicId nic = 0; nic < std::ssize(parts.nic_nodes); ++nic) {
    const int leaf = wiring.leaf_of_nic[nic];
    const Bandwidth rate = ports[parts.nic_nodes[nic]].rate;
    cables.push_back({parts.device_of_nic(nic), leaf < 0 ? -1 : parts.first_switch + leaf, Tier::nic, rate,
                      &fabric.technology, leaf < 0 ? 0.0 : 1.0});
    if (leaf >= 0) down[leaf] += rate;
  }
  for (const auto& [a, b, rate] : wiring.cables) {
    const bool at_leaf = std::min(wiring.switches[a].kind, wiring.switches[b].kind) == DeviceKind::leaf;
    cables.push_back({parts.first_switch + a, parts.first_switch + b, at_leaf ? Tier::uplink : Tier::core, rate,
                      &fabric.technology});
    up[a] += rate;
    up[b] += rate;
  }
  for (std::size_t leaf = 0; leaf < up.size(); ++leaf) {
    if (up[leaf].value > 0) parts.oversubscription = std::max(parts.oversubscription, down[leaf] / up[leaf]);
  }
  for (Node& node : parts.nodes) node.leaf = wiring.leaf_of_nic[node.first_nic];
  parts.switches = std::move(wiring.switches);
  parts.leaf_of_nic = std::move(wiring.leaf_of_nic);
  for (const std::string& warning : wiring.warnings) parts.warnings.add({warning});
  return cables;
}

void add_router(Parts& parts, const std::vector<Cable>& cables) {
  std::vector<bool> ends(parts.switches.size());
  const int nic_cables = parts.first_switch_cable - parts.first_nic_cable;
  for (NicId nic = 0; nic < nic_cables; ++nic) {
    int& leaf = parts.leaf_of_nic[nic];
    if (cables[nic].speed == 0) leaf = -1;
    if (leaf >= 0) ends[leaf] = true;
  }
  std::vector<Graph::Edge> edges;
  edges.reserve(cables.size() - nic_cables);
  for (const Cable& cable : std::span(cables).subspan(nic_cables)) {
    edges.push_back({cable.a - parts.first_switch, cable.b - parts.first_switch, cable.rate.value * cable.speed});
  }
  parts.router = std::make_unique<Router>(Graph(static_cast<int>(ends.size()), std::move(edges)), ends,
                                          parts.spec.fabric.routing_used(), 2 * parts.first_switch_cable);
}

// Those of a node's NICs that have no working port.
std::vector<int> dead_nics(const Parts& parts, NodeId id) {
  const Node& node = parts.nodes[id];
  std::vector<int> dead(parts.layout(id).nics);
  std::iota(dead.begin(), dead.end(), 0);
  for (NicId port = node.first_nic; port < node.first_nic + node.nics; ++port) {
    if (parts.leaf_of_nic[port] >= 0) std::erase(dead, parts.number_in_node(port));
  }
  return dead;
}

void add_server_routes(Parts& parts) {
  const LinkTechnology& fabric = parts.spec.fabric.technology;
  const std::optional<Bandwidth> tcp_rate = fabric.rdma ? std::nullopt : fabric.cpu_rate;
  const auto set_tcp = [&](const ServerLayout& layout, std::vector<Cable>& cables) {
    for (const int number : layout.tcp_cables) {
      cables[number].rate = tcp_rate.value_or(cables[number].rate);
      cables[number].speed = tcp_rate ? 1 : 0;
    }
  };
  for (Parts::Group& group : parts.groups) set_tcp(group.layout, group.cables);
  for (auto& [node, cables] : parts.degraded_servers) set_tcp(parts.layout(node), cables);
  for (NodeId id = 0; id < std::ssize(parts.nodes); ++id) {
    const Node& node = parts.nodes[id];
    Parts::Group& group = parts.groups[node.group];
    ServerRoutes::Failures failures;
    for (int cable = 0; cable < std::ssize(group.layout.cables); ++cable) {
      if ((*parts.internals[id].cables)[cable].speed == 0) failures.cables.push_back(cable);
    }
    failures.nics = dead_nics(parts, id);
    const NodeGroup& spec = parts.spec.nodes[node.group].value;
    const Server& server = spec.server;
    const ServerRoutes::Abilities abilities{spec.has_p2p(), server.gpu.p2p && server.nics.gpudirect && fabric.rdma,
                                            tcp_rate.has_value()};
    parts.internals[id].routes =
        &group.routes.try_emplace(failures, server, group.layout, abilities, failures).first->second;
  }
}

void add_to_trunks(Parts& parts, const Cable& cable, LinkId forth) {
  for (const Link& link : links_of(cable, forth)) {
    parts.capacities[link.trunk] += link.nominal * cable.technology->efficiency;
    parts.trunk_tiers[link.trunk] = link.tier;
    parts.trunk_widths[link.trunk] += static_cast<int>(cable.speed > 0);
  }
}

void add_trunks(Parts& parts, const std::vector<Cable>& fabric) {
  const std::size_t trunks = 2 * parts.first_switch_cable + parts.router->trunk_count();
  // Those of storage and of time slices come later, and must not cause a copy of all the rest.
  const std::size_t later = 2 + 4 * parts.nodes.size() + parts.gpus.size() / 2;
  const auto size_for_trunks = [&](auto& values) {
    values.reserve(trunks + later);
    values.resize(trunks);
  };
  size_for_trunks(parts.capacities);
  size_for_trunks(parts.trunk_widths);
  size_for_trunks(parts.trunk_tiers);
  parts.outer_links.reserve(2 * fabric.size() + later);
  int number = 0;
  for (const Parts::NodeInternals& node : parts.internals) {
    for (const Cable& cable : *node.cables) {
      add_to_trunks(parts, cable, 2 * number++);
      if (cable.speed > 0) parts.server_link_count += 2;
    }
  }
  for (const Cable& cable : fabric) {
    const int between_switches = number - parts.first_switch_cable;
    const LinkId forth = between_switches < 0 ? 2 * number : parts.router->trunk_of(between_switches);
    ++number;
    if (forth >= 0) add_to_trunks(parts, cable, forth);
    if (forth >= 0 && cable.speed > 0) std::ranges::copy(links_of(cable, forth), std::back_inserter(parts.outer_links));
  }
  parts.fabric_link_count = parts.outer_links.size();
}

void add_compute_trunks(Parts& parts) {
  for (std::size_t node = 0; node < parts.nodes.size(); ++node) {
    const int slices = parts.spec.nodes[parts.nodes[node].group].value.time_slices;
    if (slices == 1) continue;
    const int count = parts.nodes[node].gpus / slices;
    parts.internals[node].first_compute = static_cast<LinkId>(parts.capacities.size());
    parts.capacities.insert(parts.capacities.end(), count, Bandwidth{1});
    parts.trunk_widths.insert(parts.trunk_widths.end(), count, 1);
    parts.trunk_tiers.insert(parts.trunk_tiers.end(), count, -1);
  }
}

}  // namespace

Cluster::Parts::Parts(ClusterSpec cluster, std::uint64_t hash_seed) : spec(std::move(cluster)), seed(hash_seed) {
  add_groups(*this);
  add_nodes(*this);
  std::vector<Cable> cables;
  leaf_of_nic.assign(nic_nodes.size(), -1);
  first_switch_cable = first_nic_cable;
  if (nodes.back().domain > 0) {
    cables = add_fabric(*this);
    first_switch_cable += static_cast<int>(nic_nodes.size());
  }
  degrade_cables(*this, cables);
  add_router(*this, cables);
  add_server_routes(*this);
  add_trunks(*this, cables);
  add_storage(*this);
  add_compute_trunks(*this);
}

int Cluster::Parts::number_in_node(NicId nic) const {
  const NodeId node = nic_nodes[nic];
  return (nic - nodes[node].first_nic) % layout(node).nics;
}

// A group's nodes are alike, so only the group has to be searched for.
NodeId Cluster::Parts::node_of_device(int device) const {
  const auto first_device = [this](const Group& group) { return internals[group.first_node].first_device; };
  const Group& group = *std::prev(std::ranges::upper_bound(groups, device, {}, first_device));
  return group.first_node + (device - first_device(group)) / static_cast<int>(group.layout.devices.size());
}

int Cluster::Parts::device_of_nic(NicId nic) const {
  const NodeId node = nic_nodes[nic];
  return internals[node].first_device + layout(node).nic(number_in_node(nic));
}

}  // namespace clustersim
