// How a woken link finds its level.

#include <bit>
#include <cmath>

#include "sim/network/max_min.h"

namespace clustersim {
namespace {

// A level that moves by less than this share of itself has only been rounded differently.
constexpr double level_noise = 1e-14;
// A level is worked out from its users again after this many steps, so that it cannot drift.
constexpr std::int32_t steps_between_fills = 32;
// From this size, a group's routes are worth summing.
constexpr std::size_t large_group = 6;

// The number or zero, without a branch that would be mispredicted half of the time.
double masked(double number, std::uint64_t mask) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(number) & mask);
}

}  // namespace

void MaxMin::revisit(Index index) {
  const Link& link = links_[index];
  LinkLoad& state = loads_[index];
  if (link.group.empty() ? state.load > link.capacity * tie_factor : !step(index)) {
    const Filling filling = fill(index);
    // A link that has only just saturated waits its turn: a lower level elsewhere may yet slow its flows.
    if (link.group.empty() && filling.level < infinity && !awake_.empty() && filling.level > awake_.front().first) {
      enqueue(index, filling.level);
      return;
    }
    apply(index, filling);
  }
  if (link.group.empty()) {
    levels_[index] = infinity;
    state.wake_above = link.capacity * tie_factor;
  } else {
    state.load = link.capacity;
    state.wake_above = -infinity;
  }
}

// The fast path: spreads the link's spare or excess load over its group without visiting its users. It gives up when
// the new level would cross a flow's rate or limit, since the group would then change.
bool MaxMin::step(Index index) {
  Link& link = links_[index];
  if (link.steps == 0) return false;
  const LinkLoad before = loads_[index];
  const double level = levels_[index] + (link.capacity - before.load) / link.group_weight;
  if (level / tie_factor <= before.highest_other || level > link.lowest_limit) return false;
  --link.steps;
  set_level(index, level);
  loads_[index].highest_other = before.highest_other;
  return true;
}

// The level x at which the sum of weight * min(x, the rate allowed elsewhere) is the capacity. The sum is concave, so
// Newton's method is below x after one step, and then climbs to it. Tied rates count as x, so that two links never
// depend on each other. It is summed from the users themselves, so no level inherits the rounding of earlier solves.
MaxMin::Filling MaxMin::fill(Index index) {
  const Link& link = links_[index];
  const double previous = std::exchange(levels_[index], infinity);
  double level = previous < infinity ? previous : 0;
  for (bool first = true;; first = false) {
    const double threshold = level / tie_factor;
    double load_below = 0;
    Filling filling;
    for (const User& user : link.users) {
      const Flow& flow = flows_[user.flow];
      const double allowed = rate(flow);
      const std::uint64_t above = -static_cast<std::uint64_t>(allowed >= threshold);
      const double allowed_below = masked(allowed, ~above);
      load_below += user.weight * allowed_below;
      filling.weight_above += masked(user.weight, above);
      filling.highest_below = std::max(filling.highest_below, allowed_below);
      filling.lowest_above = std::min(filling.lowest_above, allowed + masked(infinity, ~above));
      filling.others_above |= above & static_cast<std::uint64_t>(flow.bottleneck ^ index);
    }
    const double room = link.capacity - load_below;
    level = filling.weight_above > 0 ? std::max(0.0, room / filling.weight_above) : infinity;
    if (first && filling.weight_above == 0 && room < 0) level = 0;
    const bool overshot = first && threshold > 0 && level / tie_factor <= filling.highest_below;
    if (!overshot && (level == infinity || level / tie_factor <= filling.lowest_above)) {
      levels_[index] = previous;
      filling.level = level;
      return filling;
    }
  }
}

void MaxMin::apply(Index index, const Filling& filling) {
  Link& link = links_[index];
  set_level(index, filling.level);
  double highest_other = filling.lowest_above < filling.level ? filling.level : filling.highest_below;
  for (const User& user : filling.others_above != 0 ? std::span(link.users) : std::span<User>()) {
    const Flow& flow = flows_[user.flow];
    if (flow.bottleneck == index) continue;
    if (const double above = rate(flow); above > filling.level * tie_factor) {
      move(user.flow, index);
      shift(routes_[user.flow], above, filling.level);
    } else {
      highest_other = std::max(highest_other, above);
    }
  }
  loads_[index].highest_other = highest_other;
  link.group_weight = filling.weight_above;
  // With a tie, some of that weight is not the group's.
  link.steps = highest_other < filling.level / tie_factor ? steps_between_fills : 0;
}

void MaxMin::set_level(Index index, double level) {
  Link& link = links_[index];
  const double previous = levels_[index];
  if (level < infinity && std::abs(level - previous) <= level_noise * level) return;
  levels_[index] = level;
  link.releveled = true;
  if (link.group.size() >= large_group && level <= link.lowest_limit) {
    shift(joint_route(link), previous, level);
    return;
  }
  link.lowest_limit = infinity;
  // Backwards, because a flow that leaves is replaced by the last.
  for (std::size_t position = link.group.size(); position-- > 0;) {
    const FlowId id = link.group[position];
    const double limit = flows_[id].limit;
    shift(routes_[id], previous, std::min(level, limit));
    if (limit < level) {
      move(id, none);
    } else {
      link.lowest_limit = std::min(link.lowest_limit, limit);
    }
  }
}

std::span<const MaxMin::Hop> MaxMin::joint_route(Link& link) {
  if (!link.joint_route.empty()) return link.joint_route;
  summed_weights_.resize(links_.size());
  summed_links_.resize(links_.size());
  for (const FlowId id : link.group) __builtin_prefetch(routes_[id].data());
  std::size_t count = 0;
  for (const FlowId id : link.group) {
    for (const Hop& hop : routes_[id]) {
      summed_links_[count] = hop.link;
      count += static_cast<std::size_t>(summed_weights_[hop.link] <= 0);
      summed_weights_[hop.link] += hop.weight;
    }
  }
  link.joint_route.resize(count);
  std::ranges::transform(std::span(summed_links_).first(count), link.joint_route.begin(), [&](Index index) {
    return Hop{.link = index, .weight = std::exchange(summed_weights_[index], 0)};
  });
  return link.joint_route;
}

}  // namespace clustersim
