#include "workloads/operations/scheduling/shortlist.h"

#include <limits>

namespace clustersim {
namespace {

bool is_packed(const Placement& placement) {
  const auto* choose = placement.policy.value.choose.target<decltype(&place_packed)>();
  return choose != nullptr && *choose == place_packed && placement.node_ids.empty();
}

// The fewest GPUs that `pack` takes from a set, but for the last.
int fewest_on_each(const PlacementOption& option, std::span<const GpuKind> kinds) {
  if (option.shape.independent) return option.shape.block;
  int fewest = std::numeric_limits<int>::max();
  for (const int kind : option.kinds) {
    if (const int most = option.most_of(kinds[kind].per_node); most > 0) fewest = std::min(fewest, most);
  }
  return fewest;
}

}  // namespace

std::optional<Shortlist> shortlist_for(const Footprint& footprint, std::span<const GpuKind> kinds) {
  if (!is_packed(footprint.placement)) return std::nullopt;
  const auto is_sliced = [&](int kind) { return kinds[kind].time_slices > 1; };
  Shortlist shortlist{.least = footprint.gpus, .only_fullest = footprint.pools.size() == 1};
  std::set<int> allowed;
  for (const std::vector<PlacementOption>& options : footprint.pools) {
    int sets = 0;
    for (const PlacementOption& option : options) {
      if (option.segment > 0 || option.node_count > 0 || std::ranges::any_of(option.kinds, is_sliced))
        return std::nullopt;
      const int on_each = fewest_on_each(option, kinds);
      sets = std::max(sets, divided_up(option.shape.gpus, on_each));
      allowed.insert(option.kinds.begin(), option.kinds.end());
      shortlist.least = std::min(shortlist.least, option.least);
      shortlist.only_fullest = shortlist.only_fullest && !option.shape.independent && option.shape.gpus < on_each;
    }
    shortlist.most_sets += sets;
  }
  if (shortlist.only_fullest) shortlist.least = footprint.gpus;
  shortlist.kinds.assign(allowed.begin(), allowed.end());
  shortlist.only_idle_nodes = footprint.pools.size() == 1 && footprint.pools.front().size() == 1 &&
                              allowed.size() == 1 && shortlist.least == kinds[*allowed.begin()].per_node;
  return shortlist;
}

}  // namespace clustersim
