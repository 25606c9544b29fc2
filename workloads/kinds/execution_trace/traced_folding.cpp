#include "workloads/kinds/execution_trace/traced_folding.h"

#include <algorithm>
#include <bit>
#include <map>

#include "sim/random.h"
#include "workloads/steps/folding.h"

namespace clustersim {
namespace {

// Ranks start out alike when they run the same graph on the same type of GPU.
std::vector<std::uint64_t> traced_colours(const ExecutionTrace& trace, const Cluster& cluster,
                                          std::span<const GpuId> gpus) {
  std::vector<std::uint64_t> colours;
  std::map<const Gpu*, std::size_t> types;  // only looked up
  for (int rank = 0; rank < trace.ranks(); ++rank) {
    const std::size_t type = types.try_emplace(&cluster.gpu(gpus[rank]), types.size()).first->second;
    colours.push_back(mix(mix(0, trace.graph_of[rank]), type));
  }
  // Ranks that meet in a collective from different nodes of one graph cannot share a timeline.
  for (const TracedGroup& group : trace.groups) {
    std::map<int, const TracedGroup::Member*> firsts;  // by graph
    const auto differs = [&](const TracedGroup::Member& member) {
      return firsts.try_emplace(trace.graph_of[member.rank], &member).first->second->nodes != member.nodes;
    };
    if (group.is_message() || std::ranges::none_of(group.members, differs)) continue;
    for (const TracedGroup::Member& member : group.members)
      colours[member.rank] = mix(colours[member.rank], member.rank);
  }
  return colours;
}

// The same for groups that make the same calls, from the same nodes of like ranks.
std::uint64_t role_of_group(const TracedGroup& group, std::span<const std::uint64_t> colours) {
  std::uint64_t role = 0;
  for (const TracedGroup::Member& member : group.members) {
    std::uint64_t own = colours[member.rank];
    for (const int node : member.nodes) own = mix(own, node);
    role = group.is_message() ? mix(role, own) : role + own;
  }
  for (const auto& [operation, size] : group.calls) {
    role = mix(mix(role, static_cast<int>(operation.kind)), static_cast<int>(operation.op));
    role = mix(role, std::bit_cast<std::uint64_t>(size.value));
  }
  return role;
}

}  // namespace

TracedFolding fold_trace(const ExecutionTrace& trace, const Cluster& cluster, std::span<const GpuId> gpus,
                         GroupPlanner& planner, bool enabled) {
  const std::vector<std::uint64_t> colours = traced_colours(trace, cluster, gpus);
  std::map<std::uint64_t, std::vector<const TracedGroup*>> by_role;
  for (const TracedGroup& group : trace.groups) by_role[role_of_group(group, colours)].push_back(&group);

  const auto plans_of_groups = [&](const std::vector<const TracedGroup*>& alike,
                                   std::span<const int> some) -> ConcurrentGroups& {
    EqualGroups members{static_cast<int>(alike.front()->members.size())};
    for (const int group : some) {
      for (const TracedGroup::Member& member : alike[group]->members) members.members.push_back(gpus[member.rank]);
    }
    return planner.of(std::move(members));
  };
  std::vector<GroupFamily> families;
  for (const auto& entry : by_role) {
    const std::vector<const TracedGroup*>& alike = entry.second;
    GroupFamily& family = families.emplace_back();
    family.groups.size = static_cast<int>(alike.front()->members.size());
    family.directed = alike.front()->is_message();
    for (const TracedGroup* group : alike) {
      for (const TracedGroup::Member& member : group->members) family.groups.members.push_back(member.rank);
    }
    family.times = [&](std::span<const int> some) {
      const TracedGroup::Call largest = std::ranges::max(alike.front()->calls, {}, &TracedGroup::Call::size);
      return plans_of_groups(alike, some).times(largest.operation, largest.size);
    };
  }

  // Where groups differ in pace, ranks are simulated apart while a step then takes about a second.
  constexpr std::size_t most_nodes_apart = 200'000;
  const std::size_t nodes = std::ranges::max_element(trace.graphs, {}, &TracedGraph::size)->size();
  Folding folding = fold_ranks(colours, families, enabled, most_nodes_apart / nodes);

  TracedFolding folded{std::move(folding.classes), std::move(folding.class_of)};
  auto family = folding.families.begin();
  for (const auto& [role, alike] : by_role) {
    for (const FoldedGroup& merged : *family++) {
      folded.groups.push_back({alike[merged.groups.front()], &plans_of_groups(alike, merged.groups)});
    }
  }
  return folded;
}

}  // namespace clustersim
