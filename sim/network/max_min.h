#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/network/transfer.h"

namespace clustersim {

// Weighted max-min fair rates, kept up to date as flows come and go.
//
// A saturated link has a level: the rate of the flows whose bottleneck it is, which no other flow on it exceeds. A flow
// with no bottleneck runs at its limit. When a flow's rate changes, only those of its links that are saturated or now
// overloaded are queued ("woken"). A woken link computes its level from what its users are allowed elsewhere, and
// becomes the bottleneck of those that would be faster. A level depends only on lower ones, so the lowest is handled
// first, and the result equals that of progressive filling.
class MaxMin {
 public:
  using FlowId = std::int32_t;  // chosen by the caller, from a dense range

  // All the flows of one bottleneck.
  struct FlowGroup {
    std::int32_t id;  // from a dense range, above 0
    Bandwidth rate;
    std::span<const FlowId> flows;  // none, when the last has gone
    bool regrouped;                 // whether any came or went
  };
  struct Changes {
    std::span<const FlowGroup> groups;
    std::span<const std::pair<FlowId, Bandwidth>> limited;  // the flows that are now in no group
  };

  explicit MaxMin(std::span<const Bandwidth> capacities);

  // Returns false, and adds nothing, when no link constrains the flow.
  bool add(FlowId id, std::span<const LinkWeight> links, Bandwidth limit);
  void remove(FlowId id);
  // No flow may be using the link.
  void set_capacity(LinkId link, Bandwidth capacity);
  std::span<const Bandwidth> capacities() const { return capacities_; }
  // What differs from the last solve. It is valid until the next call of `add`, `remove` or `solve`.
  Changes solve();

  // The link's highest load since the last call, counting the load that it settled to at that call.
  Bandwidth take_peak(LinkId link);

 private:
  using Index = std::int32_t;       // into `links_`, `loads_` and `levels_`
  static constexpr Index none = 0;  // a link of infinite level, so that a rate needs no branch
  static constexpr double infinity = unlimited.value;
  // Rates and loads that differ by less than this factor are tied: well above the rounding of a sum over a link's
  // users.
  static constexpr double tie_factor = 1 + 1e-12;

  struct Hop {
    Index link = none;
    std::int32_t position = 0;  // among the link's users
    double weight = 0;
  };
  struct User {
    FlowId flow;
    std::int32_t hop;
    double weight;
  };
  struct Flow {
    double limit = 0;  // no more than its tightest link would give it alone
    Index bottleneck = none;
    std::int32_t position = 0;  // in the bottleneck's group
  };
  struct LinkLoad {
    double load = 0;
    double wake_above = -infinity;  // for a link that is not saturated, its peak or its capacity
    double highest_other = 0;       // no user outside the link's group is faster
  };
  struct Link {
    double capacity = 0;
    double peak = 0;
    std::uint32_t removals_since_sum = 0;
    bool touched = false;
    bool releveled = false;
    bool regrouped = false;
    std::vector<User> users;
    std::vector<FlowId> group;

    double lowest_limit = 0;  // no flow of the group has a lower one
    double group_weight = 0;  // as of the last `fill`
    std::int32_t steps = 0;   // calls of `step` left before the next `fill`

    std::vector<Hop> joint_route;  // a large group's routes, summed; empty when out of date

    void regroup();
  };
  struct Filling {
    double level = 0;
    double weight_above = 0;
    double highest_below = 0;
    double lowest_above = infinity;
    std::uint64_t others_above = 0;  // not 0 if a flow outside the group is above or tied
  };

  double rate(const Flow& flow) const { return std::min(flow.limit, levels_[flow.bottleneck]); }
  Index index_of(LinkId link);
  void move(FlowId id, Index bottleneck);
  std::span<const Hop> joint_route(Link& link);
  void shift(std::span<const Hop> route, double from, double to);
  void wake(Index index);
  void enqueue(Index index, double level);
  void revisit(Index index);
  bool step(Index index);
  Filling fill(Index index);
  void apply(Index index, const Filling& filling);
  void set_level(Index index, double level);
  void settle(Index index);
  void sum_load(Index index);

  std::vector<Bandwidth> capacities_;
  std::vector<Index> indices_;  // by LinkId: a link has no state until it is first used

  // What the inner loops read is kept apart from the rest, so that it stays in the cache.
  std::vector<Link> links_{1};
  std::vector<LinkLoad> loads_{1};
  std::vector<double> levels_{infinity};
  std::vector<Flow> flows_;
  std::vector<std::vector<Hop>> routes_;

  std::vector<std::pair<double, Index>> awake_;  // a heap, lowest level first
  std::vector<Index> touched_;
  bool solved_ = true;                  // no flow has come or gone since
  std::vector<double> summed_weights_;  // by link; all zero between uses
  std::vector<Index> summed_links_;
  std::vector<FlowId> newly_limited_;
  std::vector<std::pair<FlowId, Bandwidth>> limited_;
  std::vector<FlowGroup> groups_;
};

}  // namespace clustersim
