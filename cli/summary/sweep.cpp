#include "cli/summary/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/results/mean_estimate.h"
#include "analysis/sweep/points.h"
#include "cli/terminal/text.h"
#include "sim/results/wording.h"

namespace clustersim {
namespace {

constexpr std::size_t most_point_rows = 64;
constexpr std::size_t most_remarks = 5;

using ResultColumns = std::vector<const DataColumn*>;

// Up to three results that say most about a job. The whole run's fill the room that is left.
ResultColumns headline_results(const DataTable& points, std::string_view job, bool with_whole_run) {
  std::map<SweepRank, const DataColumn*> by_rank;
  for (const DataColumn& column : points.columns) {
    const std::string_view owner = job_and_path(column.name).first;
    if (column.metric.sweep_rank != SweepRank::none && (owner == job || (owner.empty() && with_whole_run)))
      by_rank.emplace(column.metric.sweep_rank, &column);
  }
  ResultColumns chosen;
  for (const auto& [rank, column] : by_rank) {
    if (chosen.size() < 3) chosen.push_back(column);
  }
  return chosen;
}

// The results of each table: one for a single job, or else one for each job and one for the whole run.
std::vector<ResultColumns> results_by_table(const DataTable& points) {
  std::set<std::string_view> jobs;
  for (const DataColumn& column : points.columns) {
    if (OutcomeColumns::is_result(column)) jobs.insert(job_and_path(column.name).first);
  }
  jobs.erase("");
  if (jobs.size() <= 1) return {headline_results(points, jobs.empty() ? "" : *jobs.begin(), true)};
  std::vector<ResultColumns> tables;
  for (const std::string_view job : jobs) {
    ResultColumns& results = tables.emplace_back(headline_results(points, job, false));
    if (!results.empty()) continue;
    // Its kind has no results of its own, or it never started.
    for (const DataColumn& column : points.columns) {
      const auto [owner, path] = job_and_path(column.name);
      const bool is_result = owner == job && OutcomeColumns::is_result(column);
      if (is_result && (path == "wait_s" || path == "end_s" || path == "progress")) results.push_back(&column);
    }
  }
  tables.push_back(headline_results(points, "", true));
  return tables;
}

// "jobs.chat.ttft_s.p99" is "chat" above "ttft p99".
std::pair<std::string, std::string> result_heading(const DataColumn& column) {
  std::string_view name = column.name;
  if (name.starts_with("jobs.")) name.remove_prefix(5);
  std::string key;
  while (true) {
    const std::size_t dot = name.rfind('.');
    const std::string_view last = name.substr(dot + 1);
    key.insert(0, key_in_words(last, column.metric.unit) + (key.empty() ? "" : " "));
    name = name.substr(0, dot == std::string_view::npos ? 0 : dot);
    if (last != "p99" && last != "mean") return {shortened(name, 16), key};
  }
}

std::string mean_in_words(std::span<const double> samples, Unit unit) {
  const auto [count, mean, half_width] = estimate_mean(samples);
  return count == 0 ? "-" : human(mean, unit) + (half_width > 0 ? " \u00b1 " + human(half_width, unit) : "");
}

// "-9% to +21%", and the grade if it is not the best.
std::string trust_in_words(const DataTable& points, const DataColumn& result, std::size_t first, std::size_t runs) {
  const auto mean_of = [&](const DataColumn* column) {
    return estimate_mean(std::span(points.reals(column->name)).subspan(first, runs)).mean;
  };
  const auto [low, high, grade] = trust_columns(points, result.name);
  const std::string& word = points.texts(grade->name)[first];
  return listed({relative_interval(mean_of(&result), mean_of(low), mean_of(high)), word == "measured" ? "" : word});
}

// A row for each point; in a shard, for each run.
std::string point_table(const DataTable& points, std::size_t runs, const ResultColumns& results, bool names_job) {
  std::vector<TextRow> rows{{"", ""}, {"Point", ""}};
  const auto bounded = std::ranges::find_if(
      results, [&](const DataColumn* column) { return trust_columns(points, column->name).low != nullptr; });
  for (const DataColumn* column : results) {
    const auto [job, key] = result_heading(*column);
    rows[0].push_back(names_job ? job : "");
    rows[1].push_back(key);
  }
  if (bounded != results.end()) {
    rows[0].push_back(result_heading(**bounded).second);
    rows[1].emplace_back("80% interval");
  }
  const std::size_t count = points.rows() / runs;
  for (std::size_t first = 0; first < std::min(count, most_point_rows) * runs; first += runs) {
    TextRow& row = rows.emplace_back(TextRow{whole(points.integers("point")[first]), points.texts("label")[first]});
    for (const DataColumn* column : results)
      row.push_back(mean_in_words(std::span(points.reals(column->name)).subspan(first, runs), column->metric.unit));
    const std::string trust = bounded != results.end() ? trust_in_words(points, **bounded, first, runs) : "";
    row.push_back(listed({trust, point_trouble(points, first, runs)}));
  }
  if (std::ranges::all_of(rows.front(), &std::string::empty)) rows.erase(rows.begin());
  return text_table(rows, "rl" + std::string(results.size(), 'r') + 'l');
}

std::string point_tables(const SweepResult& result) {
  const DataTable& points = result.points;
  const std::size_t runs = result.shard.count == 1 ? result.identity.replications : 1;
  const std::vector<ResultColumns> tables = results_by_table(points);
  std::string text;
  for (const ResultColumns& results : tables) {
    text += '\n';
    if (tables.size() > 1 && !results.empty()) {
      const std::string_view job = job_and_path(results.front()->name).first;
      text += text_table({{job.empty() ? "The whole run" : fmt::format("Job {}", job)}});
    }
    text += point_table(points, runs, results, tables.size() == 1);
  }
  if (points.rows() > most_point_rows * runs) {
    std::int64_t troubled = 0;
    for (std::size_t first = most_point_rows * runs; first < points.rows(); first += runs)
      troubled += point_trouble(points, first, runs).empty() ? 0 : 1;
    text += fmt::format("... and {} more{}\n", (points.rows() / runs) - most_point_rows,
                        troubled > 0 ? fmt::format(", {} of them in trouble", troubled) : "");
  }
  if (runs > 1) text += "Each is the mean of the replications, \u00b1 its 95% confidence interval if they differ.\n";
  return text;
}

}  // namespace

std::string sweep_title(const SweepIdentity& identity, Shard shard) {
  std::string title = fmt::format("{}: {}", printable(identity.name), counted(identity.points, "point"));
  if (identity.replications > 1) title += " x " + counted(identity.replications, "replication");
  if (shard.count == 1) return title;
  return fmt::format("{}, of which shard {}/{} has {}", title, shard.index, shard.count,
                     counted(shard.size(identity.runs()), "run"));
}

std::string sweep_text(const SweepResult& result) {
  const std::vector<std::string>& statuses = result.points.texts("status");
  const std::int64_t bad = std::ssize(statuses) - std::ranges::count(statuses, "ok");
  std::string text = sweep_title(result.identity, result.shard);
  text += bad > 0 ? fmt::format("; {} without a result\n", counted(bad, "run")) : "\n";
  if (!statuses.empty()) text += point_tables(result);
  std::vector<TextRow> reasons;
  for (const std::string& remark : remarks_in(result.points, "reason", most_remarks)) reasons.push_back({remark});
  return reasons.empty() ? text : text + "\nWithout a result\n" + text_table(reasons, "l", 2);
}

std::vector<std::string> sweep_warnings(const SweepResult& result) {
  return remarks_in(result.points, "warnings", most_remarks);
}

}  // namespace clustersim
