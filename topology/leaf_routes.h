#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "topology/cluster.h"

namespace clustersim {

// Remembers the ways between leaves. Many connections take each, since a leaf has many NICs. The cluster must outlive
// it.
class LeafRoutes {
 public:
  // Two leaves.
  using Ends = std::uint64_t;
  struct Way {
    Seconds latency;                 // from NIC to NIC
    std::vector<LinkWeight> trunks;  // of one connection, between the leaves; none under ECMP, where each has its own
  };

  explicit LeafRoutes(const Cluster& cluster)
      : cluster_(cluster), hashed_(cluster.spec().fabric.routing_used() == Routing::ecmp) {}

  const Cluster& cluster() const { return cluster_; }
  bool is_hashed() const { return hashed_; }

  Ends ends(NicId from, NicId to) const {
    return static_cast<Ends>(cluster_.leaf_of(from)) << 32U | static_cast<std::uint32_t>(cluster_.leaf_of(to));
  }
  // Valid until the next call. Throws InputError when there is none.
  const Way& between(NicId from, NicId to);

 private:
  const Cluster& cluster_;
  bool hashed_;
  std::unordered_map<Ends, Way> ways_;  // only looked up
  const std::pair<const Ends, Way>* last_ = nullptr;
};

}  // namespace clustersim
