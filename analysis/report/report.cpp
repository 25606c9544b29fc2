#include "analysis/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "analysis/report/charts.h"
#include "analysis/report/page_wording.h"
#include "analysis/results/json.h"
#include "analysis/results/summary.h"
#include "analysis/results/utf8.h"
#include "analysis/results/version.h"
#include "analysis/sweep/points.h"
#include "analysis/verdict/verdict.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

#include "report_assets.inc"

// Together these keep a page under 5 MB.
constexpr std::size_t most_detailed_traces = 8;
constexpr std::size_t most_chart_rows = 40'000;
constexpr std::size_t most_cause_lines = 16;
constexpr std::size_t most_reported_jobs = 240;
constexpr std::size_t most_further_jobs = 5000;
constexpr std::size_t most_table_bytes_in_page = 3'400'000;
constexpr std::size_t most_sweep_remarks = 100;
constexpr std::size_t most_reported_settings = 200;
constexpr std::size_t most_scenario_bytes = 320'000;

std::string html_text(std::string_view text) {
  std::string html = valid_utf8(text);
  replace_all(html, "&", "&amp;");
  replace_all(html, "<", "&lt;");
  return html;
}

std::string first_lines(std::string text, std::size_t most_bytes) {
  if (text.size() > most_bytes) text = text.substr(0, text.rfind('\n', most_bytes) + 1) + "# The rest is left out.\n";
  return text;
}

std::string with_tables(const Figures& figures, const std::vector<ChartTable>& tables) {
  std::string json;
  for (const ChartTable& table : tables) {
    json += fmt::format("{}{}:{}", json.empty() ? "" : ",", json_string(table.name()), table.json());
  }
  return json_line_with(figures, "tables", '{' + json + '}');
}

std::vector<ChartTable> trace_tables(const StoredFile& trace, std::size_t sharing) {
  TreePtr scenario;
  Seconds warm_up;
  std::vector<Seconds> window;
  try {
    scenario = parse_yaml(input_from_text(trace.text("scenario"), "/scenario"));
    const TreePtr settings = scenario->find("simulation");
    std::string currency;
    if (const TreePtr given = settings ? settings->find("warm_up") : nullptr) {
      warm_up = Seconds{parse_quantity(given->text, dimension_of(warm_up), currency)};
    }
    const TreePtr traced = settings ? settings->find("trace") : nullptr;
    if (const TreePtr given = traced ? traced->find("window") : nullptr) {
      for (const Tree::Entry& end : given->entries)
        window.emplace_back().value = parse_quantity(end.value->text, dimension_of(warm_up), currency);
    }
  } catch (const InputError&) {
    trace.refuse_as_damaged("/scenario cannot be read");
  }
  std::vector<ChartTable> tables = time_charts(trace, warm_up, window, most_chart_rows / sharing);
  for (ChartTable& table : topology_charts(trace, sharing > 2 ? 16 : 32)) tables.push_back(std::move(table));
  for (ChartTable& table : cause_charts(trace, warm_up, std::max<std::size_t>(2, most_cause_lines / sharing)))
    tables.push_back(std::move(table));
  tables.push_back(settings_table(*scenario, most_reported_settings));
  const std::size_t room = most_table_bytes_in_page / sharing;
  for (ChartTable& table : job_log_tables(trace, room - std::min(bytes_of(tables), room * 9 / 10)))
    tables.push_back(std::move(table));
  return tables;
}

}  // namespace

Figures Report::page_summary(Figures summary) const {
  std::erase_if(summary, [](const Figure& part) { return part.key == "standing" || part.key == "comparison"; });
  return with_wording(std::move(summary), kinds_);
}

void Report::add_trace(const StoredFile& trace, const std::string& text) {
  std::int64_t job_count = 0;
  Figures summary = trace.with_summary([&](Figures stored) {
    job_count = std::ssize(figures_under(stored, "jobs"));
    attach_summary_metrics(stored, kinds_);
    names_.push_back({shown(stored, "name"), trace.path()});
    contenders_.push_back(contender_of("", stored));
    return page_summary(std::move(stored));
  });
  const ChartTable further_jobs = set_aside_jobs(summary, most_reported_jobs / files_, most_further_jobs / files_);
  if (title_.empty()) title_ = files_ > 1 ? fmt::format("{} runs compared", files_) : if_known(summary, "{name}");
  Figures run{{"file", std::filesystem::path(trace.path()).stem().string()},
              {"program_version", trace.text_attribute("program_version")},
              {"job_count", job_count},
              {"finance", finance_tables(summary)},
              {"summary", std::move(summary)}};
  std::vector<ChartTable> tables;
  if (added_ < most_detailed_traces) {
    const std::size_t sharing = std::min(files_, most_detailed_traces);
    run.push_back({"scenario", first_lines(trace.text("scenario"), most_scenario_bytes / sharing)});
    tables = trace_tables(trace, sharing);
  }
  tables.push_back(further_jobs);
  json_ += (added_++ > 0 ? "," : "") + with_tables(run, tables);
  text_ += (text_.empty() ? "" : "\n\n") + text;
}

void Report::add_summary(const std::string& label, const Figures& summary) {
  names_.push_back({label, label});
  Figures worded = page_summary(summary);
  const ChartTable further_jobs = set_aside_jobs(worded, most_reported_jobs / files_, most_further_jobs / files_);
  const Figures run{{"file", label},
                    {"job_count", std::ssize(figures_under(summary, "jobs"))},
                    {"finance", finance_tables(summary)},
                    {"summary", std::move(worded)}};
  json_ += (added_++ > 0 ? "," : "") + with_tables(run, {further_jobs});
}

void Report::set_study(Figures verdict, std::vector<std::string> warnings, std::string text) {
  study_verdict_ = std::move(verdict);
  study_warnings_ = std::move(warnings);
  text_ = std::move(text);
}

// Empty for one trace, or a sweep.
Figures Report::comparison_figures() const {
  const std::vector<std::string> labels = design_labels(names_);
  if (study_verdict_)
    return {{"labels", labels}, {"verdict", with_verdict_wording(*study_verdict_)}, {"warnings", study_warnings_}};
  if (contenders_.size() < 2) return {};
  std::vector<Contender> designs = contenders_;
  for (std::size_t i = 0; i < designs.size(); ++i) designs[i].name = labels[i];
  return {{"labels", labels},
          {"verdict", with_verdict_wording(verdict_figures(judge(designs, criteria_)))},
          {"warnings", unlike_warnings(designs)}};
}

void Report::add_sweep(SweepResult sweep, const std::string& text) {
  attach_result_metrics(sweep.points, kinds_);
  if (title_.empty()) title_ = sweep.identity.name;
  const std::vector<std::string>& statuses = sweep.points.texts("status");
  Figures figures = identity_figures(sweep.identity, sweep.shard);
  figures.push_back({"good_runs", std::int64_t{std::ranges::count(statuses, "ok")}});
  figures.push_back({"scenario", first_lines(sweep.identity.scenario, most_scenario_bytes)});
  figures.push_back({"warnings", remarks_in(sweep.points, "warnings", most_sweep_remarks)});
  figures.push_back({"reasons", remarks_in(sweep.points, "reason", most_sweep_remarks)});
  json_ = with_tables(figures, sweep_charts(sweep));
  text_ = text;
}

std::string Report::html() const {
  // No '<' is left for a name to end the script with.
  const Figures comparison = comparison_figures();
  const std::string verdict = if_known(comparison, "{verdict.text}\n\n");
  std::string data = json_line_with(joined({{"scales", page_scales()}}, comparison), "files", '[' + json_ + ']');
  replace_all(data, "<", "\\u003c");
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><p class="brand">Simulation report</p><h1>{0}</h1></header>
<main></main>
<footer>
<details id="text" open><summary>The summary as text</summary><pre>{2}</pre></details>
<details><summary>Made by clustersim {3}, with charts by Apache ECharts</summary><pre>{4}</pre></details>
</footer>
<script type="application/json" id="data">{5}</script>
<script>{6}</script>
<script>"use strict";
{7}</script>
</body>
</html>
)",
                     html_text(title_.empty() ? "Untitled scenario" : title_), report_style,
                     html_text(study_verdict_ ? text_ : verdict + text_), program_version(), html_text(report_licences),
                     data, report_library, report_script);
}

}  // namespace clustersim
