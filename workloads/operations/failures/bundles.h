#pragma once

#include <vector>

#include "sim/network/traffic.h"
#include "topology/cluster.h"

namespace clustersim {

class Router;

// Cables that routing treats as interchangeable, such as a leaf's uplinks.
struct Bundle {
  int from, to;                // classes of switches; in a tree, the lower one first
  bool rises;                  // to a higher tier
  std::vector<LinkId> trunks;  // in that direction: one, or under ECMP one for each cable
  int cables = 0;
  int working = 0;
};

// The fabric as routing sees it: classes of switches that no leaf can tell apart, and the bundles between them.
class Bundles {
 public:
  explicit Bundles(const Cluster& cluster);

  // Whether this is a cable of the fabric, in the direction that goes up.
  static bool goes_up(const Cluster& cluster, const Link& link);

  int bundle_of(const Link& link) const { return bundle_of_[link.trunk / 2]; }  // -1 for a NIC's
  Bundle& operator[](int bundle) { return bundles_[bundle]; }

  // The capacities of a bundle's trunks with only its working cables. At least one must work.
  std::vector<Traffic::LinkState> thinned(const Bundle& bundle) const;
  // The trunks of all bundles that are out, each with its way around if it has one: the lower switches' other
  // uplinks, or else the shortest paths between its ends.
  std::vector<Traffic::LinkState> detours() const;
  // Each class's connected component, over the bundles that work.
  std::vector<int> pieces() const;

 private:
  double capacity_of(const Bundle& bundle) const;
  Router router() const;
  Demand other_uplinks(const Bundle& bundle) const;
  Demand shortest_ways(const Router& router, const Bundle& bundle) const;

  const Cluster& cluster_;
  std::vector<int> bundle_of_;  // by pair of opposite trunks
  std::vector<Bundle> bundles_;
};

}  // namespace clustersim
