#include "scenarios/importers/chakra_pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "scenarios/importers/chakra_graph.h"
#include "workloads/kinds/execution_trace/step_graph.h"

namespace clustersim {

std::string IssuedCall::words() const { return fmt::format("{} of {:.0f} B", collective->name, size.value_or(0)); }

TracedGroup pair_collectives(const ChakraFiles& files, const std::vector<int>& members,
                             const IssuedCollectives& issued) {
  const auto& [first, theirs] =
      *std::ranges::max_element(issued.by_rank, {}, [](const auto& one) { return one.second.size(); });
  TracedGroup group;
  for (const IssuedCall& call : theirs) group.calls.push_back({{GroupOp::Kind::collective, call.collective->timed_as}});
  for (const int rank : members) {
    const auto entry = issued.by_rank.find(rank);
    const std::span<const IssuedCall> own =
        entry == issued.by_rank.end() ? std::span<const IssuedCall>() : entry->second;
    std::vector<int>& nodes = group.members.emplace_back(TracedGroup::Member{rank}).nodes;
    for (std::size_t i = 0; i < own.size(); ++i) {
      // The ranks of an all-to-all may send different amounts, and it lasts as long as the largest takes.
      const CollectiveOp op = own[i].collective->timed_as;
      if (own[i].collective != theirs[i].collective ||
          (own[i].size != theirs[i].size && op != CollectiveOp::all_to_all)) {
        files.fail(rank, own[i].node,
                   fmt::format("mismatched collectives: number {} among {} is here {}, but {} at {}", i + 1,
                               issued.name, own[i].words(), theirs[i].words(), files.place(first, theirs[i].node)));
      }
      const double shards = op == CollectiveOp::all_gather ? static_cast<double>(members.size()) : 1;
      group.calls[i].size = std::max({group.calls[i].size, Bytes{own[i].size.value_or(0) * shards}, Bytes{1}});
      nodes.push_back(own[i].node);
    }
    if (own.size() == theirs.size()) continue;
    files.fail(first, theirs[own.size()].node,
               fmt::format("mismatched collectives: this is number {} among {}, but '{}' has only {}", own.size() + 1,
                           issued.name, files.name(rank), own.size()));
  }
  return group;
}

TracedGroup pair_messages(const ChakraFiles& files, int from, int to, const std::map<double, IssuedMessages>& by_tag) {
  std::map<int, std::pair<int, Bytes>> by_send;  // so that like pairs list their calls alike, whatever their tags
  for (const auto& [tag, issued] : by_tag) {
    const auto& [sends, receives] = issued;
    if (sends.size() > receives.size()) {
      files.fail(from, sends[receives.size()].node,
                 fmt::format("unmatched send: '{}' has no receive for it from rank {} with tag {}", files.name(to),
                             from, tag));
    }
    if (receives.size() > sends.size()) {
      files.fail(
          to, receives[sends.size()].node,
          fmt::format("unmatched receive: '{}' has no send for it to rank {} with tag {}", files.name(from), to, tag));
    }
    for (std::size_t i = 0; i < sends.size(); ++i) {
      if (receives[i].size && receives[i].size != sends[i].size) {
        files.fail(to, receives[i].node,
                   fmt::format("it receives {:.0f} B, but {:.0f} B are sent by {}", *receives[i].size, *sends[i].size,
                               files.place(from, sends[i].node)));
      }
      by_send[sends[i].node] = {receives[i].node, Bytes{*sends[i].size}};
    }
  }
  TracedGroup pair{.members = {{from}, {to}}};
  for (const auto& [send, received] : by_send) {
    pair.calls.push_back({{GroupOp::Kind::send}, received.second});
    pair.members[0].nodes.push_back(send);
    pair.members[1].nodes.push_back(received.first);
  }
  return pair;
}

void refuse_deadlock(const ChakraFiles& files, const ExecutionTrace& trace) {
  StepGraph step;
  std::vector<int> ranks(files.ranks);
  std::iota(ranks.begin(), ranks.end(), 0);
  for (const int graph : trace.graph_of) step.add_timeline(trace.graphs[graph]);
  for (const TracedGroup& group : trace.groups) step.connect(group, ranks);
  std::vector<int> cycle = step.cycle_outside(step.start_order());
  if (cycle.empty()) return;
  // Where it passes between ranks says more than the computing in between.
  std::erase_if(cycle, [&](int v) {
    return trace.graphs[trace.graph_of[step.vertices[v].timeline]][step.vertices[v].node].stream <= TracedStream::host;
  });
  throw InputError("the ranks would deadlock in a cycle: " + cycle_in_words(cycle, [&](int v) {
                     return files.place(step.vertices[v].timeline, step.vertices[v].node);
                   }));
}

}  // namespace clustersim
