#include "scenarios/importers/nccl_tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenarios/importers/nccl_tests_printed.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::string letters_of(std::string_view text) {
  std::string letters = lower_case(text);
  std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
  return letters;
}

// busbw is algbw times a factor of the operation and the ranks, and both are rounded.
bool bandwidths_agree(const PrintedNcclTable& table, CollectiveOp op, int ranks) {
  const NcclTable::Row& row =
      *std::ranges::max_element(table.rows, {}, [](const auto& each) { return each.algbw.value; });
  const double factor = bus_factor(op, ranks);
  return std::abs(row.busbw.value - factor * row.algbw.value) <=
         1.02 * (row.busbw.rounding + factor * row.algbw.rounding);
}

// Whether the operation's program prints the reduction, the root and the checks as this table has them.
bool columns_agree(const PrintedNcclTable& table, CollectiveOp op) {
  using enum CollectiveOp;
  const bool reduces = !table.reduction.empty() && table.reduction != "none";
  if (op == broadcast || table.rooted) return op == broadcast && table.rooted && !reduces;
  const bool point_to_point = op == all_to_all || op == send_recv;
  if (table.checked_in_place == point_to_point) return false;
  if (op == all_reduce || op == reduce_scatter) return reduces;
  // In the old layout each program had its own columns.
  if (!table.has_root_column && table.has_redop_column) return !reduces && table.has_redop_column == (op == all_to_all);
  return op == send_recv || !reduces;
}

// The rank counts that fit the table's bandwidths. It stops at two, which is enough to show that they are ambiguous.
std::vector<int> possible_ranks(const PrintedNcclTable& table, CollectiveOp op, std::optional<int> known) {
  constexpr int most_ranks = 4096;  // two decimals cannot tell so many apart
  std::vector<int> ranks;
  for (int count = known.value_or(2); count <= known.value_or(most_ranks) && ranks.size() < 2; ++count) {
    if (bandwidths_agree(table, op, count)) ranks.push_back(count);
  }
  return ranks;
}

std::vector<CollectiveOp> possible_ops(const PrintedNcclTable& table, std::optional<int> ranks,
                                       std::string_view file_name) {
  std::vector<CollectiveOp> ops;
  std::vector<CollectiveOp> named;
  for (const auto& [name, op] : collective_ops()) {
    if (!columns_agree(table, op) || possible_ranks(table, op, ranks).empty()) continue;
    ops.push_back(op);
    if (letters_of(file_name).find(letters_of(name)) != std::string::npos) named.push_back(op);
  }
  return named.size() == 1 ? named : ops;
}

// Nothing for a program whose operation is not simulated.
std::optional<CollectiveOp> op_of_table(const InputFile& file, const PrintedNcclTable& table, std::optional<int> ranks,
                                        const NcclHints& hints) {
  for (const auto& [name, op] : collective_ops()) {
    if (letters_of(name) == letters_of(table.program)) return op;
  }
  for (const char* other : {"reduce", "gather", "scatter", "hypercube", "alltoallv"}) {
    if (table.program == other) return std::nullopt;
  }
  const std::vector<CollectiveOp> ops = possible_ops(table, ranks, stem_of(file));
  if (ops.empty() && table.rooted) return std::nullopt;
  if (hints.op) return hints.op;
  if (ops.size() == 1) return ops.front();
  std::vector<std::string> names;
  std::ranges::transform(ops, std::back_inserter(names), [](CollectiveOp op) { return name_of(op); });
  throw LocatedError(
      file, table.offset,
      fmt::format("the log does not name this table's operation, and its columns fit {}. Give it with --op",
                  names.empty() ? "none that is simulated" : fmt::to_string(fmt::join(names, " or "))));
}

std::optional<int> ranks_per_host(const InputFile& file, const PrintedNcclTable& table, int ranks) {
  if (std::ssize(table.hosts) != ranks) return std::nullopt;
  std::map<std::string, int> counts;
  for (const auto& [rank, host] : table.hosts) ++counts[host];
  const int first = counts.begin()->second;
  for (const auto& [host, count] : counts) {
    if (count == first) continue;
    throw LocatedError(file, table.offset,
                       fmt::format("this run has {} ranks on {} and {} on {}. Measure with as many on each host", first,
                                   in_quotes(counts.begin()->first), count, in_quotes(host)));
  }
  return first;
}

NcclTable infer_table(const InputFile& file, const PrintedNcclTable& printed, CollectiveOp op,
                      std::optional<int> known_ranks) {
  const std::vector<int> ranks = possible_ranks(printed, op, known_ranks);
  if (ranks.empty()) {
    throw LocatedError(
        file, printed.offset,
        fmt::format("this table's busbw and algbw are not those of {} on {} ranks. Check --op and --gpus, "
                    "and that the log lists all its ranks",
                    name_of(op), known_ranks ? std::to_string(*known_ranks) : "any number of"));
  }
  if (ranks.size() > 1) {
    throw LocatedError(file, printed.offset, "the log does not list this table's ranks. Give their number with --gpus");
  }
  NcclTable table = printed;
  table.op = op;
  table.ranks = ranks.front();
  table.ranks_per_node = ranks_per_host(file, printed, table.ranks);
  return table;
}

// Adds the table to `log`, or a warning that says why it is skipped.
void add_nccl_table(NcclLog& log, const InputFile& file, const PrintedNcclTable& table, const NcclHints& hints) {
  const auto warn = [&](const std::string& text) {
    log.warnings.push_back(fmt::format("{}: {}", file_and_line(file, table.offset), text));
  };
  // A pasted log often has only some of its ranks.
  const int listed = table.hosts.empty() ? 0 : table.hosts.rbegin()->first + 1;
  std::optional<int> ranks = listed > 0 ? listed : hints.ranks;
  if (table.parts > std::max(listed, 1)) ranks = table.parts;
  if (table.split || ranks == 1) {
    warn(table.split ? "skipped, since NCCL_TESTS_SPLIT ran several groups at once"
                     : "skipped, since one rank sends nothing");
    return;
  }
  const std::optional<CollectiveOp> op = op_of_table(file, table, ranks, hints);
  if (!op) {
    warn(fmt::format("skipped, since {} is not simulated", table.program.empty() ? "its operation" : table.program));
    return;
  }
  const bool cut_short = listed > 0 && hints.ranks > listed && !bandwidths_agree(table, *op, listed);
  log.tables.push_back(infer_table(file, table, *op, cut_short ? hints.ranks : ranks));
  if (table.wrong_values) warn("nccl-tests found wrong values in this run: its hardware may be faulty");
}

// Where the text first shows that it is from nccl-tests, however early the run failed.
std::size_t first_nccl_sign(std::string_view text) {
  std::size_t first = std::string_view::npos;
  for (const char* sign : {"nThread", "busbw", "Collective test", "\"out_of_place\"", "\"nccl_version\""}) {
    first = std::min(first, text.find(sign));
  }
  return first;
}

}  // namespace

std::optional<NcclLog> read_nccl_tests(const InputFile& file, const NcclHints& hints) {
  constexpr std::size_t most_tables = 1000;
  const std::size_t sign = first_nccl_sign(file.text);
  const bool is_json = sign != std::string::npos && starts_as_json(file.text) &&
                       std::min(file.text.find("\"results\""), file.text.find("\"args\"")) != std::string::npos;
  const PrintedNcclLog printed = is_json ? scan_nccl_json(file) : scan_nccl_lines(file);
  if (printed.tables.size() > most_tables) {
    throw LocatedError(file, printed.tables[most_tables].offset, fmt::format("a log may have {} tables", most_tables));
  }

  NcclLog log;
  const auto warn_of = [&](const std::vector<std::size_t>& offsets, const std::string& text) {
    if (!offsets.empty()) log.warnings.push_back(fmt::format("{}: {}", file_and_line(file, offsets.front()), text));
  };
  warn_of(printed.untimed_rows,
          fmt::format("{} of the smallest rows are skipped: with -C 1 an operation's time comes "
                      "from algbw, which has too few digits there. To fit latency, run without it",
                      printed.untimed_rows.size()));
  if (printed.tables.empty() && printed.untimed_rows.empty()) {
    std::vector<std::size_t> places = printed.damaged_rows.empty() ? printed.failures : printed.damaged_rows;
    if (sign != std::string::npos) places.push_back(sign);
    if (places.empty()) return std::nullopt;
    warn_of(places,
            "this nccl-tests log is skipped: it has no whole row, with a size above 0 and a time in microseconds that "
            "agrees with its algbw. Did the run fail?");
    return log;
  }
  warn_of(printed.damaged_rows,
          fmt::format("rows that are cut short or garbled are skipped: {} from here on", printed.damaged_rows.size()));
  warn_of(printed.failures, "a run failed here, so the sizes that it had not finished are skipped");
  for (const PrintedNcclTable& table : printed.tables) add_nccl_table(log, file, table, hints);
  return log;
}

}  // namespace clustersim
