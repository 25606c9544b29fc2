// Launchers put anything before a line, and versions add columns, so lines are known by their words, not by position.

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "scenarios/importers/nccl_tests_printed.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"
#include "sim/registry.h"

namespace clustersim {
namespace {

using LogWords = std::span<const std::string_view>;

LogWords words_after(LogWords words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? LogWords{} : LogWords{found + 1, words.end()};
}

std::optional<double> parse_whole(std::string_view word) {
  return !word.empty() && word.size() < 16 && std::ranges::all_of(word, is_digit) ? parse_number(word) : std::nullopt;
}

std::optional<int> count_after(LogWords words, std::string_view word) {
  const LogWords rest = words_after(words, word);
  return rest.empty() || rest[0].size() > 8 ? std::nullopt : std::optional<int>(parse_whole(rest[0]));
}

// NCCL's own messages can be glued to any word.
std::string_view reduction_in(std::string_view word) {
  for (const std::string_view reduction : {"sum", "prod", "max", "min", "avg", "mulsum", "none"}) {
    if (word.starts_with(reduction)) return reduction;
  }
  return "";
}

// "Test NCCL failure", or CUDA's or HIP's.
bool reports_failure(LogWords words) {
  const LogWords rest = words_after(words, "test");
  return rest.size() > 1 && rest[1].starts_with("failure");
}

// A number has as many decimals as fit its column, which for a rate of 1,000 GB/s is one.
std::optional<NcclTable::Rate> printed_rate(std::string_view word) {
  const std::optional<double> value = parse_number(word);
  if (!value || *value < 0) return std::nullopt;
  const std::size_t decimals = word.size() - std::min(word.find('.'), word.size() - 1) - 1;
  return NcclTable::Rate{*value, 0.5 / std::pow(10, std::min<std::size_t>(decimals, 2))};
}

class NcclScanner {
 public:
  void read(std::string_view line, std::size_t offset) {
    std::string lower = lower_case(line);
    replace_all(lower, "\u00a0", " ");
    const std::vector<std::string_view> words = split(lower, " \t");
    if (read_row(words, offset) || (pending_row_ && finish_row(words))) return;
    read_rank(words, line);
    read_program(words);
    if (reports_failure(words)) log_.failures.push_back(offset);
    if (const auto gpus = count_after(words, "ngpus"); gpus && count_after(words, "nthread")) {
      end_table();
      next_.hosts.clear();
      next_.split = false;
      next_.gpus_per_thread = *gpus;
    }
    if (!words_after(words, "algbw").empty()) {
      end_table();
      next_.has_redop_column = !words_after(words, "redop").empty();
      next_.has_cpu_times = !words_after(words, "cputime").empty();
      next_.has_iteration_columns = !words_after(words, "i_min").empty();
    }
    if (!words_after(words_after(words, "avg"), "bus").empty()) {
      end_table();
      next_.program.clear();
      next_.algorithm.clear();
    }
    if (const LogWords set = words_after(words_after(words, "nccl_algo"), "to"); !set.empty()) next_.algorithm = set[0];
  }

  PrintedNcclLog finish() {
    end_table();
    return std::move(log_);
  }

 private:
  struct RowStart {
    std::size_t offset;
    double bytes;
    double parts;
    std::string reduction;
    std::optional<bool> rooted;  // nothing without a root column
  };

  void drop_pending_row() {
    if (pending_row_) log_.damaged_rows.push_back(pending_row_->offset);
    pending_row_.reset();
  }

  void end_table() {
    drop_pending_row();
    in_table_ = false;
  }

  // "# Rank 3 Group 0 Pid 77 on node1 device 3 [0x1b] NVIDIA H100"
  void read_rank(LogWords words, std::string_view line) {
    const LogWords host = words_after(words_after(words, "pid"), "on");
    const std::optional<int> rank = count_after(words, "rank");
    if (!rank || host.empty()) return;
    end_table();
    next_.hosts[*rank] = host[0];
    next_.split = next_.split || count_after(words, "group").value_or(0) > 0;
    if (const std::size_t bus = line.rfind(']'); *rank == 0 && bus != std::string_view::npos) {
      next_.gpu = trimmed(line.substr(bus + 1));
    }
  }

  // "# Collective test starting: all_reduce_perf", or the command as a shell echoed it.
  void read_program(LogWords words) {
    if (!words_after(words, "concluded:").empty()) return;
    std::set<std::string> programs;
    for (const std::string_view word : words) {
      if (std::string program = nccl_program_in(word); !program.empty()) programs.insert(std::move(program));
    }
    if (programs.size() == 1) next_.program = *programs.begin();
  }

  // Size, count and type, then perhaps the reduction and the root. The times are printed later, so NCCL's messages can
  // push them to another line.
  bool read_row(LogWords words, std::size_t offset) {
    for (std::size_t type = 2; type < words.size(); ++type) {
      const std::string_view size = words[type - 2];
      const std::optional<double> bytes = parse_whole(size.substr(size.find_last_of(":]") + 1));
      const std::optional<double> count = parse_whole(words[type - 1]);
      const std::optional<int> width = bytes && count ? bytes_of_nccl_type(words[type]) : std::nullopt;
      if (!bytes || !count || !width) continue;
      drop_pending_row();
      if (*bytes == 0 || *count == 0) return true;
      const LogWords rest = words.subspan(type + 1);
      RowStart& row = pending_row_.emplace(RowStart{offset, *bytes, *bytes / *count / *width});
      if (!rest.empty()) row.reduction = reduction_in(rest[0]);
      // The root is -1 or a short whole number. It cannot be a time, since times that short have decimals.
      for (const std::string_view word :
           rest.first(std::min<std::size_t>(rest.size(), row.reduction.empty() ? 1 : 2))) {
        if (word.starts_with("-1") || (parse_whole(word) && word.size() < 5)) row.rooted = word[0] != '-';
      }
      finish_row(rest);
      return true;
    }
    return false;
  }

  // Completes the pending row with the first three numbers that can be its time, algbw and busbw.
  bool finish_row(LogWords words) {
    if (!pending_row_) return false;
    const RowStart start = *pending_row_;
    for (; words.size() >= 3; words = words.subspan(1)) {
      const double microseconds = parse_number(words[0]).value_or(0);
      const std::optional<NcclTable::Rate> algbw = printed_rate(words[1]);
      const std::optional<NcclTable::Rate> busbw = printed_rate(words[2]);
      if (microseconds <= 0 || !algbw || !busbw || busbw->value > 2 * (algbw->value + algbw->rounding) + 0.01) continue;
      // A host's time says nothing of the size, so then #wrong must follow.
      const bool fits = next_.has_cpu_times ? words.size() > 3 && (words[3] == "n/a" || parse_whole(words[3]))
                                            : time_fits_algbw(start.bytes, microseconds, algbw->value);
      if (!fits) continue;
      pending_row_.reset();
      // From 10 s a time has two digits, as in 1.2e+07.
      const bool is_precise = algbw->rounding <= 0.02 * algbw->value;
      const bool from_algbw = next_.has_cpu_times || (is_precise && words[0].find('e') != std::string_view::npos);
      if (from_algbw && !is_precise) {
        log_.untimed_rows.push_back(start.offset);
      } else {
        const Seconds time{from_algbw ? start.bytes / algbw->value / 1e9 : microseconds / 1e6};
        add_row(start, {Bytes{start.bytes}, time, *algbw, *busbw}, words.subspan(3));
      }
      return true;
    }
    return false;
  }

  // `checks` are the words from the first #wrong.
  void add_row(const RowStart& start, const NcclTable::Row& row, LogWords checks) {
    if (!in_table_) log_.tables.push_back(next_);
    in_table_ = true;
    PrintedNcclTable& table = log_.tables.back();
    if (table.rows.empty()) {
      table.offset = start.offset;
      table.reduction = start.reduction;
      table.has_root_column = start.rooted.has_value();
      table.rooted = start.rooted.value_or(false);
      table.parts = static_cast<int>(std::min(start.parts, 1e7));
      const std::size_t in_place = table.has_iteration_columns ? 8 : 4;
      if (checks.size() > in_place && checks[0] != "n/a") table.checked_in_place = checks[in_place] != "n/a";
    }
    table.wrong_values = table.wrong_values || (!checks.empty() && parse_number(checks[0]) >= 1);
    table.rows.push_back(row);
  }

  PrintedNcclLog log_;
  PrintedNcclTable next_;  // what is known of the table to come
  bool in_table_ = false;
  std::optional<RowStart> pending_row_;
};

}  // namespace

std::string nccl_program_in(std::string_view word) {
  const std::string_view name = word.substr(word.find_last_not_of("abcdefghijklmnopqrstuvwxyz_") + 1);
  for (const std::string_view ending : {"_perf", "_perf_mpi"}) {
    if (name.ends_with(ending)) return std::string(name.substr(0, name.size() - ending.size()));
  }
  return "";
}

std::optional<int> bytes_of_nccl_type(std::string_view word) {
  const Registry<int> types{{"int8", 1}, {"uint8", 1}, {"int64", 8},  {"uint64", 8}, {"int", 4}, {"uint", 4},
                            {"half", 2}, {"float", 4}, {"double", 8}, {"bfloat", 2}, {"f8e", 1}, {"fp8", 1}};
  const auto found = std::ranges::find_if(types, [&](const Named<int>& type) { return word.starts_with(type.name); });
  return found == types.end() ? std::nullopt : std::optional{found->value};
}

bool time_fits_algbw(double bytes, double microseconds, double algbw) {
  return microseconds > 0 && std::abs(bytes / microseconds / 1e3 - algbw) <= 0.006 + 0.05 * algbw;
}

PrintedNcclLog scan_nccl_lines(const InputFile& file) {
  NcclScanner scanner;
  for (const std::string_view line : split(file.text, "\n")) scanner.read(line, line.data() - file.text.data());
  return scanner.finish();
}

}  // namespace clustersim
