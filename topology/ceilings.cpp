#include "topology/ceilings.h"

#include <algorithm>
#include <numeric>

namespace clustersim {
namespace {

// A class of switches, with the parts of the fabric that can be reached only through it.
struct FabricBranch {
  Bandwidth ceiling;
  std::map<LinkId, int> exits;  // the class that each of its other trunks leads to
};

std::vector<FabricBranch> branches_of(const Cluster& cluster) {
  std::vector<FabricBranch> branches(cluster.switch_class_count());
  std::vector<bool> seen(cluster.capacities().size());
  for (const Link& link : cluster.fabric_links()) {
    const auto tier = static_cast<Tier>(link.tier);
    if ((tier != Tier::nic && tier != Tier::uplink && tier != Tier::core) || seen[link.trunk]) continue;
    seen[link.trunk] = true;
    if (cluster.device_kind(link.from) == DeviceKind::nic) continue;
    FabricBranch& branch = branches[cluster.switch_class(link.from)];
    if (tier == Tier::nic) {
      branch.ceiling += cluster.capacities()[link.trunk];
    } else {
      branch.exits.emplace(link.trunk, cluster.switch_class(link.to));
    }
  }
  return branches;
}

}  // namespace

// Under adaptive routing the classes of a tree's switches form a tree, whose branches are cut off from the leaves up.
std::map<LinkId, Bandwidth> trunk_ceilings(const Cluster& cluster) {
  const ClusterSpec& spec = cluster.spec();
  // A file system on the fabric sends without a NIC of the cluster's.
  if (!cluster.has_fabric() || spec.fabric.routing_used() != Routing::adaptive ||
      (spec.storage && spec.storage->network == StorageNetwork::compute)) {
    return {};
  }
  std::vector<FabricBranch> branches = branches_of(cluster);
  std::vector<int> to_cut(branches.size());
  std::iota(to_cut.begin(), to_cut.end(), 0);
  std::map<LinkId, Bandwidth> ceilings;
  for (std::size_t next = 0; next < to_cut.size();) {
    FabricBranch& branch = branches[to_cut[next++]];
    if (branch.exits.size() != 1) continue;
    const auto [trunk, parent] = *branch.exits.begin();
    ceilings[trunk] = ceilings[trunk ^ 1] = branch.ceiling;
    branch.exits.clear();
    branches[parent].exits.erase(trunk ^ 1);
    branches[parent].ceiling += std::min(branch.ceiling, cluster.capacities()[trunk]);
    to_cut.push_back(parent);
  }
  return ceilings;
}

}  // namespace clustersim
