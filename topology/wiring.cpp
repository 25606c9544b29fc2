#include "topology/wiring.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/error.h"

namespace clustersim {
namespace {

constexpr std::size_t most_switch_cables = 4'000'000;
constexpr double rounding_slack = 1e-9;  // so that 64 x 2.2 / 3.2 counts as 44, however it rounds

LeafPorts leaf_ports(const Fabric& fabric, Bandwidth nic_rate, int nics_from_a_node) {
  const int ports = fabric.ports();
  const double ratio = fabric.oversubscription;
  LeafPorts leaf{fabric.nodes_per_leaf * nics_from_a_node, fabric.uplinks.count,
                 fabric.uplinks.rate.value > 0 ? fabric.uplinks.rate : nic_rate};
  if (leaf.down == 0 && leaf.up >= ports) {
    throw InputError(fmt::format("{} uplinks leave none of a leaf's {} ports for NICs. Set nodes_per_leaf, or raise "
                                 "switch_ports.",
                                 leaf.up, ports),
                     {"uplinks", "count"});
  }
  if (leaf.down == 0 && leaf.up == 0) {
    leaf.up = std::max(1, ports - static_cast<int>(ports * ratio / (ratio + 1) + rounding_slack));
  }
  if (leaf.down == 0) leaf.down = ports - leaf.up;
  if (leaf.up == 0) {
    const double needed = std::ceil(leaf.down * (nic_rate / leaf.up_rate) / ratio - rounding_slack);
    leaf.up = static_cast<int>(std::clamp<double>(needed, 1, most_switch_cables));
  }
  return leaf;
}

// Builds a folded Clos above `lower`. If one tier is enough, it has the fewest switches that let all be cabled alike.
// Otherwise `lower` is split into pods, and the i-th upper switches of all pods are joined recursively.
void join_switches(Wiring& wiring, const std::vector<int>& lower, int uplinks, Bandwidth rate, int ports,
                   DeviceKind kind) {
  const int count = static_cast<int>(lower.size());
  const bool top = count <= ports;
  const int pod_size = top ? count : ports / 2;
  const int bundle = top ? ports / count : 1;
  std::vector<std::vector<int>> planes((uplinks + bundle - 1) / bundle);
  for (int i = 0; i < count; ++i) {
    if (i % pod_size == 0) {
      for (std::vector<int>& plane : planes) plane.push_back(wiring.add_switch(kind));
    }
    for (int uplink = 0; uplink < uplinks; ++uplink) {
      wiring.connect(lower[i], planes[uplink % planes.size()].back(), rate);
    }
  }
  if (top) return;
  for (const std::vector<int>& plane : planes) join_switches(wiring, plane, ports / 2, rate, ports, DeviceKind::core);
}

}  // namespace

int Wiring::add_switch(DeviceKind kind) {
  int& number = added[static_cast<int>(kind) - static_cast<int>(DeviceKind::leaf)];
  switches.push_back({kind, fmt::format("{}{}", name_of(kind), number++)});
  return static_cast<int>(switches.size()) - 1;
}

void Wiring::connect(int a, int b, Bandwidth rate, int count) {
  if (cables.size() + count > most_switch_cables) {
    throw InputError(
        fmt::format("This fabric needs more than {} cables between switches. Use larger switches or fewer "
                    "uplinks.",
                    most_switch_cables));
  }
  cables.insert(cables.end(), count, {a, b, rate});
}

std::vector<int> Wiring::ports_used() const {
  std::vector<int> used(switches.size());
  for (const int leaf : leaf_of_nic) {
    if (leaf >= 0) ++used[leaf];
  }
  for (const SwitchCable& cable : cables) {
    ++used[cable.a];
    ++used[cable.b];
  }
  return used;
}

Bandwidth fastest_nic(std::span<const NodePorts> nodes) { return std::ranges::max(nodes, {}, &NodePorts::rate).rate; }

Leaves fill_leaves_by_node(Wiring& wiring, const Fabric& fabric, std::span<const NodePorts> nodes) {
  Leaves leaves{leaf_ports(fabric, fastest_nic(nodes), std::ranges::max(nodes, {}, &NodePorts::nics).nics)};
  int free_ports = 0;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    if (fabric.nodes_per_leaf > 0 && node % fabric.nodes_per_leaf == 0) free_ports = 0;
    for (int nic = 0; nic < nodes[node].nics; ++nic, --free_ports) {
      if (free_ports == 0) {
        leaves.switches.push_back(wiring.add_switch(DeviceKind::leaf));
        free_ports = leaves.ports.down;
      }
      wiring.leaf_of_nic.push_back(leaves.switches.back());
    }
  }
  return leaves;
}

Leaves fill_leaves_by_rail(Wiring& wiring, const Fabric& fabric, std::span<const NodePorts> nodes) {
  Leaves leaves{leaf_ports(fabric, fastest_nic(nodes), 1)};
  const int rails = std::ranges::max(nodes, {}, &NodePorts::nics).nics;
  std::vector<int> leaf(rails);
  std::vector<int> cabled(rails);
  for (const NodePorts& node : nodes) {
    for (int rail = 0; rail < node.nics; ++rail) {
      if (cabled[rail]++ % leaves.ports.down == 0) {
        leaf[rail] = wiring.add_switch(DeviceKind::leaf);
        leaves.switches.push_back(leaf[rail]);
        leaves.rails.push_back(rail);
      }
      wiring.leaf_of_nic.push_back(leaf[rail]);
    }
  }
  return leaves;
}

void add_upper_tiers(Wiring& wiring, const Fabric& fabric, const std::vector<int>& leaves, const LeafPorts& ports) {
  if (leaves.size() > 1) join_switches(wiring, leaves, ports.up, ports.up_rate, fabric.ports(), DeviceKind::spine);
}

}  // namespace clustersim
