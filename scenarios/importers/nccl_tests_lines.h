#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/importers/nccl_tests.h"

namespace clustersim {

// A table as it was printed, before anything is inferred.
struct PrintedNcclTable {
  struct Row {
    NcclTable::Row timed;
    double algbw = 0, busbw = 0;  // in GB/s, with two decimals
  };

  // From the lines above it.
  std::string program;  // "all_reduce" for all_reduce_perf
  std::string algorithm;
  std::string gpu;
  std::map<int, std::string> hosts;  // by rank
  int gpus_per_thread = 1;
  bool split = false;                    // into several communicators
  std::optional<bool> has_redop_column;  // nothing without a header

  // From its rows.
  std::size_t offset = 0;
  std::string reduction;  // the redop column, or empty
  bool has_root_column = false;
  bool rooted = false;
  std::optional<bool> checked_in_place;  // nothing when no values were checked
  int parts = 0;                         // size / (count * element size): the ranks, for operations such as all-gather
  bool wrong_values = false;
  std::vector<Row> rows;
};

struct PrintedNcclLog {
  std::vector<PrintedNcclTable> tables;
  std::vector<std::size_t> damaged_rows;  // their offsets
};

PrintedNcclLog scan_nccl_tests(const InputFile& file);

}  // namespace clustersim
