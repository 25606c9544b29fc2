#pragma once

#include "scenarios/importers/chakra_file.h"
#include "scenarios/text/tree.h"
#include "workloads/kinds/execution_trace/graph.h"

namespace clustersim {

// ASTRA-sim's file of communicators: {"1": [0, 1, 2, 3]}. Throws InputError.
ChakraGroups read_chakra_groups(const InputFile& file);

// Pairs the ranks' collectives and messages. Throws InputError, which names the file and the node, unless the step can
// run to its end.
ExecutionTrace read_chakra(const ChakraFiles& files, const ChakraGroups& groups);

}  // namespace clustersim
