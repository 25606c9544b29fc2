#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/text/tree.h"
#include "sim/units.h"
#include "workloads/performance/collectives/operation.h"

namespace clustersim {

// One run of an nccl-tests or rccl-tests program.
struct NcclTable {
  // In GB/s, as printed.
  struct Rate {
    double value = 0;
    double rounding = 0;  // half of its last digit
  };
  struct Row {
    Bytes size;
    Seconds time;  // out of place
    Rate algbw, busbw;
  };

  std::size_t offset = 0;  // of its first row in the text
  CollectiveOp op = CollectiveOp::all_reduce;
  int ranks = 0;
  std::optional<int> ranks_per_node;
  int gpus_per_thread = 1;
  std::string gpu;        // as the driver names it; empty when the log does not say
  std::string algorithm;  // as NCCL_ALGO forced it, in lower case; empty when the log does not say
  std::vector<Row> rows;  // without those of size 0
};

struct NcclLog {
  std::vector<NcclTable> tables;
  std::vector<std::string> warnings;
};

// For tables that do not tell these themselves.
struct NcclHints {
  std::optional<CollectiveOp> op;
  std::optional<int> ranks;
};

// Reads the old and the new columns, through launchers' prefixes and NCCL's own messages, or the JSON of -J. Nothing
// when the text is no such log, and no tables when its runs failed. Throws InputError.
std::optional<NcclLog> read_nccl_tests(const InputFile& file, const NcclHints& hints = {});

}  // namespace clustersim
