#include "workloads/job/link_loads.h"

#include <algorithm>

#include "sim/network/traffic.h"

namespace clustersim {

double LinkLoads::of_nics(NodeId node) const {
  std::vector<std::int32_t> nics;
  for (const NicId nic : cluster_.working_nics(node)) nics.push_back(cluster_.device_of_nic(nic));
  return mean_around(nics, Tier::nic);
}

double LinkLoads::of_uplinks(NodeId node) const {
  std::vector<std::int32_t> leaves;
  for (const NicId nic : cluster_.working_nics(node)) leaves.push_back(cluster_.leaf_of(nic));
  std::ranges::sort(leaves);
  leaves.erase(std::ranges::unique(leaves).begin(), leaves.end());
  return mean_around(leaves, Tier::uplink);
}

double LinkLoads::mean_around(const std::vector<std::int32_t>& devices, Tier tier) const {
  if (by_device_.empty()) {
    by_device_.resize(cluster_.device_count());
    for (const Link& link : cluster_.fabric_links()) {
      by_device_[link.from].push_back(&link);
      by_device_[link.to].push_back(&link);
    }
  }
  double sum = 0;
  int links = 0;
  for (const std::int32_t device : devices) {
    for (const Link* link : by_device_[device]) {
      if (link->tier != static_cast<int>(tier)) continue;
      sum += traffic_.claimed_share(link->trunk);
      ++links;
    }
  }
  return links == 0 ? 0 : sum / links;
}

}  // namespace clustersim
