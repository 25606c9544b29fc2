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
  bool has_cpu_times = false;            // -C 1: the time that the host took to launch, in place of the operation's
  bool has_iteration_columns = false;    // -I 1: four more after each #wrong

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
  // These are offsets.
  std::vector<std::size_t> damaged_rows;
  std::vector<std::size_t> untimed_rows;  // whose algbw is too coarse to give the time that is not printed
  std::vector<std::size_t> failures;      // of runs
};

PrintedNcclLog scan_nccl_lines(const InputFile& file);
PrintedNcclLog scan_nccl_json(const InputFile& file);

// What the two share.
std::string nccl_program_in(std::string_view word);            // "all_reduce" for ./all_reduce_perf; else empty
std::optional<int> bytes_of_nccl_type(std::string_view word);  // nothing for a word that is no data type
bool time_fits_algbw(double bytes, double microseconds, double algbw);

}  // namespace clustersim
