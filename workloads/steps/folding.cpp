#include "workloads/steps/folding.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "sim/random.h"

namespace clustersim {
namespace {

using Colours = std::vector<std::uint64_t>;
using Leads = std::vector<std::vector<double>>;  // by family and group

constexpr double same_pace = 0.01;
constexpr std::size_t few_classes = 64;

// Numbers the colours in order of first appearance. Returns how many there are.
std::size_t number_colours(std::span<const std::uint64_t> colours, const auto& visit) {
  std::unordered_map<std::uint64_t, std::size_t> numbers;
  std::size_t number = 0;
  for (int i = 0; i < std::ssize(colours); ++i) {
    if (i == 0 || colours[i] != colours[i - 1]) number = numbers.try_emplace(colours[i], numbers.size()).first->second;
    visit(i, number);
  }
  return numbers.size();
}

std::size_t count_colours(const Colours& colours) {
  return number_colours(colours, [](int, std::size_t) {});
}

// The indices that have each colour.
std::vector<std::vector<int>> by_colour(const Colours& colours) {
  std::vector<std::vector<int>> members;
  number_colours(colours, [&](int i, std::size_t number) {
    if (number == members.size()) members.emplace_back();
    members[number].push_back(i);
  });
  return members;
}

Colours group_colours(const GroupFamily& family, std::span<const std::uint64_t> ranks, Colours own) {
  for (int g = 0; g < std::ssize(own); ++g) {
    std::uint64_t members = 0;
    for (const int rank : family.groups[g]) members = mix(0, ranks[rank]) + (family.directed ? 3 : 1) * members;
    own[g] = mix(own[g], members);
  }
  return own;
}

// The log of how much faster each group is than the slowest of its colour, when they all run at once.
std::vector<double> leads(const GroupFamily& family, std::span<const std::uint64_t> ranks) {
  constexpr Seconds tick{1e-9};
  std::vector<double> lead(family.groups.count());
  for (const std::vector<int>& alike : by_colour(group_colours(family, ranks, Colours(lead.size())))) {
    if (alike.size() == 1) continue;
    const std::vector<Seconds> times = family.times(alike);
    const Seconds slowest = std::ranges::max(times);
    for (std::size_t i = 0; i < alike.size(); ++i) {
      if (times[i] < slowest) lead[alike[i]] = std::log((slowest + tick) / (times[i] + tick));
    }
  }
  return lead;
}

// Colour refinement: splits until the ranks of a class cannot be told apart by their groups.
Colours refined(Colours ranks, std::span<const GroupFamily> families, const std::vector<Colours>& paces) {
  for (std::size_t classes = count_colours(ranks);;) {
    Colours next = ranks;
    for (std::size_t f = 0; f < families.size(); ++f) {
      const Colours groups = group_colours(families[f], ranks, paces[f]);
      for (int g = 0; g < std::ssize(groups); ++g) {
        std::uint64_t position = 0;
        for (const int rank : families[f].groups[g]) {
          next[rank] += mix(mix(groups[g], f), families[f].directed ? position++ : 0);
        }
      }
    }
    const std::size_t now = count_colours(next);
    if (now == classes) return ranks;
    classes = now;
    ranks = std::move(next);
  }
}

Folding folding_of(const Colours& ranks, std::vector<int> replicas, std::span<const GroupFamily> families,
                   const std::vector<Colours>& paces) {
  Folding folding{
      .classes = by_colour(ranks), .class_of = std::vector<int>(ranks.size()), .replica_of = std::move(replicas)};
  for (int c = 0; c < std::ssize(folding.classes); ++c) {
    for (const int rank : folding.classes[c]) folding.class_of[rank] = c;
  }
  std::vector<bool> listed(folding.classes.size());
  for (std::size_t f = 0; f < families.size(); ++f) {
    auto& folded = folding.families.emplace_back();
    for (std::vector<int>& groups : by_colour(group_colours(families[f], ranks, paces[f]))) {
      std::vector<int> classes;
      for (const int rank : families[f].groups[groups.front()]) {
        if (!listed[folding.class_of[rank]]) classes.push_back(folding.class_of[rank]);
        listed[folding.class_of[rank]] = true;
      }
      for (const int c : classes) listed[c] = false;
      folded.push_back({std::move(groups), std::move(classes)});
    }
  }
  return folding;
}

Colours all_different(std::size_t count) {
  Colours colours(count);
  std::iota(colours.begin(), colours.end(), 0);
  return colours;
}

std::vector<int> replicas_of(std::size_t ranks, std::span<const GroupFamily> families, Coupling least) {
  boost::disjoint_sets_with_storage<> coupled(ranks);
  for (const GroupFamily& family : families) {
    if (family.coupling < least) continue;
    for (int g = 0; g < family.groups.count(); ++g) {
      for (const int rank : family.groups[g].subspan(1)) coupled.union_set(family.groups[g].front(), rank);
    }
  }
  std::vector<int> replicas(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) replicas[rank] = static_cast<int>(coupled.find_set(rank));
  return replicas;
}

// Where paces are all different, as under ECMP, wider bands keep the classes few. A merged transfer moves at the pace
// of its slowest group.
Folding fold_by_pace(const Colours& first, std::vector<int> replicas, std::span<const GroupFamily> families,
                     const Leads& lead, std::size_t most_classes) {
  std::vector<Colours> paces;
  Colours ranks;
  for (const double band : {same_pace, 0.25, 1e9}) {
    paces.clear();
    for (const std::vector<double>& groups : lead) {
      Colours& pace = paces.emplace_back();
      for (const double ahead : groups) pace.push_back(static_cast<std::uint64_t>(ahead / band));
    }
    ranks = refined(first, families, paces);
    if (count_colours(ranks) <= most_classes) break;
  }
  return folding_of(ranks, std::move(replicas), families, paces);
}

Folding unfolded(std::vector<int> replicas, std::span<const GroupFamily> families) {
  std::vector<Colours> paces;
  paces.reserve(families.size());
  for (const GroupFamily& family : families) paces.push_back(all_different(family.groups.count()));
  const Colours ranks = all_different(replicas.size());
  return folding_of(ranks, std::move(replicas), families, paces);
}

// Whether one replica cannot stand for the others that are like it.
bool sets_replicas_apart(const GroupFamily& family, const std::vector<double>& lead) {
  if (family.coupling == Coupling::partial) return family.groups.count() > 0;
  return family.coupling == Coupling::tight &&
         std::ranges::any_of(lead, [](double ahead) { return ahead > same_pace; });
}

}  // namespace

Folding fold_ranks(std::span<const std::uint64_t> colours, std::span<const GroupFamily> families, bool enabled,
                   std::size_t most_classes_apart) {
  const auto replicas = [&](Coupling least) { return replicas_of(colours.size(), families, least); };
  if (!enabled) return unfolded(replicas(Coupling::tight), families);
  Leads lead;
  bool uneven = false;
  for (const GroupFamily& family : families) {
    lead.push_back(leads(family, colours));
    uneven = uneven || sets_replicas_apart(family, lead.back());
  }
  const Colours first(colours.begin(), colours.end());
  // Folded together, replicas would have the slowest group of any of them in every stage.
  if (uneven && most_classes_apart > 0) {
    std::vector<int> replica_of = replicas(Coupling::tight);
    if (colours.size() <= most_classes_apart) return unfolded(std::move(replica_of), families);
    Colours apart = first;
    for (std::size_t rank = 0; rank < apart.size(); ++rank) apart[rank] = mix(apart[rank], replica_of[rank]);
    if (count_colours(apart) <= most_classes_apart) {
      return fold_by_pace(apart, std::move(replica_of), families, lead, few_classes);
    }
  }
  return fold_by_pace(first, replicas(Coupling::partial), families, lead,
                      std::max(few_classes, 4 * count_colours(first)));
}

Folding fold_at_one_pace(std::span<const std::uint64_t> colours, std::span<const GroupFamily> families) {
  std::vector<Colours> paces;
  paces.reserve(families.size());
  for (const GroupFamily& family : families) paces.emplace_back(family.groups.count());
  return folding_of(refined({colours.begin(), colours.end()}, families, paces),
                    replicas_of(colours.size(), families, Coupling::partial), families, paces);
}

Transfer TransferMerger::merge(std::span<const Transfer> parts) {
  if (parts.size() == 1) return parts.front();
  Transfer whole;
  for (const Transfer& part : parts) {
    whole.bytes = std::max(whole.bytes, part.bytes);
    whole.latency = std::max(whole.latency, part.latency);
  }
  // A part of fewer bytes counts as fewer connections of the common size.
  std::vector<Transfer> shares(parts.begin(), parts.end());
  for (Transfer& share : shares) {
    share.bytes = Bytes{share.bytes == whole.bytes ? 1 : share.bytes / whole.bytes};
    whole.limit = std::min(whole.limit, share.limit / share.bytes.value);
  }
  const auto same = [](const Transfer& a, const Transfer& b) { return a.demand == b.demand && a.bytes == b.bytes; };
  for (auto [sum, end] = sums_.equal_range(parts.front().demand.get()); sum != end; ++sum) {
    if (std::ranges::equal(sum->second.parts, shares, same)) whole.demand = sum->second.demand;
  }
  if (whole.demand) return whole;
  std::vector<LinkWeight> weights;
  for (const Transfer& share : shares) {
    for (const auto& [link, weight] : *share.demand) weights.push_back({link, weight * share.bytes.value});
  }
  whole.demand = shared_demand(std::move(weights));
  sums_.emplace(parts.front().demand.get(), Sum{std::move(shares), whole.demand});
  return whole;
}

}  // namespace clustersim
