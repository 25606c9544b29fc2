#include "topology/like_domains.h"

#include <algorithm>

namespace clustersim {

const LikeDomains::Domain& LikeDomains::of(GpuId gpu) {
  const NodeId node = cluster_.node_of(gpu);
  Domain& domain = domains_[cluster_.nodes()[node].domain];
  if (domain.first_gpu < 0) domain = described(node);
  return domain;
}

LikeDomains::Domain LikeDomains::described(NodeId node) {
  const std::span<const Node> nodes = cluster_.nodes();
  NodeId first = node;
  NodeId last = node;
  while (first > 0 && nodes[first - 1].domain == nodes[node].domain) --first;
  while (last + 1 < std::ssize(nodes) && nodes[last + 1].domain == nodes[node].domain) ++last;
  const std::vector<LinkId> trunks = cluster_.trunks_of(first);
  const auto of_nic = std::ranges::find(trunks, Tier::nic,
                                        [&](LinkId trunk) { return static_cast<Tier>(cluster_.trunk_tiers()[trunk]); });
  Domain domain{.number = nodes[node].domain,
                .kind = damaged,
                .first_gpu = nodes[first].first_gpu,
                .first_nic = nodes[first].first_nic,
                .first_trunk = trunks.front(),
                .first_nic_trunk = of_nic != trunks.end() ? *of_nic : 0};
  const std::vector<int> own = traits(cluster_, first, last);
  if (!cluster_.spec().degraded_links.empty()) {
    if (own != traits(cluster_.sound(), first, last)) return domain;
    for (NodeId one = first; one <= last; ++one) {
      if (is_degraded(one)) return domain;
    }
  }
  domain.kind = kinds_.try_emplace(own, std::ssize(kinds_)).first->second;
  return domain;
}

// What routes ask of the fabric before they cross it: which NICs are joined, and whether a node's are on one leaf.
std::vector<int> LikeDomains::traits(const Cluster& cluster, NodeId first, NodeId last) {
  std::vector<int> traits{cluster.nodes()[first].group, last - first};
  for (NodeId node = first; node <= last; ++node) {
    const std::vector<NicId> nics = cluster.working_nics(node);
    traits.push_back(static_cast<int>(nics.size()));
    for (const NicId nic : nics) {
      const auto part = std::ranges::find_if(landmarks_, [&](NicId one) { return cluster.nics_connected(one, nic); });
      traits.insert(traits.end(),
                    {nic - cluster.nodes()[first].first_nic, static_cast<int>(part - landmarks_.begin())});
      if (part == landmarks_.end()) landmarks_.push_back(nic);
    }
    if (nics.size() > 1)
      traits.push_back(static_cast<int>(cluster.leaf_of(nics.front()) == cluster.leaf_of(nics.back())));
  }
  return traits;
}

bool LikeDomains::is_degraded(NodeId node) const {
  const Cluster& sound = cluster_.sound();
  return std::ranges::any_of(cluster_.trunks_of(node), [&](LinkId trunk) {
    return cluster_.capacities()[trunk] != sound.capacities()[trunk] ||
           cluster_.trunk_widths()[trunk] != sound.trunk_widths()[trunk];
  });
}

}  // namespace clustersim
