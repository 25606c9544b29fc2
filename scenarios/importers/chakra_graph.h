#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scenarios/importers/chakra_file.h"
#include "workloads/kinds/execution_trace/graph.h"

namespace clustersim {

struct ChakraGraph {
  TracedGraph nodes;             // in the file's order
  std::vector<int> issue_order;  // as one thread would run them
  bool hides_traffic = false;    // its recording lost what waits for collectives and messages
};

// What one rank does, and what waits for what. Throws InputError.
ChakraGraph graph_of(const ChakraFile& file);

// "A waits for B, which waits for C, which waits for A", cut short if it is long.
std::string cycle_in_words(const std::vector<int>& cycle, const std::function<std::string(int)>& label);

}  // namespace clustersim
