#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/report/charts.h"
#include "analysis/report/page_wording.h"
#include "analysis/results/mean_estimate.h"
#include "analysis/sweep/points.h"

namespace clustersim {
namespace {

constexpr std::size_t most_charted_results = 600;
constexpr std::size_t most_charted_points = 1500;
constexpr std::size_t most_charted_means = 80'000;

struct ChartedResult {
  const DataColumn* column;
  std::size_t replications;
  TrustColumns trust;

  MeanEstimate at(std::size_t point) const { return of(*column, point); }
  MeanEstimate of(const DataColumn& numbers, std::size_t point) const {
    const auto& values = std::get<std::vector<double>>(numbers.values);
    return estimate_mean(std::span(values).subspan(point * replications, replications));
  }
};

// The first of a point's runs that has one.
std::string_view first_remark(const DataTable& points, std::string_view column, std::size_t first, std::size_t runs) {
  const auto remarks = std::span(points.texts(column)).subspan(first, runs);
  const auto found = std::ranges::find_if_not(remarks, &std::string::empty);
  return found == remarks.end() ? std::string_view() : *found;
}

// "ttft, p99" for "ttft_s.p99".
std::string path_in_words(std::string_view path, Unit unit) {
  const std::size_t dot = path.find('.');
  const std::string first = key_in_words(path.substr(0, dot), unit);
  return dot == std::string_view::npos ? first : first + ", " + path_in_words(path.substr(dot + 1), unit);
}

// The extremes are of all points that are not in trouble, also when only a sample of them is drawn.
void describe_result(ChartTable& columns, const ChartedResult& result, const DataTable& points,
                     const std::vector<std::string>& troubles) {
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  std::size_t least_at = 0;
  std::size_t most_at = 0;
  std::int64_t known = 0;
  for (std::size_t point = 0; point < troubles.size(); ++point) {
    if (!troubles[point].empty()) continue;
    const double mean = result.at(point).mean;
    known += std::isnan(mean) ? 0 : 1;
    if (mean < least) std::tie(least, least_at) = std::pair(mean, point);
    if (mean > most) std::tie(most, most_at) = std::pair(mean, point);
  }
  const auto warned = [&](std::size_t point) {
    return !first_remark(points, "warnings", point * result.replications, result.replications).empty();
  };
  const auto label = [&](std::size_t point) {
    return points.texts("label")[point * result.replications] + (warned(point) ? " (has a warning)" : "");
  };
  const auto& [name, units, description, values, metric] = *result.column;
  const auto [job, path] = job_and_path(name);
  const std::string_view currency =
      points.find("cost.currency") != nullptr ? first_remark(points, "cost.currency", 0, points.rows()) : "";
  // An extreme with a warning is not called the best.
  const Better better = warned(metric.better == Better::more ? most_at : least_at) ? Better::neither : metric.better;
  columns.add({name, "result", metric.unit == Unit::none ? units : page_scale(metric, currency), job,
               metric.headline.title.empty() ? path_in_words(path, metric.unit) : std::string(metric.headline.title),
               std::int64_t{metric.headline.place}, static_cast<std::int64_t>(better), least, label(least_at), most,
               label(most_at), known});
}

// Every job keeps its headlines and its end, however many jobs there are.
bool is_detail_of_job(const DataColumn& column) {
  const auto [job, path] = job_and_path(column.name);
  return !job.empty() && column.metric.headline.place == 0 && path != "end_s";
}

// All of them, or a scattered sample, since an even one could miss whole values of a grid.
std::vector<std::size_t> charted_points(std::size_t count, std::size_t most) {
  const std::size_t stride = scattering_stride(static_cast<std::int64_t>(count));
  std::vector<std::size_t> points(std::min(count, most));
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = i * stride % count;
  std::ranges::sort(points);
  return points;
}

// How many runs of each job have each grade.
ChartTable grade_table(const DataTable& points) {
  ChartTable table("grades", {"job", "grade", "runs"});
  for (const DataColumn& column : points.columns) {
    const auto [job, path] = job_and_path(column.name);
    if (path != "evidence.grade") continue;
    std::map<std::string_view, std::int64_t> counts;
    for (const std::string& grade : points.texts(column.name)) ++counts[grade];
    counts.erase("");
    for (const auto& [grade, runs] : counts) table.add({job, grade, runs});
  }
  return table;
}

}  // namespace

std::vector<ChartTable> sweep_charts(const SweepResult& sweep) {
  const DataTable& points = sweep.points;
  const auto replications = static_cast<std::size_t>(sweep.identity.replications);
  ChartTable columns("columns", {"name", "role", "scale", "job", "title", "place", "better", "least", "least_at",
                                 "most", "most_at", "points"});
  std::vector<const DataColumn*> settings{points.find("case")};
  if (settings.front() != nullptr) columns.add({"case", "grid", "1"});
  for (std::size_t i = 0; i < sweep.swept.rows(); ++i) {
    const DataColumn* column = settings.emplace_back(points.find(sweep.swept.texts("column")[i]));
    if (column != nullptr) columns.add({column->name, sweep.swept.texts("design")[i], column->units});
  }
  std::erase(settings, nullptr);

  std::vector<std::string> names{"point", "label", "runs", "reason", "warnings", "trouble"};
  for (const DataColumn* column : settings) names.push_back(column->name);
  std::vector<std::string> troubles(points.rows() / replications);
  for (std::size_t point = 0; point < troubles.size(); ++point)
    troubles[point] = point_trouble(points, point * replications, replications);
  std::int64_t results_left_out = 0;
  std::vector<ChartedResult> results;
  for (const DataColumn& column : points.columns) {
    if (!OutcomeColumns::is_result(column) || !std::holds_alternative<std::vector<double>>(column.values)) continue;
    if (job_and_path(column.name).second.starts_with("interval.")) continue;
    if (results.size() >= most_charted_results && is_detail_of_job(column)) {
      ++results_left_out;
      continue;
    }
    const ChartedResult& result = results.emplace_back(&column, replications, trust_columns(points, column.name));
    describe_result(columns, result, points, troubles);
    names.insert(names.end(), {column.name, column.name + " half_width"});
    if (result.trust.low != nullptr) names.insert(names.end(), {column.name + " low", column.name + " high"});
  }

  ChartTable table("points", std::move(names));
  const std::size_t most =
      std::clamp<std::size_t>(most_charted_means / (results.size() + settings.size() + 1), 1, most_charted_points);
  for (const std::size_t point : charted_points(points.rows() / replications, most)) {
    const std::size_t first = point * replications;
    const std::int64_t runs = std::ranges::count(std::span(points.texts("status")).subspan(first, replications), "ok");
    std::vector<Cell> row{points.integers("point")[first],
                          points.texts("label")[first],
                          runs,
                          first_remark(points, "reason", first, replications),
                          first_remark(points, "warnings", first, replications),
                          troubles[point]};
    for (const DataColumn* column : settings) row.push_back(column->cell(first));
    for (const ChartedResult& result : results) {
      const MeanEstimate estimate = result.at(point);
      row.insert(row.end(), {estimate.mean, estimate.half_width});
      if (result.trust.low == nullptr) continue;
      row.insert(row.end(), {result.of(*result.trust.low, point).mean, result.of(*result.trust.high, point).mean});
    }
    table.add(row);
  }
  ChartTable counts("counts", {"troubled", "results_left_out"});
  counts.add({std::ssize(troubles) - std::ranges::count(troubles, ""), results_left_out});
  return {columns, table, grade_table(points), counts};
}

}  // namespace clustersim
