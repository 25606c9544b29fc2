#include "cli/summary/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/results/mean_estimate.h"
#include "analysis/sweep/points.h"
#include "cli/terminal/text.h"
#include "sim/results/wording.h"

namespace clustersim {
namespace {

constexpr std::size_t most_point_rows = 64;
constexpr std::size_t most_remarks = 5;

// Up to three results that say most about the kinds of job that ran.
std::vector<const DataColumn*> headline_results(const DataTable& points) {
  std::map<SweepRank, const DataColumn*> by_rank;  // of several jobs, the first
  for (const DataColumn& column : points.columns) {
    if (column.metric.sweep_rank != SweepRank::none) by_rank.emplace(column.metric.sweep_rank, &column);
  }
  std::vector<const DataColumn*> chosen;
  for (const auto& [rank, column] : by_rank) {
    if (chosen.size() < 3) chosen.push_back(column);
  }
  return chosen;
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

// Empty when all of these runs are ok, and so are their jobs.
std::string status_in_words(const DataTable& points, std::size_t first, std::size_t runs) {
  const auto statuses = std::span(points.texts("status")).subspan(first, runs);
  const auto good = static_cast<std::size_t>(std::ranges::count(statuses, "ok"));
  if (good == 0) return statuses.front();
  const std::string troubles = job_troubles(points, first, runs);
  return good < runs ? fmt::format("{} of {} ok{}{}", good, runs, troubles.empty() ? "" : "; ", troubles) : troubles;
}

// A row for each point; in a shard, for each run.
std::string point_table(const SweepResult& result) {
  const DataTable& points = result.points;
  const std::size_t runs = result.shard.count == 1 ? result.identity.replications : 1;
  const std::vector<const DataColumn*> results = headline_results(points);
  std::vector<TextRow> rows{{"", ""}, {"Point", ""}};
  const auto bounded = std::ranges::find_if(
      results, [&](const DataColumn* column) { return trust_columns(points, column->name).low != nullptr; });
  for (const DataColumn* column : results) {
    const auto [job, key] = result_heading(*column);
    rows[0].push_back(job);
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
    row.push_back(listed({trust, status_in_words(points, first, runs)}));
  }
  return text_table(rows, "rl" + std::string(results.size(), 'r') + 'l') +
         (count > most_point_rows ? fmt::format("... and {} more\n", count - most_point_rows) : "") +
         (runs > 1 ? "Each is the mean of the replications, \u00b1 its 95% confidence interval if they differ.\n" : "");
}

// The first few different texts of a column, each after the points that have it.
std::vector<std::string> remarks_in(const DataTable& points, std::string_view column) {
  std::vector<std::string_view> texts;
  std::map<std::string_view, std::vector<std::int64_t>> points_with;
  for (std::size_t row = 0; row < points.rows(); ++row) {
    const std::string& text = points.texts(column)[row];
    if (text.empty()) continue;
    std::vector<std::int64_t>& those = points_with[text];
    if (those.empty()) texts.push_back(text);
    const std::int64_t point = points.integers("point")[row];
    if (those.empty() || those.back() != point) those.push_back(point);
  }
  std::vector<std::string> remarks;
  for (const std::string_view text : std::span(texts).first(std::min(texts.size(), most_remarks))) {
    const std::vector<std::int64_t>& those = points_with[text];
    remarks.push_back(fmt::format("point {}{}: {}", those.front(),
                                  those.size() > 1 ? fmt::format(" and {} more", those.size() - 1) : "", text));
  }
  if (texts.size() > most_remarks) {
    remarks.push_back(fmt::format("{} more in the column '{}'", texts.size() - most_remarks, column));
  }
  return remarks;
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
  if (!statuses.empty()) text += '\n' + point_table(result);
  std::vector<TextRow> reasons;
  for (const std::string& remark : remarks_in(result.points, "reason")) reasons.push_back({remark});
  return reasons.empty() ? text : text + "\nWithout a result\n" + text_table(reasons, "l", 2);
}

std::vector<std::string> sweep_warnings(const SweepResult& result) { return remarks_in(result.points, "warnings"); }

}  // namespace clustersim
