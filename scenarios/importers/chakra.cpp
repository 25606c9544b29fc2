#include "scenarios/importers/chakra.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "scenarios/importers/chakra_graph.h"
#include "scenarios/importers/chakra_pairing.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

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
    for (const auto& [key, issued] : collectives_) {
      // A group of one rank has nothing to move.
      if (key.second.size() > 1) trace_.groups.push_back(pair_collectives(files_, key.second, issued));
    }
    for (const auto& [ends, by_tag] : messages_) {
      trace_.groups.push_back(pair_messages(files_, ends.first, ends.second, by_tag));
    }
    refuse_deadlock(files_, trace_);
    return std::move(trace_);
  }

 private:
  std::string missing(int rank) const {
    return fmt::format("rank {}, whose file '{}' is missing", rank, files_.name(rank));
  }

  void add_rank(int rank) {
    const ChakraFile file = files_.read(rank);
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
        offloads.calls.push_back(offload_of(file, node, size));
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

  static TracedGroup::Call offload_of(const ChakraFile& file, const ChakraNode& node, std::optional<double> size) {
    if (!size) file.fail(node, "it has no 'tensor_size'");
    return {{node.type == ChakraNode::Type::store ? GroupOp::Kind::to_host : GroupOp::Kind::from_host}, Bytes{*size}};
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
    const std::string& name = node.pg_name;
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
    const std::string& name = node.pg_name;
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
