#include <fmt/core.h>

#include <charconv>

#include "analysis/files/export/csv.h"
#include "analysis/files/export/perfetto.h"
#include "cli/commands/command.h"
#include "cli/commands/output_file.h"
#include "cli/terminal/terminal.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

struct ExportOptions {
  std::string path;
  std::string output = "-";
  std::string table;
  std::string from, to, gpus;
};

Seconds time_option(const std::string& option, const std::string& text, Seconds fallback) {
  const Seconds time = text.empty() ? fallback : Seconds{quantity_option(option, text, dimension_of(fallback))};
  if (time < Seconds{}) throw InputError(option + ": a time is 0 or more");
  return time;
}

std::vector<TimelineFilter::GpuRange> gpus_option(const std::string& text, std::int64_t count) {
  const auto refusal = [&] {
    return InputError(
        fmt::format("--gpus needs numbers or ranges from 0 to {}, such as 0-3,6, not {}.", count - 1, in_quotes(text)));
  };
  const auto gpu_number = [&](std::string_view digits) {
    digits = trimmed(digits);
    std::int64_t gpu = -1;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), gpu).ptr;
    if (end != digits.data() + digits.size() || gpu < 0 || gpu >= count) throw refusal();
    return gpu;
  };
  std::vector<TimelineFilter::GpuRange> ranges;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::string_view range = std::string_view(text).substr(start, text.find(',', start) - start);
    const std::size_t dash = range.find('-');
    ranges.push_back({gpu_number(range.substr(0, dash)), gpu_number(range.substr(dash + 1))});
    if (ranges.back().first > ranges.back().last) throw refusal();
    start += range.size() + 1;
  }
  return ranges;
}

TimelineFilter timeline_filter(const StoredFile& trace, const ExportOptions& options) {
  TimelineFilter filter;
  filter.from = time_option("--from", options.from, filter.from);
  filter.to = time_option("--to", options.to, filter.to);
  if (filter.from >= filter.to) throw InputError("--to must be after --from.");
  if (filter.from > Seconds{} && filter.from >= trace.makespan()) {
    throw InputError(fmt::format("--from must be before the end of the run, at {}.", human(trace.makespan())));
  }
  filter.gpus = gpus_option(options.gpus, static_cast<std::int64_t>(trace.rows("gpus")));
  if (trace.rows("placements") == 0) {
    print_warnings(
        {"the trace has no placements, so the timeline has no GPUs. They need a job that holds GPUs, and "
         "a simulation.trace.level above summary."});
  }
  return filter;
}

void export_to(const StoredFile& file, const ExportOptions& options,
               const std::function<void(std::string_view)>& write) {
  std::string table = options.table.empty() && file.is_sweep() ? "points" : options.table;
  if (table.empty()) {
    if (options.output.ends_with(".csv")) throw InputError("CSV needs --table NAME." + suggest("", file.tables()));
    export_perfetto(file, timeline_filter(file, options), write);
    return;
  }
  if (!(options.from + options.to + options.gpus).empty()) {
    throw InputError("--from, --to and --gpus filter a trace's timeline. A table is exported whole.");
  }
  if (options.output.ends_with(".json")) throw InputError("A table is exported as CSV. Name the file NAME.csv.");
  if (table.starts_with('/')) table.erase(0, 1);
  bool first = true;
  file.read(table, [&](const DataTable& rows) {
    write((std::exchange(first, false) ? csv_heading(rows) : "") + csv_rows(rows));
  });
}

void export_file(const ExportOptions& options) {
  const StoredFile file(options.path);
  if (options.output == "-") {
    export_to(file, options, print_document);
    return;
  }
  OutputFile output(options.output, files_behind(file));
  export_to(file, options, [&](std::string_view text) { output.staged().append(text); });
  output.staged().commit();
}

}  // namespace

Command export_command() {
  const auto options = std::make_shared<ExportOptions>();
  return {"export",
          "Write a trace as Perfetto JSON, or a table as CSV",
          {{"FILE", "A file that run or sweep wrote", &options->path, "", true},
           {"-o,--output", "Write to this file, not to standard output", &options->output, "FILE"},
           {"--table", "Write this table as CSV, such as jobs or series/queue", &options->table, "NAME"},
           {"--from", "Start the timeline at this time, such as 2s", &options->from, "TIME"},
           {"--to", "End the timeline at this time", &options->to, "TIME"},
           {"--gpus", "Keep only these GPUs and their jobs, such as 0-7,16", &options->gpus, "LIST"}},
          [options] { export_file(*options); }};
}

}  // namespace clustersim
