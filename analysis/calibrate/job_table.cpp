// Measured step times and serving rates: a row for each run, with the job's keys that differ and its results.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/calibrate/experiment.h"
#include "scenarios/importers/csv.h"
#include "scenarios/keys/registries.h"
#include "scenarios/language/shape.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

struct MeasuredColumn {
  std::string_view figure;
  const char* kind;
  const char* quantity;  // its name without a unit
  Unit unit;
};

constexpr std::array<MeasuredColumn, 8> measured_columns{{
    {"step_time_s", "training", "step_time", Unit::seconds},
    {"tokens_per_s", "training", "tokens", Unit::per_second},
    {"samples_per_s", "training", "samples", Unit::per_second},
    {"output_tokens_per_s", "serving", "output_tokens", Unit::per_second},
    {"requests_per_s", "serving", "requests", Unit::per_second},
    {"tpot_s", "serving", "tpot", Unit::seconds},
    {"latency_s", "serving", "latency", Unit::seconds},
    {"ttft_s", "serving", "ttft", Unit::seconds},
}};
constexpr std::size_t job_name_column = measured_columns.size();  // and then come the job's keys

// A key's path, and what people's own tables call it.
std::vector<std::string> spellings_of_key(const std::string& path) {
  static const std::vector<std::vector<std::string>> spellings{{"parallel.tensor", "tp"},
                                                               {"parallel.pipeline", "pp"},
                                                               {"parallel.data", "dp"},
                                                               {"parallel.context", "cp"},
                                                               {"parallel.expert", "ep"},
                                                               {"global_batch", "gbs", "global_batch_size"},
                                                               {"micro_batch", "mbs", "micro_batch_size"},
                                                               {"seq_len", "seq_length"},
                                                               {"gpus", "num_gpus"}};
  const auto own = std::ranges::find_if(spellings, [&](const auto& names) { return names.front() == path; });
  return own != spellings.end() ? *own : std::vector{path};
}

void add_key_columns(std::vector<CsvColumn>& columns, const std::vector<Shape::Field>& fields,
                     const std::string& parent) {
  for (const Shape::Field& field : fields) {
    const std::string path = parent + field.rules.name;
    if (std::ranges::none_of(columns, [&](const CsvColumn& column) { return column.names.front() == path; })) {
      columns.push_back({spellings_of_key(path), false});
    }
    add_key_columns(columns, field.shape.fields, path + ".");
    for (const Shape::Variant& kind : field.shape.kinds) add_key_columns(columns, kind.fields, path + ".");
  }
}

std::vector<CsvColumn> job_table_columns() {
  std::vector<CsvColumn> columns;
  columns.reserve(job_name_column + 1);
  for (const MeasuredColumn& column : measured_columns) {
    const std::string name = column.quantity;
    columns.push_back(column.unit == Unit::per_second
                          ? CsvColumn{{name + "_per_s", name + "/s", name + "_per_sec", name + "_per_second"}, false}
                          : CsvColumn{{name}, false, CsvColumn::Holds::time});
  }
  columns.push_back({{"job"}, false});
  const Shape scenario = scenario_shape({});
  for (const Shape::Field& field : scenario.fields) {
    if (field.rules.name != "jobs") continue;
    const Shape& job = field.shape.item.front();
    add_key_columns(columns, job.fields, "");
    for (const Shape::Variant& kind : job.kinds) {
      if (std::ranges::count(measured_columns, kind.name, &MeasuredColumn::kind) > 0)
        add_key_columns(columns, kind.fields, "");
    }
  }
  return columns;
}

// A digit, a decimal mark, or a mark between thousands, which may be a space beyond ASCII.
bool belongs_in_number(char letter) {
  return std::string_view("0123456789.,' ").find(letter) != std::string_view::npos ||
         static_cast<unsigned char>(letter) > 127;
}

// If the row names no job, errors point at `column`.
const Job& job_of_row(const CsvReader& table, const std::vector<Job>& jobs, const std::string& kind,
                      std::size_t column) {
  const std::string named(table.text(job_name_column));
  try {
    return measured_job(jobs, kind, named, "a 'job' column");
  } catch (const InputError& error) {
    table.fail(named.empty() ? column : job_name_column, error.what());
  }
}

Experiment experiment_of_row(const CsvReader& table, const std::vector<CsvColumn>& columns,
                             const std::vector<Job>& jobs, const Overrides& overrides, std::size_t any_result) {
  std::string kind;
  std::vector<Experiment::Point> points;
  for (std::size_t column = 0; column < measured_columns.size(); ++column) {
    if (!table.is_known(column)) continue;
    const MeasuredColumn& measured = measured_columns.at(column);
    const double value = measured.unit == Unit::seconds ? table.duration(column).value : table.number(column);
    if (value == 0) table.fail(column, "a result must be above 0. Leave it empty if it was not measured");
    if (!points.empty() && kind != measured.kind) {
      table.fail(column,
                 fmt::format("this row has results of both {} and {}. Give each job a row", kind, measured.kind));
    }
    kind = measured.kind;
    points.push_back({std::string(measured.figure), value, {}, measured.unit});
    any_result = column;
  }
  if (points.empty()) table.fail(any_result, "this row has no measured result");

  const Job& job = job_of_row(table, jobs, kind, any_result);
  Experiment experiment = experiment_of_job(jobs, job, overrides);
  experiment.points = std::move(points);
  for (std::size_t column = job_name_column + 1; column < columns.size(); ++column) {
    const std::string_view cell = table.text(column);
    if (cell.empty()) continue;
    const bool is_number = is_digit(cell[0]) && std::ranges::all_of(cell, belongs_in_number);
    const std::string setting =
        columns[column].names.front() + "=" + (is_number ? fmt::to_string(table.number(column)) : std::string(cell));
    set_job_key(experiment, job, setting);
    experiment.title += " " + setting;
  }
  return experiment;
}

}  // namespace

std::vector<Experiment> read_job_table(const InputFile& file, const ScenarioSource& scenario,
                                       const Overrides& overrides, std::vector<std::string>& warnings) {
  constexpr std::size_t most_rows = 1000;
  const std::vector<CsvColumn> columns = job_table_columns();
  CsvReader table(file, columns);
  std::size_t result = 0;
  while (result < measured_columns.size() && !table.has(result)) ++result;
  if (result == measured_columns.size()) {
    std::vector<std::string_view> names;
    std::ranges::transform(measured_columns, std::back_inserter(names), &MeasuredColumn::figure);
    warnings.push_back(
        fmt::format("{}: skipped, since it is neither an nccl-tests log, nor the JSON of vllm bench serve, nor a table "
                    "with one of the columns {}",
                    file.name, fmt::join(names, ", ")));
    return {};
  }
  for (const std::string& name : table.unread_columns()) {
    warnings.push_back(fmt::format("{}: the column {} is no result and no key of a job, so it is ignored", file.name,
                                   in_quotes(name)));
  }

  const std::vector<Job> jobs = scenario.load(overrides).scenario.jobs;
  std::vector<Experiment> experiments;
  while (table.next_row()) {
    if (experiments.size() == most_rows) table.fail(result, fmt::format("a table may have {} rows", most_rows));
    experiments.push_back(experiment_of_row(table, columns, jobs, overrides, result));
    experiments.back().place = file_and_line(file, table.row_offset());
  }
  if (experiments.empty()) throw LocatedError(file, 0, "this table has a header and no rows");
  constexpr Seconds longest_result{60};
  table.refuse_day_fractions(longest_result);
  return experiments;
}

}  // namespace clustersim
