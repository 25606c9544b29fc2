// Slurm's topology/tree: the lowest switch that can hold the job, then best fit among the switches below it. An NVLink
// domain counts as a switch below the leaves.

#include <algorithm>
#include <array>
#include <map>

#include "workloads/job/placement.h"

namespace clustersim {
namespace {

constexpr std::array tree_levels{&Vacancy::domain, &Vacancy::leaf, &Vacancy::pod};

struct Subtree {
  std::vector<Vacancy> nodes;
  int free = 0;
  int whole = 0;  // on nodes that can be filled
};

std::vector<Subtree> subtrees_of(const std::vector<Vacancy>& nodes, int Vacancy::* level) {
  std::vector<Subtree> subtrees;
  std::map<int, std::size_t> numbers;
  for (const Vacancy& node : nodes) {
    const auto [entry, added] = numbers.try_emplace(node.*level, subtrees.size());
    Subtree& subtree = added ? subtrees.emplace_back() : subtrees[entry->second];
    subtree.nodes.push_back(node);
    subtree.free += node.free;
    subtree.whole += node.free >= node.most ? node.most : 0;
  }
  return subtrees;
}

// The largest subtrees first, until the rest fits in one: then the smallest such.
std::vector<Vacancy> in_best_fit_order(std::vector<Vacancy> nodes, int gpus, int Vacancy::* level) {
  std::vector<Subtree> subtrees = subtrees_of(nodes, level);
  std::ranges::stable_sort(subtrees, std::greater(), &Subtree::whole);
  nodes.clear();
  for (auto next = subtrees.begin(); next != subtrees.end(); ++next) {
    if (gpus > 0 && next->whole >= gpus) {
      const auto best = std::ranges::min_element(next, subtrees.end(), {}, [&](const Subtree& subtree) {
        return std::pair(subtree.whole < gpus, subtree.whole);
      });
      std::iter_swap(next, best);
    }
    if (gpus > 0 && level != &Vacancy::domain) {
      const auto below = level == &Vacancy::pod ? &Vacancy::leaf : &Vacancy::domain;
      next->nodes = in_best_fit_order(std::move(next->nodes), gpus, below);
    }
    nodes.insert(nodes.end(), next->nodes.begin(), next->nodes.end());
    gpus -= next->whole;
  }
  return nodes;
}

}  // namespace

std::vector<Vacancy> place_by_topology(std::vector<Vacancy> vacancies, const PlacementShape& shape,
                                       RandomStream random) {
  std::vector<Vacancy> packed = place_packed(vacancies, shape, random);
  if (packed.empty() || shape.independent) return packed;
  const auto place_on = [&](std::vector<Vacancy> nodes) {
    return place_packed(in_best_fit_order(std::move(nodes), shape.gpus, &Vacancy::pod), shape, random);
  };
  for (const auto level : tree_levels) {
    std::vector<Subtree> subtrees = subtrees_of(vacancies, level);
    std::erase_if(subtrees, [&](const Subtree& subtree) { return subtree.free < shape.gpus; });
    std::ranges::stable_sort(subtrees, {}, &Subtree::free);
    for (Subtree& subtree : subtrees) {
      if (auto taken = place_on(std::move(subtree.nodes)); !taken.empty()) return taken;
    }
    if (shape.one_domain) return {};
  }
  // Nodes of unlike sizes may fit in one order only.
  std::vector<Vacancy> taken = place_on(std::move(vacancies));
  return taken.empty() ? packed : taken;
}

}  // namespace clustersim
