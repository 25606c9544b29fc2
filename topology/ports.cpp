#include "topology/ports.h"

namespace clustersim {

std::vector<Port> pausable_ports(const Cluster& cluster) {
  const Fabric& fabric = cluster.spec().fabric;
  if (fabric.congestion_control != CongestionControl::none || !cluster.has_fabric()) return {};
  const auto end_at = [&](std::int32_t device) -> Port::End {
    const int height = static_cast<int>(cluster.device_kind(device)) - static_cast<int>(DeviceKind::nic);
    if (height == 0) return {.height = 0};
    // Except under ECMP a trunk leads to a whole class of switches, which then act as one.
    return {fabric.routing_used() == Routing::ecmp ? device : cluster.switch_class(device), height};
  };
  std::vector<Port> ports(cluster.capacities().size());
  for (const Link& link : cluster.fabric_links()) ports[link.trunk] = {end_at(link.from), end_at(link.to)};
  return ports;
}

}  // namespace clustersim
