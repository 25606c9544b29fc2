#include "workloads/operations/scheduling/kept_ranks.h"

#include <algorithm>
#include <iterator>

namespace clustersim {
namespace {

// With more nodes out of place than one in this many, the policy's own order keeps neighbours closer.
constexpr std::size_t nodes_for_a_newcomer = 50;

// Elsewhere, a newcomer that is far from its neighbours can slow the job by several percent. Hashed paths collide even
// on a tree that has room for all.
bool is_non_blocking_tree(const Cluster& cluster) {
  const Fabric& fabric = cluster.spec().fabric;
  return (fabric.kind.name == "fat-tree" || fabric.kind.name == "rail-optimized") &&
         fabric.routing_used() == Routing::adaptive && cluster.oversubscription() <= 1 + 1e-9;
}

// In rank order. None unless any of them can stand in for any other: whole, of one kind, and with no NVLink between.
std::vector<int> interchangeable_sets(const Allocator& allocator, std::span<const GpuId> gpus) {
  const std::span<const Allocator::GpuSet> all = allocator.gpu_sets();
  const int kind = all[allocator.gpu_set_of(gpus.front())].kind;
  std::vector<int> sets;
  while (!gpus.empty()) {
    const int id = sets.emplace_back(allocator.gpu_set_of(gpus.front()));
    const std::vector<GpuId>& own = all[id].gpus;
    const auto shares_domain = [&](int other) {
      return other >= 0 && other < std::ssize(all) && all[other].domain == all[id].domain;
    };
    if (all[id].kind != kind || shares_domain(id - 1) || shares_domain(id + 1)) return {};
    if (gpus.size() < own.size() || !std::ranges::equal(gpus.first(own.size()), own)) return {};
    gpus = gpus.subspan(own.size());
  }
  return sets;
}

}  // namespace

void KeptRanks::arrange(const Allocator& allocator, const std::vector<GpuId>& last, std::vector<GpuId>& gpus) {
  if (!is_non_blocking_tree(allocator.cluster())) return;
  const std::vector<int> given = interchangeable_sets(allocator, gpus);
  const std::vector<int> before = interchangeable_sets(allocator, last);
  if (given.size() < nodes_for_a_newcomer || before.size() != given.size()) return home_.clear();
  if (home_.empty()) home_ = before;

  constexpr int vacant = -1;
  std::vector<int> order(given.size(), vacant);
  std::vector<bool> unplaced(allocator.gpu_sets().size());
  for (const int id : given) unplaced[id] = true;
  const auto keep_places = [&](const std::vector<int>& earlier) {
    for (std::size_t place = 0; place < order.size(); ++place) {
      if (order[place] != vacant || !unplaced[earlier[place]]) continue;
      order[place] = earlier[place];
      unplaced[earlier[place]] = false;
    }
  };
  keep_places(home_);
  if (std::ranges::count(order, vacant) * nodes_for_a_newcomer > order.size()) return home_.clear();
  keep_places(before);

  gpus.clear();
  auto newcomer = given.begin();
  for (int id : order) {
    if (id == vacant) {
      newcomer = std::find_if(newcomer, given.end(), [&](int other) { return unplaced[other]; });
      id = *newcomer++;
    }
    std::ranges::copy(allocator.gpu_sets()[id].gpus, std::back_inserter(gpus));
  }
}

}  // namespace clustersim
