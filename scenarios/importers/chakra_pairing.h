#pragma once

#include "scenarios/importers/chakra_file.h"
#include "workloads/kinds/execution_trace/graph.h"

namespace clustersim {

struct ChakraCollective {
  std::string_view name;
  CollectiveOp timed_as;
};

// One rank's side of a collective or a message.
struct IssuedCall {
  int node;
  const ChakraCollective* collective;  // null for a message
  std::optional<double> size;          // of this rank's input

  std::string words() const;  // of a collective
};
using IssuedCalls = std::vector<IssuedCall>;  // in the order of issue

struct IssuedCollectives {
  std::string name;
  std::map<int, IssuedCalls> by_rank;
};
struct IssuedMessages {
  IssuedCalls sends, receives;
};

// All three throw InputError, which names the file and the node.
TracedGroup pair_collectives(const ChakraFiles& files, const std::vector<int>& members,
                             const IssuedCollectives& issued);
TracedGroup pair_messages(const ChakraFiles& files, int from, int to, const std::map<double, IssuedMessages>& by_tag);
void refuse_deadlock(const ChakraFiles& files, const ExecutionTrace& trace);

}  // namespace clustersim
