#include "scenarios/importers/chakra.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "scenarios/importers/chakra_graph.h"
#include "scenarios/text/input_file.h"
#include "workloads/kinds/execution_trace/step_graph.h"

namespace clustersim {
namespace {

struct ChakraCollective {
  std::string_view name;
  CollectiveOp timed_as;
};

// By `comm_type`. One that has a root is timed as the operation whose busiest rank moves as many bytes.
constexpr std::array<ChakraCollective, 10> chakra_collectives{{{"all-reduce", CollectiveOp::all_reduce},
                                                               {"reduce", CollectiveOp::broadcast},
                                                               {"all-gather", CollectiveOp::all_gather},
                                                               {"gather", CollectiveOp::all_gather},
                                                               {"scatter", CollectiveOp::reduce_scatter},
                                                               {"broadcast", CollectiveOp::broadcast},
                                                               {"all-to-all", CollectiveOp::all_to_all},
                                                               {"reduce-scatter", CollectiveOp::reduce_scatter},
                                                               {"reduce-scatter-block", CollectiveOp::reduce_scatter},
                                                               {"barrier", CollectiveOp::all_reduce}}};

// One rank's side of a collective or a message.
struct IssuedCall {
  int node;
  const ChakraCollective* collective;  // null for a message
  std::optional<double> size;          // of this rank's input

  std::string words() const { return fmt::format("{} of {:.0f} B", collective->name, size.value_or(0)); }
};
using IssuedCalls = std::vector<IssuedCall>;  // in the order of issue

struct IssuedCollectives {
  std::string name;
  std::map<int, IssuedCalls> by_rank;
};
struct IssuedMessages {
  IssuedCalls sends, receives;
};

class ChakraReader {
 public:
  ChakraReader(const ChakraFiles& files, const ChakraGroups& groups) : files_(files), groups_(groups) {
    for (const auto& [name, ranks] : groups) {
      for (const int rank : ranks) {
        if (rank >= files.ranks) throw InputError(fmt::format("the group {} has {}", in_quotes(name), missing(rank)));
      }
    }
  }

  ExecutionTrace read() {
    for (int rank = 0; rank < files_.ranks; ++rank) add_rank(rank);
    trace_.graphs.resize(graphs_.size());
    while (!graphs_.empty()) {
      auto entry = graphs_.extract(graphs_.begin());
      trace_.graphs[entry.mapped()] = std::move(entry.key());
    }
    for (const auto& [key, issued] : collectives_) pair_collectives(key.second, issued);
    for (const auto& [ends, by_tag] : messages_) pair_messages(ends.first, ends.second, by_tag);
    refuse_deadlock();
    return std::move(trace_);
  }

 private:
  ChakraFile file_of(int rank) const { return read_chakra_file(files_.bytes(rank), files_.name(rank)); }
  // The names of nodes are not kept, so an error reads its files again.
  std::string place(int rank, int node) const {
    return fmt::format("'{}', {}", files_.name(rank), file_of(rank).nodes.at(node).label());
  }
  [[noreturn]] void fail(int rank, int node, const std::string& problem) const {
    throw InputError(place(rank, node) + ": " + problem);
  }
  std::string missing(int rank) const {
    return fmt::format("rank {}, whose file '{}' is missing", rank, files_.name(rank));
  }

  void add_rank(int rank) {
    const ChakraFile file = file_of(rank);
    ChakraGraph graph = graph_of(file);
    trace_.hides_traffic = trace_.hides_traffic || graph.hides_traffic;
    std::map<std::string, IssuedCalls*> communicators;
    TracedGroup offloads{.members = {{rank}}};
    for (const int place : graph.issue_order) {
      const ChakraNode& node = file.nodes[place];
      const TracedStream stream = graph.nodes[place].stream;
      if (stream == TracedStream::compute || stream == TracedStream::host) continue;
      const std::optional<double> size = node.comm_size ? node.comm_size : node.tensor_size;
      if (size && (*size < 0 || *size > 1e15)) file.fail(node, "its size must be from 0 to 1e15 bytes");
      if (stream == TracedStream::offload) {
        if (!size) file.fail(node, "it has no 'tensor_size'");
        const bool stores = node.type == ChakraNode::Type::store;
        offloads.calls.push_back({{stores ? GroupOp::Kind::to_host : GroupOp::Kind::from_host}, Bytes{*size}});
        offloads.members.front().nodes.push_back(place);
      } else if (node.type == ChakraNode::Type::collective) {
        IssuedCalls*& calls = communicators[node.pg_name];
        if (calls == nullptr) calls = &calls_in_group(file, node, rank);
        const ChakraCollective& collective = collective_of(file, node);
        calls->push_back({place, &collective, collective.name == "barrier" ? 0 : node.comm_size});
      } else {
        calls_with_peer(file, node, rank).push_back({place, nullptr, node.comm_size});
      }
    }
    if (!offloads.calls.empty()) trace_.groups.push_back(std::move(offloads));
    trace_.graph_of.push_back(graphs_.try_emplace(std::move(graph.nodes), graphs_.size()).first->second);
  }

  static const ChakraCollective& collective_of(const ChakraFile& file, const ChakraNode& node) {
    const double type = node.comm_type.value_or(-1);
    if (type < 0 || type >= chakra_collectives.size()) file.fail(node, "it needs a 'comm_type' from 0 to 9");
    const ChakraCollective& collective = chakra_collectives[static_cast<std::size_t>(type)];
    if (!node.comm_size && collective.name != "barrier") file.fail(node, "it has no 'comm_size'");
    return collective;
  }

  // In the group's own order.
  std::vector<int> members_of(const ChakraFile& file, const ChakraNode& node) const {
    const std::string name = node.pg_name.empty() ? "0" : node.pg_name;
    for (const ChakraGroups* groups : {&groups_, &file.groups}) {
      const auto group = groups->find(name);
      if (group == groups->end() || group->second.empty()) continue;
      const auto [least, most] = std::ranges::minmax(group->second);
      if (least < 0) file.fail(node, "its group has a negative rank");
      if (most >= files_.ranks) file.fail(node, "its group has " + missing(most));
      return group->second;
    }
    if (name != "0") {
      file.fail(node, fmt::format("its group {} is not known. List its ranks in the file that 'groups' names",
                                  in_quotes(name)));
    }
    std::vector<int> all(files_.ranks);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  IssuedCalls& calls_in_group(const ChakraFile& file, const ChakraNode& node, int rank) {
    const std::string name = node.pg_name.empty() ? "0" : node.pg_name;
    std::vector<int> members = members_of(file, node);
    if (std::ranges::count(members, rank) != 1) {
      file.fail(node, fmt::format("its group {} must list rank {} once", in_quotes(name), rank));
    }
    IssuedCollectives& issued = collectives_[{name, std::move(members)}];
    issued.name = name == "0" ? "all ranks" : "the group " + in_quotes(name);
    return issued.by_rank[rank];
  }

  // PyTorch's converter does not write the peer, which is plain only in a group of two.
  int peer_of(const ChakraFile& file, const ChakraNode& node, int rank) const {
    const bool sends = node.type == ChakraNode::Type::send;
    const auto& [own, peer] = sends ? std::tie(node.comm_src, node.comm_dst) : std::tie(node.comm_dst, node.comm_src);
    if (own && *own != rank) {
      file.fail(node, fmt::format("its '{}' is {}, but this is rank {}", sends ? "comm_src" : "comm_dst", *own, rank));
    }
    if (!peer) {
      const std::vector<int> members = members_of(file, node);
      if (members.size() == 2 && std::ranges::count(members, rank) == 1) return members[0] + members[1] - rank;
      file.fail(node,
                fmt::format("it has no '{}', and its group is not a pair of ranks", sends ? "comm_dst" : "comm_src"));
    }
    if (*peer < 0 || *peer > 1e9 || *peer == rank) file.fail(node, fmt::format("its peer cannot be rank {}", *peer));
    if (*peer >= files_.ranks) file.fail(node, "its peer is " + missing(static_cast<int>(*peer)));
    return static_cast<int>(*peer);
  }

  IssuedCalls& calls_with_peer(const ChakraFile& file, const ChakraNode& node, int rank) {
    const int peer = peer_of(file, node, rank);
    const double tag = node.comm_tag.value_or(0);
    if (node.type == ChakraNode::Type::receive) return messages_[{peer, rank}][tag].receives;
    if (!node.comm_size) file.fail(node, "it has no 'comm_size'");
    return messages_[{rank, peer}][tag].sends;
  }

  void pair_collectives(const std::vector<int>& members, const IssuedCollectives& issued) {
    const auto& [first, theirs] =
        *std::ranges::max_element(issued.by_rank, {}, [](const auto& one) { return one.second.size(); });
    TracedGroup group;
    for (const IssuedCall& call : theirs)
      group.calls.push_back({{GroupOp::Kind::collective, call.collective->timed_as}});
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
          fail(rank, own[i].node,
               fmt::format("mismatched collectives: number {} among {} is here {}, but {} at {}", i + 1, issued.name,
                           own[i].words(), theirs[i].words(), place(first, theirs[i].node)));
        }
        const double shards = op == CollectiveOp::all_gather ? static_cast<double>(members.size()) : 1;
        group.calls[i].size = std::max({group.calls[i].size, Bytes{own[i].size.value_or(0) * shards}, Bytes{1}});
        nodes.push_back(own[i].node);
      }
      if (own.size() == theirs.size()) continue;
      fail(first, theirs[own.size()].node,
           fmt::format("mismatched collectives: this is number {} among {}, but '{}' has only {}", own.size() + 1,
                       issued.name, files_.name(rank), own.size()));
    }
    if (members.size() > 1) trace_.groups.push_back(std::move(group));  // one rank has nothing to move
  }

  void pair_messages(int from, int to, const std::map<double, IssuedMessages>& by_tag) {
    std::map<int, std::pair<int, Bytes>> by_send;  // so that like pairs list their calls alike, whatever their tags
    for (const auto& [tag, issued] : by_tag) {
      const auto& [sends, receives] = issued;
      if (sends.size() > receives.size()) {
        fail(from, sends[receives.size()].node,
             fmt::format("unmatched send: '{}' has no receive for it from rank {} with tag {}", files_.name(to), from,
                         tag));
      }
      if (receives.size() > sends.size()) {
        fail(to, receives[sends.size()].node,
             fmt::format("unmatched receive: '{}' has no send for it to rank {} with tag {}", files_.name(from), to,
                         tag));
      }
      for (std::size_t i = 0; i < sends.size(); ++i) {
        if (receives[i].size && receives[i].size != sends[i].size) {
          fail(to, receives[i].node,
               fmt::format("it receives {:.0f} B, but {:.0f} B are sent by {}", *receives[i].size, *sends[i].size,
                           place(from, sends[i].node)));
        }
        by_send[sends[i].node] = {receives[i].node, Bytes{*sends[i].size}};
      }
    }
    TracedGroup& pair = trace_.groups.emplace_back(TracedGroup{.members = {{from}, {to}}});
    for (const auto& [send, received] : by_send) {
      pair.calls.push_back({{GroupOp::Kind::send}, received.second});
      pair.members[0].nodes.push_back(send);
      pair.members[1].nodes.push_back(received.first);
    }
  }

  void refuse_deadlock() const {
    StepGraph step;
    std::vector<int> ranks(files_.ranks);
    std::iota(ranks.begin(), ranks.end(), 0);
    for (const int graph : trace_.graph_of) step.add_timeline(trace_.graphs[graph]);
    for (const TracedGroup& group : trace_.groups) step.connect(group, ranks);
    std::vector<int> cycle = step.cycle_outside(step.start_order());
    if (cycle.empty()) return;
    // Where it passes between ranks says more than the computing in between.
    std::erase_if(cycle, [&](int v) {
      return trace_.graphs[trace_.graph_of[step.vertices[v].timeline]][step.vertices[v].node].stream <=
             TracedStream::host;
    });
    throw InputError("the ranks would deadlock in a cycle: " + cycle_in_words(cycle, [&](int v) {
                       return place(step.vertices[v].timeline, step.vertices[v].node);
                     }));
  }

  const ChakraFiles& files_;
  const ChakraGroups& groups_;
  ExecutionTrace trace_;
  std::map<TracedGraph, int> graphs_;  // with their numbers
  std::map<std::pair<std::string, std::vector<int>>, IssuedCollectives> collectives_;
  std::map<std::pair<int, int>, std::map<double, IssuedMessages>> messages_;  // by sender and receiver, and tag
};

}  // namespace

ChakraGroups read_chakra_groups(const InputFile& file) {
  const TreePtr tree = parse_yaml(file);
  const char* const layout = R"(expected the ranks of each group, as in {"1": [0, 1], "2": [2, 3]})";
  if (!tree->is_map()) throw LocatedError(tree->place, layout);
  ChakraGroups groups;
  for (const Tree::Entry& group : tree->entries) {
    if (!group.value->is_list() || group.value->entries.empty()) throw LocatedError(group.value->place, layout);
    for (const Tree::Entry& member : group.value->entries) {
      const double rank = to_number(*member.value);
      if (rank < 0 || rank > 1e9 || rank != std::floor(rank)) {
        throw LocatedError(member.value->place, "a rank is a whole number from 0");
      }
      groups[group.key].push_back(static_cast<int>(rank));
    }
  }
  return groups;
}

ExecutionTrace read_chakra(const ChakraFiles& files, const ChakraGroups& groups) {
  return ChakraReader(files, groups).read();
}

}  // namespace clustersim
