#include <fmt/core.h>

#include <algorithm>

#include "sim/error.h"
#include "topology/cluster_parts.h"

namespace clustersim {
namespace {

int device_in_node(const Cluster::Parts& parts, NodeId node, std::string_view name) {
  if (node >= std::ssize(parts.nodes)) {
    throw InputError(fmt::format("There is no node{}; the last is node{}.", node, parts.nodes.size() - 1));
  }
  std::vector<std::string> names;
  for (const ServerLayout::Device& device : parts.layout(node).devices) {
    names.push_back(fmt::format("node{}/{}{}", node, name_of(device.kind), device.number));
    if (names.back() == name) return parts.internals[node].first_device + static_cast<int>(names.size()) - 1;
  }
  throw InputError(fmt::format("There is no device '{}'.{}", name, suggest(name, names)));
}

int device_named(const Cluster::Parts& parts, std::string_view name) {
  if (const auto node = number_after("node", name.substr(0, name.find('/')))) return device_in_node(parts, *node, name);
  const auto nvswitch = number_after("nvswitch", name);
  if (nvswitch && *nvswitch < parts.first_switch - parts.first_nvswitch) return parts.first_nvswitch + *nvswitch;
  const auto found = std::ranges::find(parts.switches, name, &Wiring::Switch::name);
  if (found != parts.switches.end()) return parts.first_switch + static_cast<int>(found - parts.switches.begin());
  const std::string switches =
      parts.switches.empty()
          ? "This cluster has no fabric"
          : fmt::format("The switches run from '{}' to '{}'", parts.switches.front().name, parts.switches.back().name);
  throw InputError(
      fmt::format("There is no device '{}'. {}, and a node's devices are named like node0/nic0.", name, switches));
}

bool has_way_around(Tier tier) { return tier <= Tier::xgmi || tier >= Tier::nic; }

// The cables between two devices, or with `to` at -1 all those of `from`. A server with any gets cables of its own.
std::vector<Cable*> cables_between(Cluster::Parts& parts, int from, int to, std::vector<Cable>& fabric) {
  const auto joins = [&](const Cable& cable) {
    return (cable.a == from && (to < 0 || cable.b == to)) || (cable.b == from && (to < 0 || cable.a == to));
  };
  std::vector<Cable*> cables;
  const NodeId holder = from < parts.first_nvswitch ? parts.node_of_device(from) : -1;
  for (NodeId node = 0; node < std::ssize(parts.nodes); ++node) {
    Cluster::Parts::NodeInternals& internal = parts.internals[node];
    if (node != holder && internal.nvswitch != from) continue;
    std::vector<Cable>& own = parts.degraded_servers.try_emplace(node, *internal.cables).first->second;
    internal.cables = &own;
    for (Cable& cable : own) {
      if (joins(parts.placed(node, cable))) cables.push_back(&cable);
    }
  }
  for (Cable& cable : fabric) {
    if (joins(cable)) cables.push_back(&cable);
  }
  return cables;
}

void degrade(Cluster::Parts& parts, const DegradedLink& link, std::vector<Cable>& fabric) {
  const int from = run_under({"from"}, [&] { return device_named(parts, link.from); });
  const int to = link.to.empty() ? -1 : run_under({"to"}, [&] { return device_named(parts, link.to); });
  int found = 0;
  int degraded = 0;
  for (Cable* cable : cables_between(parts, from, to, fabric)) {
    // Without `to`, a device keeps its link to the host, so that failing a NIC means its cable.
    if (to < 0 && !has_way_around(cable->tier)) continue;
    if (link.speed == 0 && !has_way_around(cable->tier)) {
      throw InputError(
          "A link of a server's PCIe tree, CPUs or memory can be slowed but not failed, since there is no way "
          "around it. Give it a speed above 0.",
          {"speed"});
    }
    ++found;
    if (cable->speed < 1 || (link.cables > 0 && degraded == link.cables)) continue;
    cable->speed = link.speed;
    ++degraded;
  }
  if (found == 0 && to < 0) {
    throw InputError(
        fmt::format("'{}' has no links to GPUs or to the fabric. Name the other end with `to`.", link.from), {"from"});
  }
  if (found == 0) throw InputError(fmt::format("No link joins '{}' and '{}'.", link.from, link.to), {"to"});
  if (link.cables > found) {
    throw InputError(fmt::format("'cables' is {}, but the cluster has only {} of them.", link.cables, found),
                     {"cables"});
  }
  if (degraded < std::max(1, link.cables)) {
    throw InputError(
        fmt::format("Of the {} such cables, {} are left after the entries before this one.", found, degraded),
        {"cables"});
  }
}

}  // namespace

void degrade_cables(Cluster::Parts& parts, std::vector<Cable>& fabric) {
  for_each_under("degraded_links", parts.spec.degraded_links,
                 [&](const DegradedLink& link) { degrade(parts, link, fabric); });
}

}  // namespace clustersim
