#pragma once

#include <vector>

#include "topology/cluster.h"

namespace clustersim {

class Traffic;

// What the running jobs ask of the fabric near a node, for a placement policy. Each job counts with the share of a link
// that it takes when it sends at full speed: 0 is an idle link, and 2 one that two jobs could each fill.
class LinkLoads {
 public:
  LinkLoads(const Cluster& cluster, Traffic& traffic) : cluster_(cluster), traffic_(traffic) {}

  // Means over both directions of the node's cables, and of the uplinks of the leaves that those lead to.
  double of_nics(NodeId node) const;
  double of_uplinks(NodeId node) const;

 private:
  double mean_around(const std::vector<std::int32_t>& devices, Tier tier) const;

  const Cluster& cluster_;
  Traffic& traffic_;
  mutable std::vector<std::vector<const Link*>> by_device_;  // made when first asked for
};

}  // namespace clustersim
