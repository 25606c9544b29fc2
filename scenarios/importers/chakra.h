#pragma once

#include <functional>

#include "scenarios/importers/chakra_file.h"
#include "scenarios/text/tree.h"
#include "workloads/kinds/execution_trace/graph.h"

namespace clustersim {

// ASTRA-sim's file of communicators: {"1": [0, 1, 2, 3]}. Throws InputError.
ChakraGroups read_chakra_groups(const InputFile& file);

// The files of one trace. Only one is held at a time, so each may be read more than once.
struct ChakraFiles {
  int ranks = 0;
  std::function<std::string(int rank)> name;  // also of a rank that has no file
  std::function<std::string(int rank)> bytes;
};

// Pairs the ranks' collectives and messages. Throws InputError, which names the file and the node, unless the step can
// run to its end.
ExecutionTrace read_chakra(const ChakraFiles& files, const ChakraGroups& groups);

}  // namespace clustersim
