// The file that -J writes (NVIDIA/nccl-tests 2.19.6, src/util.cu).

#include <algorithm>
#include <cmath>

#include "scenarios/importers/json_documents.h"
#include "scenarios/importers/nccl_tests_printed.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

constexpr double most_listed_ranks = 1e6;

int nccl_count(const nlohmann::json& object, const char* key, int least) {
  return static_cast<int>(std::clamp<double>(json_number(object, key).value_or(least), least, most_listed_ranks));
}

// `devices` has only the first rank of each process.
void read_nccl_devices(PrintedNcclTable& table, const nlohmann::json& config) {
  constexpr double most_in_a_process = 1024;
  table.gpus_per_thread = nccl_count(config, "ngpus", 1);
  const auto each =
      static_cast<int>(std::min(most_in_a_process, 1.0 * table.gpus_per_thread * nccl_count(config, "nthreads", 1)));
  for (const nlohmann::json& device : json_member(config, "devices")) {
    const int rank = nccl_count(device, "rank", 0);
    for (int i = 0; i < each && rank % each == 0; ++i) table.hosts[rank + i] = json_string(device, "hostname");
    table.split = table.split || nccl_count(device, "group", 0) > 0;
    if (rank == 0) table.gpu = json_string(device, "device_info");
  }
}

void read_nccl_command(PrintedNcclTable& table, const nlohmann::json& run) {
  if (const nlohmann::json& arguments = json_member(run, "args"); arguments.is_array() && !arguments.empty()) {
    table.program = nccl_program_in(arguments[0].is_string() ? arguments[0].get<std::string>() : "");
  }
  constexpr std::string_view forced = "NCCL_ALGO=";
  for (const nlohmann::json& variable : json_member(run, "env")) {
    const std::string text = variable.is_string() ? variable.get<std::string>() : "";
    if (text.starts_with(forced)) table.algorithm = lower_case(text.substr(forced.size()));
  }
}

// Returns false for a result that is not whole.
bool add_nccl_result(PrintedNcclTable& table, const nlohmann::json& result) {
  const nlohmann::json& timed = json_member(result, "out_of_place");
  const double bytes = json_number(result, "size").value_or(-1);
  const double count = json_number(result, "count").value_or(-1);
  if (bytes == 0 || count == 0) return true;
  const double algbw = json_number(timed, "alg_bw").value_or(0);
  const double busbw = json_number(timed, "bus_bw").value_or(-1);
  if (bytes < 1 || bytes > 1e15 || count < 1 || algbw <= 0 || busbw < 0) return false;
  // With -C 1 there is only a `cpu_time`.
  const double microseconds = json_number(timed, "time").value_or(bytes / algbw / 1e3);
  if (!time_fits_algbw(bytes, microseconds, algbw)) return false;

  const bool checked = json_number(timed, "nwrong").has_value();
  if (table.rows.empty()) {
    const std::optional<int> width = bytes_of_nccl_type(json_string(result, "type"));
    table.reduction = json_string(result, "redop");
    table.has_root_column = true;
    table.rooted = json_number(result, "root") >= 0;
    table.parts = width ? static_cast<int>(std::min(bytes / count / *width, most_listed_ranks)) : 0;
    if (checked) table.checked_in_place = json_number(json_member(result, "in_place"), "nwrong").has_value();
  }
  table.wrong_values = table.wrong_values || json_number(timed, "nwrong") > 0;
  // It has six decimals, but a number does not show how many a later tool has kept.
  constexpr double rounding = 0.05;
  table.rows.push_back({Bytes{bytes}, Seconds{microseconds / 1e6}, {algbw, rounding}, {busbw, rounding}});
  return true;
}

}  // namespace

PrintedNcclLog scan_nccl_json(const InputFile& file) {
  PrintedNcclLog log;
  for (const auto& [offset, run] : json_documents(file.text)) {
    PrintedNcclTable table;
    table.offset = offset;
    read_nccl_devices(table, json_member(run, "config"));
    read_nccl_command(table, run);
    for (const nlohmann::json& result : json_member(run, "results")) {
      if (!add_nccl_result(table, result)) log.damaged_rows.push_back(offset);
    }
    if (table.rows.empty()) {
      log.failures.push_back(offset);
    } else {
      log.tables.push_back(std::move(table));
    }
  }
  return log;
}

}  // namespace clustersim
