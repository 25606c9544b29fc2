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

// The indices that have each colour, with the colours in order of first appearance.
std::vector<std::vector<int>> by_colour(const Colours& colours) {
  std::vector<std::vector<int>> members;
  std::unordered_map<std::uint64_t, std::size_t> index;
  for (int i = 0; i < std::ssize(colours); ++i) {
    const auto [entry, added] = index.try_emplace(colours[i], members.size());
    if (added) members.emplace_back();
    members[entry->second].push_back(i);
  }
  return members;
}

Colours group_colours(const GroupFamily& family, std::span<const std::uint64_t> ranks, Colours own) {
  for (std::size_t g = 0; g < own.size(); ++g) {
    std::uint64_t members = 0;
    for (const int rank : family.groups[g].ranks) members = mix(0, ranks[rank]) + (family.directed ? 3 : 1) * members;
    own[g] = mix(own[g], members);
  }
  return own;
}

// The log of how much faster each group is than the slowest of its colour, when they all run at once.
std::vector<double> leads(const GroupFamily& family, std::span<const std::uint64_t> ranks,
                          std::span<const Bandwidth> capacities, std::vector<Bytes>& load) {
  std::vector<double> lead(family.groups.size());
  for (const std::vector<int>& alike : by_colour(group_colours(family, ranks, Colours(lead.size())))) {
    const auto each_link = [&](auto visit) {
      for (const int g : alike) {
        const Transfer& probe = family.groups[g].probe;
        if (!probe.demand) continue;
        for (const auto& [link, weight] : *probe.demand) visit(g, link, probe.bytes * weight);
      }
    };
    each_link([&](int, LinkId link, Bytes bytes) { load[link] += bytes; });
    each_link([&](int g, LinkId link, Bytes) { lead[g] = std::max(lead[g], (load[link] / capacities[link]).value); });
    each_link([&](int, LinkId link, Bytes) { load[link] = {}; });
    double slowest = 0;
    for (const int g : alike) {
      const Transfer& probe = family.groups[g].probe;
      lead[g] = std::max(lead[g], (probe.bytes / probe.limit).value) + probe.latency.value + 1e-9;
      slowest = std::max(slowest, lead[g]);
    }
    for (const int g : alike) lead[g] = std::log(slowest / lead[g]);
  }
  return lead;
}

// Colour refinement: splits until the ranks of a class cannot be told apart by their groups.
Colours refined(Colours ranks, std::span<const GroupFamily> families, const std::vector<Colours>& paces) {
  for (std::size_t classes = by_colour(ranks).size();;) {
    Colours next = ranks;
    for (std::size_t f = 0; f < families.size(); ++f) {
      const Colours groups = group_colours(families[f], ranks, paces[f]);
      for (std::size_t g = 0; g < groups.size(); ++g) {
        std::uint64_t position = 0;
        for (const int rank : families[f].groups[g].ranks) {
          next[rank] += mix(mix(groups[g], f), families[f].directed ? position++ : 0);
        }
      }
    }
    const std::size_t now = by_colour(next).size();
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
      for (const int rank : families[f].groups[groups.front()].ranks) {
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
    for (const RankGroup& group : family.groups) {
      for (const int rank : group.ranks) coupled.union_set(group.ranks.front(), rank);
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
    if (by_colour(ranks).size() <= most_classes) break;
  }
  return folding_of(ranks, std::move(replicas), families, paces);
}

Folding unfolded(std::vector<int> replicas, std::span<const GroupFamily> families) {
  std::vector<Colours> paces;
  paces.reserve(families.size());
  for (const GroupFamily& family : families) paces.push_back(all_different(family.groups.size()));
  const Colours ranks = all_different(replicas.size());
  return folding_of(ranks, std::move(replicas), families, paces);
}

// Whether one replica cannot stand for the others that are like it.
bool sets_replicas_apart(const GroupFamily& family, const std::vector<double>& lead) {
  if (family.coupling == Coupling::partial) return !family.groups.empty();
  return family.coupling == Coupling::tight &&
         std::ranges::any_of(lead, [](double ahead) { return ahead > same_pace; });
}

}  // namespace

Folding fold_ranks(std::span<const std::uint64_t> colours, std::span<const GroupFamily> families,
                   std::span<const Bandwidth> capacities, bool enabled, std::size_t most_classes_apart) {
  const auto replicas = [&](Coupling least) { return replicas_of(colours.size(), families, least); };
  if (!enabled) return unfolded(replicas(Coupling::tight), families);
  std::vector<Bytes> load(capacities.size());
  Leads lead;
  bool uneven = false;
  for (const GroupFamily& family : families) {
    lead.push_back(leads(family, colours, capacities, load));
    uneven = uneven || sets_replicas_apart(family, lead.back());
  }
  const Colours first(colours.begin(), colours.end());
  // Folded together, replicas would have the slowest group of any of them in every stage.
  if (uneven && most_classes_apart > 0) {
    std::vector<int> replica_of = replicas(Coupling::tight);
    if (colours.size() <= most_classes_apart) return unfolded(std::move(replica_of), families);
    Colours apart = first;
    for (std::size_t rank = 0; rank < apart.size(); ++rank) apart[rank] = mix(apart[rank], replica_of[rank]);
    if (by_colour(apart).size() <= most_classes_apart) {
      return fold_by_pace(apart, std::move(replica_of), families, lead, few_classes);
    }
  }
  return fold_by_pace(first, replicas(Coupling::partial), families, lead,
                      std::max(few_classes, 4 * by_colour(first).size()));
}

Folding fold_at_one_pace(std::span<const std::uint64_t> colours, std::span<const GroupFamily> families) {
  std::vector<Colours> paces;
  paces.reserve(families.size());
  for (const GroupFamily& family : families) paces.emplace_back(family.groups.size());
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
