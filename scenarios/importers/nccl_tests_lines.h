#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/importers/nccl_tests.h"

namespace clustersim {

// A table as it was printed, with the clues from which its operation and ranks are inferred.
struct PrintedNcclTable : NcclTable {
  // From the lines above it.
  std::string program;                   // "all_reduce" for all_reduce_perf
  std::map<int, std::string> hosts;      // by rank
  bool split = false;                    // into several communicators
  std::optional<bool> has_redop_column;  // nothing without a header

  // From its rows.
  std::string reduction;  // the redop column, or empty
  bool has_root_column = false;
  bool rooted = false;
  std::optional<bool> checked_in_place;  // nothing when no values were checked
  int parts = 0;                         // size / (count * element size): the ranks, for operations such as all-gather
  bool wrong_values = false;
};

struct PrintedNcclLog {
  std::vector<PrintedNcclTable> tables;
  std::vector<std::size_t> damaged_rows;  // their offsets
};

PrintedNcclLog scan_nccl_tests(const InputFile& file);

}  // namespace clustersim
