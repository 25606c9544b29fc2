#include "workloads/job/placement.h"

#include <algorithm>
#include <tuple>

namespace clustersim {
namespace {

int room_in(const Vacancy& vacancy, int block) { return std::min(vacancy.most, vacancy.free) / block * block; }

std::vector<Vacancy> taken_if_all_placed(std::vector<Vacancy> vacancies, int left) {
  if (left > 0) return {};
  std::erase_if(vacancies, [](const Vacancy& vacancy) { return vacancy.take == 0; });
  return vacancies;
}

std::vector<Vacancy> fill_in_order(std::vector<Vacancy> vacancies, const PlacementShape& shape) {
  int left = shape.gpus;
  for (Vacancy& vacancy : vacancies) left -= vacancy.take = std::min(left, room_in(vacancy, shape.block));
  return taken_if_all_placed(std::move(vacancies), left);
}

// Uses the fewest nodes: it fills whole nodes in order, and puts the remainder on the first node with room, or with
// `best_fit` on the fullest.
std::vector<Vacancy> fill_nodes(std::vector<Vacancy> vacancies, const PlacementShape& shape, bool best_fit) {
  int left = shape.gpus;
  for (Vacancy& vacancy : vacancies) {
    if (vacancy.most <= std::min(left, vacancy.free)) left -= vacancy.take = vacancy.most;
  }
  if (left == 0) return taken_if_all_placed(std::move(vacancies), 0);
  Vacancy* best = nullptr;
  for (Vacancy& vacancy : vacancies) {
    const bool has_room = vacancy.take == 0 && left <= std::min(vacancy.most, vacancy.free);
    if (has_room && (best == nullptr || (best_fit && vacancy.free < best->free))) best = &vacancy;
  }
  if (best == nullptr) return {};
  Vacancy remainder = *best;
  remainder.take = left;
  vacancies = taken_if_all_placed(std::move(vacancies), 0);
  vacancies.push_back(remainder);
  return vacancies;
}

// A block at a time, to the emptiest nodes first and to each leaf in turn.
std::vector<Vacancy> place_spread(std::vector<Vacancy> vacancies, const PlacementShape& shape,
                                  RandomStream /*random*/) {
  // For the sort, `take` holds a node's index within its leaf, which interleaves the leaves.
  std::vector<int> seen_on_leaf;
  for (Vacancy& vacancy : vacancies) {
    if (vacancy.leaf + 1 >= std::ssize(seen_on_leaf)) seen_on_leaf.resize(vacancy.leaf + 2);
    vacancy.take = seen_on_leaf[vacancy.leaf + 1]++;
  }
  std::ranges::sort(vacancies, {}, [](const Vacancy& v) { return std::tuple(-v.free, v.take, v.id); });
  for (Vacancy& vacancy : vacancies) vacancy.take = 0;
  int left = shape.gpus;
  for (int before = 0; left != before;) {
    before = left;
    for (Vacancy& vacancy : vacancies) {
      const int block = std::min(left, shape.block);
      if (vacancy.take + block > std::min(vacancy.most, vacancy.free)) continue;
      vacancy.take += block;
      left -= block;
    }
  }
  return taken_if_all_placed(std::move(vacancies), left);
}

// As packed, but on any nodes that have room.
std::vector<Vacancy> place_at_random(std::vector<Vacancy> vacancies, const PlacementShape& shape, RandomStream random) {
  for (auto i = std::ssize(vacancies) - 1; i > 0; --i) std::swap(vacancies[i], vacancies[random.between(0, i)]);
  if (shape.independent) return fill_in_order(std::move(vacancies), shape);
  return fill_nodes(std::move(vacancies), shape, false);
}

}  // namespace

std::vector<Vacancy> place_packed(std::vector<Vacancy> vacancies, const PlacementShape& shape,
                                  RandomStream /*random*/) {
  if (!shape.independent) return fill_nodes(std::move(vacancies), shape, true);
  std::ranges::stable_sort(vacancies, {}, &Vacancy::free);
  return fill_in_order(std::move(vacancies), shape);
}

void Placement::inherit(const Placement& stream) {
  if (!group) group = stream.group;
  if (!mig) mig = stream.mig;
  if (node_ids.empty()) node_ids = stream.node_ids;
  if (!gpus_per_node) gpus_per_node = stream.gpus_per_node;
  if (policy.name == Placement().policy.name) policy = stream.policy;
}

Registry<PlacementPolicy> builtin_placement_policies() {
  using enum PlacementPolicy::Needs;
  return {{"pack", {place_packed, nodes, true}},
          {"spread", {place_spread, gpus, true}},
          {"random", {place_at_random, nodes, true}},
          {"topology-aware", {place_by_topology, domain, true}}};
}

const PlacementPolicy& builtin_placement_for(PlacementPolicy::Needs needs) {
  static const Registry<PlacementPolicy> policies = builtin_placement_policies();
  return std::ranges::find(policies, needs, [](const auto& policy) { return policy.value.needs; })->value;
}

}  // namespace clustersim
