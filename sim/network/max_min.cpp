#include "sim/network/max_min.h"

#include <functional>

namespace clustersim {
namespace {

// A link's running load is summed afresh after this many removals, and one more for each user, so that it cannot drift.
constexpr std::size_t removals_between_sums = 16;

}  // namespace

void MaxMin::Link::regroup() {
  regrouped = true;
  steps = 0;
  joint_route.clear();
}

MaxMin::MaxMin(std::span<const Bandwidth> capacities)
    : capacities_(capacities.begin(), capacities.end()), indices_(capacities.size(), none) {}

bool MaxMin::add(FlowId id, std::span<const LinkWeight> links, Bandwidth limit) {
  for (const auto& [link, weight] : links) {
    if (weight > 0) limit = std::min(limit, capacities_[link] / weight);
  }
  if (links.empty() || limit == unlimited) return false;
  if (std::cmp_greater_equal(id, flows_.size())) {
    flows_.resize(static_cast<std::size_t>(id) + 1);
    routes_.resize(flows_.size());
  }
  solved_ = false;
  std::vector<Hop>& route = routes_[id];
  // Ids are reused, so without this each would end up holding the memory of the longest route.
  if (route.capacity() > 256 + 8 * links.size()) route.shrink_to_fit();
  route.reserve(links.size());
  Index lowest = none;
  for (const auto& [link, weight] : links) {
    if (weight <= 0) continue;
    const Index index = index_of(link);
    std::vector<User>& users = links_[index].users;
    route.push_back({index, static_cast<std::int32_t>(users.size()), weight});
    users.push_back({id, static_cast<std::int32_t>(route.size() - 1), weight});
    if (levels_[index] < levels_[lowest]) lowest = index;
  }
  flows_[id].limit = limit.value;
  move(id, levels_[lowest] < limit.value ? lowest : none);
  shift(route, 0, rate(flows_[id]));
  return true;
}

void MaxMin::remove(FlowId id) {
  solved_ = false;
  shift(routes_[id], rate(flows_[id]), 0);
  if (flows_[id].bottleneck != none) move(id, none);
  for (const Hop& hop : routes_[id]) {
    Link& link = links_[hop.link];
    std::vector<User>& users = link.users;
    const User last = users.back();
    users[hop.position] = last;
    routes_[last.flow][last.hop].position = hop.position;
    users.pop_back();
    if (users.empty() || ++link.removals_since_sum > removals_between_sums + users.size()) sum_load(hop.link);
  }
  routes_[id].clear();
  flows_[id].limit = infinity;  // marks the id as unused
}

void MaxMin::set_capacity(LinkId link, Bandwidth capacity) {
  capacities_[link] = capacity;
  indices_[link] = none;  // its next user creates fresh state
}

MaxMin::Changes MaxMin::solve() {
  while (!awake_.empty()) {
    std::ranges::pop_heap(awake_, std::greater{});
    const Index index = awake_.back().second;
    awake_.pop_back();
    revisit(index);
  }
  groups_.clear();
  limited_.clear();
  for (const Index index : touched_) settle(index);
  touched_.clear();
  solved_ = true;
  for (const FlowId id : newly_limited_) {
    const Flow& flow = flows_[id];
    if (flow.bottleneck == none && flow.limit < infinity) limited_.emplace_back(id, Bandwidth{flow.limit});
  }
  newly_limited_.clear();
  return {groups_, limited_};
}

Bandwidth MaxMin::take_peak(LinkId link) {
  const Index index = indices_[link];
  if (!links_[index].touched) wake(index);  // so that the next solve looks at its load again
  return Bandwidth{std::exchange(links_[index].peak, solved_ ? loads_[index].load : 0)};
}

MaxMin::Index MaxMin::index_of(LinkId link) {
  if (indices_[link] == none) {
    indices_[link] = static_cast<Index>(links_.size());
    links_.emplace_back().capacity = capacities_[link].value;
    loads_.emplace_back();
    levels_.push_back(infinity);
  }
  return indices_[link];
}

// The caller must also `shift` the flow's load, which wakes the old and the new bottleneck.
void MaxMin::move(FlowId id, Index bottleneck) {
  Flow& flow = flows_[id];
  if (flow.bottleneck != none) {
    Link& from = links_[flow.bottleneck];
    from.group[flow.position] = from.group.back();
    flows_[from.group.back()].position = flow.position;
    from.group.pop_back();
    from.regroup();
  }
  flow.bottleneck = bottleneck;
  if (bottleneck == none) {
    newly_limited_.push_back(id);
  } else {
    Link& to = links_[bottleneck];
    flow.position = static_cast<std::int32_t>(to.group.size());
    to.group.push_back(id);
    to.lowest_limit = to.group.size() == 1 ? flow.limit : std::min(to.lowest_limit, flow.limit);
    to.regroup();
  }
}

void MaxMin::shift(std::span<const Hop> route, double from, double to) {
  const std::span loads = loads_;
  for (const Hop& hop : route) {
    LinkLoad& state = loads[hop.link];
    state.load += hop.weight * (to - from);
    state.highest_other = std::max(state.highest_other, to);
    if (state.load > state.wake_above) wake(hop.link);
  }
}

void MaxMin::wake(Index index) {
  Link& link = links_[index];
  LinkLoad& state = loads_[index];
  if (!std::exchange(link.touched, true)) touched_.push_back(index);
  state.wake_above = link.capacity * tie_factor;
  if (levels_[index] < infinity) {
    enqueue(index, levels_[index]);
  } else if (state.load > state.wake_above) {
    enqueue(index, 0);
  }
}

void MaxMin::enqueue(Index index, double level) {
  loads_[index].wake_above = infinity;
  awake_.emplace_back(level, index);
  std::ranges::push_heap(awake_, std::greater{});
}

void MaxMin::settle(Index index) {
  Link& link = links_[index];
  LinkLoad& state = loads_[index];
  link.touched = false;
  link.peak = std::max(link.peak, state.load);
  if (levels_[index] == infinity) state.wake_above = std::min(state.wake_above, link.peak);
  if (link.releveled || link.regrouped)
    groups_.push_back({index, Bandwidth{levels_[index]}, link.group, link.regrouped});
  link.releveled = link.regrouped = false;
}

void MaxMin::sum_load(Index index) {
  Link& link = links_[index];
  double load = 0;
  for (const User& user : link.users) load += user.weight * rate(flows_[user.flow]);
  loads_[index].load = load;
  link.removals_since_sum = 0;
}

}  // namespace clustersim
