#pragma once

#include <optional>
#include <span>
#include <vector>

#include "topology/leaf_routes.h"
#include "topology/like_domains.h"
#include "workloads/performance/collectives/pattern.h"

namespace clustersim {

// A group's GPUs, and the domain of each.
struct PlacedGroup {
  std::span<const GpuId> gpus;
  std::span<const LikeDomains::Domain> domains;
};

// A pattern whose links, NICs and GPUs are counted from the start of their domains. It fits any group of the same
// shape: one whose ranks have the same places in domains of the same kinds.
class Stencil {
 public:
  // Nothing if the pattern has links of the fabric beside its crossings, as an all-to-all has.
  static std::optional<Stencil> of(const LeafRoutes& routes, const PlacedGroup& group, const Pattern& pattern);

  // The first appends the links that only shift. The second routes the crossings anew, and appends their links.
  void shift(const PlacedGroup& group, std::vector<LinkWeight>& links) const;
  void cross(LeafRoutes& routes, const PlacedGroup& group, std::vector<LinkWeight>& links) const;
  // Whether some links may come from both. If not, those that only shift allow `shifted_rate`.
  bool crosses_from_gpus() const { return from_gpus_; }
  Bandwidth shifted_rate() const { return shifted_rate_; }

  // The latency of its slowest crossing. `scratch` is left empty.
  Seconds slowest_crossing(LeafRoutes& routes, const PlacedGroup& group, std::vector<LinkWeight>& scratch) const;

 private:
  struct ShiftedLink {
    int rank;  // whose domain it is in
    LinkId link;
    double weight;
  };
  struct ShiftedCrossing {
    int from_rank, to_rank;
    Crossing crossing;

    Crossing in(const PlacedGroup& group) const;
  };

  std::vector<ShiftedLink> in_servers_, of_nics_;
  std::vector<ShiftedCrossing> crossings_;
  Bandwidth shifted_rate_ = unlimited;
  bool from_gpus_ = false;
};

}  // namespace clustersim
