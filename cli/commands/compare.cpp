#include "analysis/studies/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/results/summary.h"
#include "cli/commands/output_file.h"
#include "cli/commands/verdict.h"
#include "cli/terminal/terminal.h"

namespace clustersim {
namespace {

struct CompareOptions : StudyOptions {
  std::vector<std::string> files;
  std::string workload, report;
  int replications = 1;
  LimitOptions limits;
};

// Tables with a row for each design that runs, and the footnotes that their cells call for.
class ComparisonTables {
 public:
  using Columns = std::vector<std::pair<std::string, std::string>>;  // a key and its heading

  explicit ComparisonTables(const std::vector<Figures>& designs) : designs_(designs) {}

  // Of a job, or with no name of the whole design. Columns that no design has are left out.
  std::vector<TextRow> table(const std::string& job, Columns columns) {
    const auto estimates = [&](const Figures& design) -> const Figures& {
      return job.empty() ? figures_under(design, "comparison") : job_under(design, "comparison.jobs", job);
    };
    std::erase_if(columns, [&](const auto& column) {
      return std::ranges::none_of(designs_, [&](const Figures& design) {
        return known(estimates(design), column.first) &&
               (column.first != "wait_s" || number_at(estimates(design), "wait_s.mean") > 0);
      });
    });
    std::vector<TextRow> rows{{"Design"}};
    for (const auto& [key, heading] : columns) rows.front().push_back(heading);
    for (const Figures& design : designs_) {
      if (!is_ok(design)) continue;
      TextRow values{shown(design, "design")};
      TextRow differences{""};
      for (const auto& [key, heading] : columns) {
        values.push_back(value_cell(find_figure(estimates(design), key)));
        differences.push_back(difference_cell(figures_under(estimates(design), key)));
      }
      rows.push_back(std::move(values));
      if (std::ranges::count(differences, "") < std::ssize(differences)) rows.push_back(std::move(differences));
    }
    return rows;
  }

  // The job's figures that are declared to be compared, in their order, from whichever designs have them.
  Columns declared_columns(const std::string& job) const {
    Columns columns;
    for (const Figures& design : designs_) {
      auto next = columns.begin();
      for (const auto& [key, value, metric] : job_under(design, "comparison.jobs", job)) {
        if (metric.compared.heading.empty()) continue;
        const auto own = std::ranges::find(columns, key, &Columns::value_type::first);
        next = (own != columns.end() ? own : columns.emplace(next, key, metric.compared.heading)) + 1;
      }
    }
    return columns;
  }

  std::string footnotes() const {
    std::string notes = noisy_ ? " ? marks a difference whose interval includes 0." : "";
    if (errors_.empty()) return notes;
    return notes + fmt::format(" ~ marks a difference that is smaller than the model's measured error ({}).",
                               listed(errors_, percent));
  }

 private:
  static std::string value_cell(const Figure* reading) {
    if (reading == nullptr) return "-";
    const auto& estimate = std::get<Figures>(reading->value);
    const double scale = reading->key == "performance_per_cost" ? 1e6 : 1;
    const auto amount = [&](double number) { return human(number * scale, reading->metric.unit); };
    const double width = number_or_zero(estimate, "half_width");
    return amount(number_at(estimate, "mean")) + (width > 0 ? " ±" + amount(width) : "");
  }

  std::string difference_cell(const Figures& estimate) {
    if (!known(estimate, "relative_difference")) return "";
    const double relative = number_at(estimate, "relative_difference");
    if (number_at(estimate, "difference") == 0) return "same";
    std::string cell = signed_percent(relative);
    if (const double width = number_or_zero(estimate, "difference_half_width"); width > 0) {
      cell += " ±" + percent(std::abs(width * relative / number_at(estimate, "difference")));
    }
    if (is_true(estimate, "within_noise")) {
      noisy_ = true;
      cell += " ?";
    }
    if (!is_true(estimate, "within_model_error")) return cell;
    errors_.insert(number_at(estimate, "model_error"));
    return cell + " ~";
  }

  const std::vector<Figures>& designs_;
  bool noisy_ = false;
  std::set<double> errors_;
};

std::string design_in_words(const Figures& design) {
  if (!is_ok(design)) return "DOES NOT RUN. " + shown(design, "reason");
  std::string text = cluster_in_words(design);
  for (const auto& [name, value, metric] : figures_under(design, "jobs")) {
    if (const std::string layout = block_of(std::get<Figures>(value)).layout; !layout.empty())
      text += fmt::format("; {}: {}", name, layout);
  }
  return text;
}

void say_hash_luck(StudyPage& page, const std::vector<Figures>& designs, const std::string& lead) {
  for (const Figures& design : designs) {
    if (!is_ok(design)) continue;
    const Figures& job = job_under(design, "jobs", lead);
    if (!known(job, "ecmp.figure")) continue;
    page.say(fmt::format("'{}' uses ECMP, so its figures are means over hashings. {}.", shown(design, "design"),
                         hash_luck_in_words(job, block_of(job))));
  }
}

StudyPage compare_page(const Figures& study) {
  const std::vector<Figures>& designs = list_at(study, "designs");
  StudyPage page;
  say_verdict(page, figures_under(study, "verdict"));
  add_ranking(page, figures_under(study, "verdict"));
  say_notes(page, figures_under(study, "verdict"));
  std::vector<TextRow> what{{"Design", "Hardware and layouts"}};
  for (const Figures& design : designs) {
    what.push_back({shown(design, "design"), design_in_words(design)});
    Figures record{{"design", shown(design, "design")},
                   {"status", shown(design, "status")},
                   {"reason", is_ok(design) ? "" : shown(design, "reason")}};
    if (is_ok(design)) record.push_back({"gpus", figure_at(design, "cluster.gpus")});
    page.records.push_back(joined(std::move(record), figures_under(design, "comparison")));
  }
  page.sections.push_back({"", std::move(what), "ll"});
  const auto first = std::ranges::find_if(designs, is_ok);
  if (first == designs.end()) return page;

  ComparisonTables tables(designs);
  const std::string currency = shown(*first, "cost.currency");
  const auto unit = [&](const std::string& job) {
    return shown(job_under(*first, "comparison.jobs", job), "performance_unit");
  };
  for (const Figure& job : figures_under(*first, "jobs")) {
    ComparisonTables::Columns columns = tables.declared_columns(job.key);
    columns.emplace(columns.begin(), "performance", unit(job.key));
    columns.emplace_back("cost_per_million_tokens", currency + "/M tokens");
    page.sections.push_back(
        {fmt::format("Job '{}':", job.key), tables.table(job.key, columns), 'l' + std::string(columns.size(), 'r')});
  }
  const std::string lead = shown(study, "job");
  page.sections.push_back(
      {fmt::format("Power and cost of each run with its idle GPUs, and the {} of '{}' for them:", unit(lead), lead),
       tables.table("", {{"power_w", "Mean power"},
                         {"capital", "Capital " + currency},
                         {"total_cost", "Total " + currency},
                         {"idle_share", "Of it idle"},
                         {"performance_per_cost", "Per million " + currency},
                         {"performance_per_watt", "Per watt"}}),
       "lrrrrrr"});
  if (page.sections.back().table.front().size() == 1) page.sections.pop_back();
  const std::string intervals = number_at(study, "replications") > 1
                                    ? filled(study, " ± is the 95% confidence interval of {replications} replications.")
                                    : "";
  std::vector<std::pair<std::string, const Figures*>> leads;
  for (const Figures& design : designs) {
    if (is_ok(design)) leads.emplace_back(shown(design, "design"), &job_under(design, "jobs", lead));
  }
  page.add_trust_table(lead, leads);
  say_hash_luck(page, designs, lead);
  page.say(fmt::format("Differences are from '{}'.{}{}", shown(study, "baseline"), intervals, tables.footnotes()));
  add_finance(page, study);
  page.say(std::string(price_caveat));
  return page;
}

void run_compare(const CompareOptions& options) {
  constexpr int most_replications = 10'000;
  options.check_format();
  if (options.files.size() < 2) throw InputError("Give at least two scenarios to compare.");
  if (options.replications < 1 || options.replications > most_replications) {
    throw InputError(fmt::format("--replications must be from 1 to {}.", whole(most_replications)));
  }
  const std::vector<ComparedDesign> designs =
      load_designs(options.files, options.workload, overrides_of(options),
                   [&](const std::string& file) { return source_at(file, *options.caller); });
  for (const ComparedDesign& design : designs) options.caller->warn(design.loaded.warnings);
  const DesignLimits limits = options.limits.limits(designs.front().loaded.currency);
  std::vector<std::string> inputs{options.workload};
  for (const ComparedDesign& design : designs) std::ranges::copy(design.loaded.inputs, std::back_inserter(inputs));
  if (!options.report.empty()) check_report_path(options.report, inputs);
  const Figures study = run_at(*designs.front().loaded.written, [&] {
    return compare(designs, options.job, options.replications, progress_bar(options), limits);
  });
  if (!options.report.empty()) write_study_report(*options.caller, options.report, inputs, study, compare_page(study));
  print_study(options, study, compare_page);
}

}  // namespace

Command compare_command(const Caller& caller) {
  const auto options = options_for<CompareOptions>(caller);
  std::vector<Argument> arguments = study_arguments(
      *options, "The only job whose speed counts in the verdict",
      options->limits.after(
          {{"--workload", "A file with the jobs, for designs that have none", &options->workload, "FILE"},
           {"--replications", "Runs of each design, for confidence intervals", &options->replications, "N"},
           {"--report", "Also write the verdict and the designs as an HTML page", &options->report, "FILE.html"}}));
  arguments.front() = {"SCENARIO", "The designs. Differences are from the first", &options->files, "", true};
  return {"compare", "Run one workload on several designs, and say which to buy", arguments,
          [options] { run_compare(*options); }};
}

}  // namespace clustersim
