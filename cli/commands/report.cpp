#include "analysis/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands/command.h"
#include "cli/commands/output_file.h"
#include "cli/commands/verdict.h"
#include "cli/summary/summary.h"
#include "cli/summary/sweep.h"
#include "cli/terminal/terminal.h"

namespace clustersim {
namespace {

struct ReportOptions {
  std::vector<std::string> paths;
  std::string output;
  std::string title, job;
  LimitOptions limits;
};

Criteria criteria_for(const StoredFile& first, const ReportOptions& options) {
  const Figures summary = first.summary();
  if (!options.job.empty() && find_figure(figures_under(summary, "jobs"), options.job) == nullptr)
    throw InputError(fmt::format("--job: '{}' has no job named '{}'.", first.path(), options.job));
  return {options.limits.limits(shown(summary, "cost.currency")), options.job};
}

std::string report_html(const ReportOptions& options) {
  if (options.paths.size() > Report::most_traces) {
    throw InputError(
        fmt::format("A report compares at most {} traces. For more runs, report a sweep.", Report::most_traces));
  }
  if (options.paths.size() == 1 && (options.limits.any() || !options.job.empty()))
    throw InputError("Limits and --job are for the verdict on two or more traces.");
  Report report(options.title, options.paths.size());
  for (const std::string& path : options.paths) {
    const StoredFile file(path);
    if (!file.is_sweep()) {
      if (&path == &options.paths.front()) report.set_criteria(criteria_for(file, options));
      report.add_trace(file, stored_summary(file).text);
      continue;
    }
    SweepResult sweep = read_sweep_result(file);
    if (sweep.shard.count > 1) {
      throw InputError(
          fmt::format("'{}' is one shard of a sweep. Join the shards with 'clustersim merge' first.", path));
    }
    if (options.paths.size() > 1)
      throw InputError(fmt::format("'{}' is a sweep, which needs a report of its own.", path));
    const std::string text = sweep_text(sweep);
    report.add_sweep(std::move(sweep), text);
  }
  return report.html();
}

void write_report(const ReportOptions& options, const Caller& caller) {
  const std::string html = report_html(options);
  if (options.output == "-") {
    print_document(html);
    return;
  }
  const std::filesystem::path beside =
      options.paths.size() > 1 ? "report.html" : std::filesystem::path(options.paths.front()).replace_extension("html");
  const std::string path = options.output.empty() ? beside.string() : options.output;
  std::vector<std::string> inputs;
  for (const std::string& input : options.paths)
    std::ranges::copy(files_behind(StoredFile(input)), std::back_inserter(inputs));
  write_report_file(caller, path, inputs, html);
}

}  // namespace

Command report_command(const Caller& caller) {
  const auto options = std::make_shared<ReportOptions>();
  return {"report", "Make one HTML page of a trace, several traces or a sweep",
          options->limits.after(
              {{"FILE", "Traces that run wrote, or one sweep", &options->paths, "", true},
               {"-o,--output", "Write to this file, not to FILE.html or report.html", &options->output, "FILE.html"},
               {"--title", "The page's heading, in place of the scenario's name", &options->title, "TEXT"},
               {"--job", "The only job whose speed counts in the verdict", &options->job, "NAME"}}),
          [options, &caller] { write_report(*options, caller); }};
}

}  // namespace clustersim
