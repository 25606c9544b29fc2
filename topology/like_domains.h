#pragma once

#include <map>
#include <vector>

#include "topology/cluster.h"

namespace clustersim {

// Sorts NVLink domains, and servers that are in none, into kinds. Those of one kind have the same hardware in the same
// order, and the same of their NICs are joined by the fabric. So a route inside one of them is a route inside any
// other, once its numbers are shifted. The cluster must outlive it.
class LikeDomains {
 public:
  static constexpr int damaged = -1;  // the kind of a domain with a degraded link, which is like no other

  // Its GPUs, its NICs, the trunks in its servers and those of its NICs' cables are each numbered consecutively.
  struct Domain {
    int number = 0, kind = 0;
    GpuId first_gpu = -1;
    NicId first_nic = 0;
    LinkId first_trunk = 0, first_nic_trunk = 0;
  };

  explicit LikeDomains(const Cluster& cluster) : cluster_(cluster), domains_(cluster.nodes().back().domain + 1) {}

  const Domain& of(GpuId gpu);

 private:
  Domain described(NodeId node);
  std::vector<int> traits(const Cluster& cluster, NodeId first, NodeId last);
  bool is_degraded(NodeId node) const;

  const Cluster& cluster_;
  std::vector<Domain> domains_;            // filled in when first asked for
  std::map<std::vector<int>, int> kinds_;  // by traits
  std::vector<NicId> landmarks_;           // a NIC in each part of the fabric that has been met
};

}  // namespace clustersim
