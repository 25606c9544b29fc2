#include "analysis/sweep/points.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>
#include <span>

#include "analysis/results/summary.h"
#include "scenarios/keys/sweep_range.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

constexpr std::string_view result_description = "A result, named by its path in the JSON summary";
constexpr std::string_view result_prefix = "result.";  // before one that has the name of a swept path

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> status_columns{
    {{"status", "ok, invalid or failed"}, {"reason", "Why it is not ok"}, {"warnings", "The run's, a line each"}}};

std::string value_in_words(const Tree& value) {
  // In a list, a map stays on one line.
  const std::string list = to_yaml(*make_list({{"", std::make_shared<const Tree>(value)}}));
  return value.is_scalar() ? value.text : list.substr(1, list.size() - 3);
}

// The fewest last keys that tell the path from the others.
std::string short_path(const Sweep& sweep, const Sweep::Path& path) {
  std::string name;
  for (const std::string& key : std::views::reverse(path.keys)) {
    name.insert(0, path_part(key) + (name.empty() ? "" : "."));
    const auto ends_so = [&](const Sweep::Path& other) { return other.name.ends_with('.' + name); };
    if (std::ranges::count_if(sweep.paths, ends_so) <= 1) break;
  }
  return name;
}

// What all values of a swept path have in common, so that every shard gives its column the same type.
struct SweptValues {
  std::map<const Tree*, double> numbers;  // only looked up
  std::vector<std::string> units;
  bool numeric = true;
  bool whole = true;

  void add(const Tree& value) {
    const std::optional<Amount> amount = amount_in(value);
    numeric = numeric && amount;
    if (!amount) return;
    numbers[&value] = amount->value;
    const bool bare = amount->units == "1";
    whole = whole && bare && amount->value == std::floor(amount->value) && std::abs(amount->value) < 9e15;
    if (bare && amount->value == 0) return;  // goes with any unit
    if (units.empty() || units.back() != amount->units) units.push_back(amount->units);
  }
};

DataColumn swept_column(const Sweep& sweep, std::size_t path, const std::vector<TreePtr>& rows) {
  // A case may leave the path out, and integers have no NaN.
  SweptValues all{.whole = sweep.paths[path].design != "cases"};
  for (const Sweep::Axis& axis : sweep.axes) {
    for (const Sweep::Step& step : axis) {
      const auto setting = std::ranges::find(step.settings, path, &Sweep::Setting::path);
      if (setting != step.settings.end()) all.add(*setting->value);
    }
  }

  DataColumn column{sweep.paths[path].name, "1", "The value of this path in the scenario"};
  const auto fill = [&](const auto& value_of) {
    std::vector<decltype(value_of(nullptr))> values(rows.size());
    std::ranges::transform(rows, values.begin(), value_of);
    column.values = std::move(values);
  };
  if (!all.numeric || all.units.size() > 1) {
    fill([](const TreePtr& value) { return value ? value_in_words(*value) : ""; });
  } else if (all.whole) {
    fill([&](const TreePtr& value) { return static_cast<std::int64_t>(all.numbers.at(value.get())); });
  } else {
    fill([&](const TreePtr& value) { return value ? all.numbers.at(value.get()) : not_known; });
    if (!all.units.empty() && all.units.front() != "%") column.units = all.units.front();
  }
  return column;
}

void flatten_into(Figures& flat, const Figures& figures, const std::string& prefix) {
  for (const auto& [key, value, metric] : figures) {
    const std::string name = prefix + path_part(key);
    const auto* real = std::get_if<double>(&value);
    if (real != nullptr && std::isfinite(*real)) flat.push_back({name, *real});
    if (const auto* whole = std::get_if<std::int64_t>(&value)) flat.push_back({name, static_cast<double>(*whole)});
    if (const auto* yes = std::get_if<bool>(&value)) flat.push_back({name, *yes ? 1.0 : 0.0});
    if (const auto* text = std::get_if<std::string>(&value)) flat.push_back({name, *text});
    if (const auto* inner = std::get_if<Figures>(&value)) flatten_into(flat, *inner, name + '.');
  }
}

// The figure of a listing that a column is named after. A name that the user chose may have dots.
const Figure* listed_as(const Figures& listing, std::string_view column) {
  for (const Figure& figure : listing) {
    if (figure.key == column) return &figure;
    const auto* inner = std::get_if<Figures>(&figure.value);
    for (auto dot = column.find('.'); inner != nullptr && dot != std::string::npos; dot = column.find('.', dot + 1)) {
      if (figure.key != Metrics::any_name && figure.key != column.substr(0, dot)) continue;
      if (const Figure* found = listed_as(*inner, column.substr(dot + 1))) return found;
    }
  }
  return nullptr;
}

// What this result of a job says against its other results, if anything.
std::string_view trouble_in(const DataColumn& column, std::size_t row) {
  const Cell cell = column.cell(row);
  if (const auto* number = std::get_if<double>(&cell)) {
    if (column.name.ends_with(".rejected")) return *number > 0 ? "has jobs that can never run" : "";
    const auto& [when, text, brief] = column.metric.fault;
    if (*number != (when ? 1 : 0)) return "";
    return brief.empty() ? text : brief;
  }
  const auto* status = column.name.ends_with(".status") ? std::get_if<std::string_view>(&cell) : nullptr;
  if (status == nullptr || *status == "completed") return "";
  return *status == "running" ? "still running" : *status;
}

std::string job_troubles(const DataTable& points, std::size_t first, std::size_t runs) {
  constexpr std::string_view prefix = "jobs.";
  constexpr int most = 3;
  std::string troubles;
  int named = 0;
  for (const DataColumn& column : points.columns) {
    const std::string_view name = column.name;
    if (!name.starts_with(prefix) || !OutcomeColumns::is_result(column)) continue;
    const std::size_t dot = name.rfind('.');
    // Those of a stream or a replay. Requests that a service rejects count against its SLO.
    const bool counts_rejected_jobs =
        name.ends_with(".rejected") && points.find(fmt::format("{}.submitted", name.substr(0, dot))) != nullptr;
    if (column.metric.fault.text.empty() && !name.ends_with(".status") && !counts_rejected_jobs) continue;
    std::map<std::string_view, std::size_t> counts;
    for (std::size_t row = first; row < first + runs; ++row) ++counts[trouble_in(column, row)];
    counts.erase("");
    for (const auto& [trouble, count] : counts) {
      if (named++ == most) return troubles + "; ...";
      troubles += fmt::format("{}{}: {}{}", named > 1 ? "; " : "", name.substr(prefix.size(), dot - prefix.size()),
                              trouble, count < runs ? fmt::format(" in {} of {} runs", count, runs) : "");
    }
  }
  return troubles;
}

}  // namespace

std::vector<DataColumn> design_columns(const Sweep& sweep, Shard shard) {
  const std::int64_t rows = shard.size(sweep.points() * sweep.replications);
  DataTable design{.columns = {{"point", "1", "The point, from 0", std::vector<std::int64_t>{}},
                               {"replication", "1", "The replication, from 0", std::vector<std::int64_t>{}},
                               {"seed", "1", "The run's seed", std::vector<std::int64_t>{}},
                               {"label", "1", "The point's case and values, in words", std::vector<std::string>{}},
                               {"case", "1", "The case's label", std::vector<std::string>{}}}};
  std::vector<std::vector<TreePtr>> values(sweep.paths.size(), std::vector<TreePtr>(rows));
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t point = shard.run(row) / sweep.replications;
    const std::int64_t replication = shard.run(row) % sweep.replications;
    const Sweep::Step step = sweep.at(point);
    std::string label = step.label;
    for (const auto& [path, value, place] : step.settings) {
      values[path][row] = value;
      if (sweep.paths[path].design == "cases") continue;
      label += fmt::format("{}{}={}", label.empty() ? "" : ", ", short_path(sweep, sweep.paths[path]),
                           value_in_words(*value));
    }
    const auto seed = static_cast<std::int64_t>(sweep.seed_of(point, replication));
    design.add_row({point, replication, seed, label, step.label});
  }
  if (!sweep.has_cases()) design.columns.pop_back();
  for (std::size_t path = 0; path < sweep.paths.size(); ++path) {
    if (sweep.paths[path].name != "seed") design.columns.push_back(swept_column(sweep, path, values[path]));
  }
  return std::move(design.columns);
}

DataTable swept_table(const Sweep& sweep) {
  DataTable table{"swept", "One path that the sweep varies"};
  table.columns = {{"column", "1", "Its column in /points", std::vector<std::string>{}},
                   {"design", "1", "cases, grid or latin_hypercube", std::vector<std::string>{}}};
  for (const Sweep::Path& path : sweep.paths) table.add_row({path.name, path.design});
  return table;
}

Figures flat_results(const Figures& summary) {
  Figures flat;
  flatten_into(flat, summary, "");
  std::erase_if(flat, [](const Figure& figure) {
    return figure.key == "format" || figure.key == "name" || figure.key == "seed" ||
           figure.key.starts_with("standing.") || figure.key.find(".evidence.features.") != std::string::npos ||
           (figure.key.starts_with("accuracy.") && !figure.key.ends_with(".left_out"));
  });
  return flat;
}

std::string_view result_path(std::string_view name) {
  return name.starts_with(result_prefix) ? name.substr(result_prefix.size()) : name;
}

std::pair<std::string_view, std::string_view> job_and_path(std::string_view column) {
  column = result_path(column);
  if (!column.starts_with("jobs.")) return {"", column};
  column.remove_prefix(column.find('.') + 1);
  const std::size_t dot = column.find('.', column.starts_with('"') ? column.rfind('"') : 0);
  return {column.substr(0, dot), column.substr(dot + 1)};
}

TrustColumns trust_columns(const DataTable& points, std::string_view result) {
  constexpr std::string_view prefix = "jobs.";
  result = result_path(result);
  if (!result.starts_with(prefix)) return {};
  // A name with a dot is quoted.
  const std::size_t dot = result.find('.', std::max(result.rfind('"') + 1, prefix.size()));
  const auto beside = [&](std::string_view group, std::string_view path) {
    return points.find(fmt::format("{}.{}{}", result.substr(0, dot), group, path));
  };
  return {beside("interval.low", result.substr(dot)), beside("interval.high", result.substr(dot)),
          beside("evidence.grade", "")};
}

void attach_result_metrics(DataTable& points, const Registry<JobKind>& kinds) {
  constexpr std::string_view ending = ".kind";
  Figures listing = listed_summary();
  for (const DataColumn& column : points.columns) {
    const std::string_view name = result_path(column.name);
    const auto* texts = std::get_if<std::vector<std::string>>(&column.values);
    if (texts == nullptr || !name.starts_with("jobs.") || !name.ends_with(ending)) continue;
    // A job may be of another kind in each case.
    for (const std::string& kind : std::set(texts->begin(), texts->end()))
      listing.push_back(
          {std::string(name.substr(0, name.size() - ending.size())), listed_job(blank_workload(kinds, kind))});
  }
  for (DataColumn& column : points.columns) {
    const Figure* declared = OutcomeColumns::is_result(column) ? listed_as(listing, result_path(column.name)) : nullptr;
    if (declared == nullptr) continue;
    column.metric = declared->metric;
    column.units = symbol_of(column.metric.unit);
  }
}

std::string point_trouble(const DataTable& points, std::size_t first, std::size_t runs) {
  const auto statuses = std::span(points.texts("status")).subspan(first, runs);
  const auto good = static_cast<std::size_t>(std::ranges::count(statuses, "ok"));
  if (good == 0) return statuses.front();
  const std::string troubles = job_troubles(points, first, runs);
  return good < runs ? fmt::format("{} of {} ok{}{}", good, runs, troubles.empty() ? "" : "; ", troubles) : troubles;
}

std::vector<std::string> remarks_in(const DataTable& points, std::string_view column, std::size_t most) {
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
  for (const std::string_view text : std::span(texts).first(std::min(texts.size(), most))) {
    const std::vector<std::int64_t>& those = points_with[text];
    remarks.push_back(fmt::format("point {}{}: {}", those.front(),
                                  those.size() > 1 ? fmt::format(" and {} more", those.size() - 1) : "", text));
  }
  if (texts.size() > most) {
    remarks.push_back(fmt::format("{} more in the column '{}'", texts.size() - most, column));
  }
  return remarks;
}

void OutcomeColumns::set(std::size_t row, const std::string& name, const Cell& cell) {
  const auto* number = std::get_if<double>(&cell);
  const auto* text = std::get_if<std::string_view>(&cell);
  if ((number == nullptr || std::isnan(*number)) && (text == nullptr || text->empty())) return;
  Cells& cells = columns_[std::string(result_path(name))];
  if (number != nullptr) {
    cells.numbers.resize(rows_, not_known);
    cells.numbers.at(row) = *number;
  } else {
    cells.texts.resize(rows_);
    cells.texts.at(row) = *text;
  }
}

void OutcomeColumns::set(std::size_t row, const Figures& outcome) {
  for (const auto& [name, value, metric] : outcome) {
    if (const auto* number = std::get_if<double>(&value)) set(row, name, *number);
    if (const auto* text = std::get_if<std::string>(&value)) set(row, name, *text);
  }
}

void OutcomeColumns::set(Shard shard, const DataColumn& column) {
  const auto rows = static_cast<std::int64_t>(rows_);
  for (std::int64_t row = 0; row < shard.size(rows); ++row) set(shard.run(row), column.name, column.cell(row));
  columns_[std::string(result_path(column.name))].units = column.units;
}

// A result that is text in any run is text in all.
DataColumn::Values OutcomeColumns::values_of(Cells cells) const {
  if (cells.texts.empty() && !cells.numbers.empty()) return std::move(cells.numbers);
  cells.texts.resize(rows_);
  for (std::size_t row = 0; row < cells.numbers.size(); ++row) {
    if (!std::isnan(cells.numbers[row])) cells.texts[row] = fmt::format("{}", cells.numbers[row]);
  }
  return std::move(cells.texts);
}

DataTable OutcomeColumns::points_table(std::vector<DataColumn> design) && {
  DataTable table{"points", "One run: a replication of a point", std::move(design)};
  for (const auto& [key, description] : status_columns) {
    const std::string name(key);
    table.columns.push_back({name, "1", std::string(description), values_of(std::move(columns_[name]))});
    columns_.erase(name);
  }
  for (auto& [name, cells] : columns_) {
    table.columns.push_back({table.find(name) != nullptr ? std::string(result_prefix) + name : name, cells.units,
                             std::string(result_description), values_of(std::move(cells))});
  }
  return table;
}

bool OutcomeColumns::is_result(const DataColumn& column) { return column.description == result_description; }

bool OutcomeColumns::holds(const DataColumn& column) {
  return is_result(column) || std::ranges::any_of(status_columns, [&](auto own) { return own.first == column.name; });
}

}  // namespace clustersim
