#include "analysis/sweep/result.h"

#include <fmt/core.h>

#include <utility>

#include "analysis/files/hdf5/file_writer.h"
#include "analysis/sweep/points.h"

namespace clustersim {
namespace {

std::vector<Figures> rows_as_figures(const DataTable& table) {
  std::vector<Figures> rows(table.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const DataColumn& column : table.columns) {
      std::visit([&](const auto& values) { rows[row].push_back({column.name, values[row]}); }, column.values);
    }
  }
  return rows;
}

}  // namespace

SweepResult sweep_result(SweepIdentity identity, Shard shard, DataTable swept, DataTable points,
                         const Registry<JobKind>& kinds) {
  attach_result_metrics(points, kinds);
  DataTable intervals = intervals_table(points, shard.count == 1 ? identity.replications : 1);
  return {std::move(identity), shard, std::move(swept), std::move(points), std::move(intervals)};
}

void write_sweep(const SweepResult& result, StagedFile& file) {
  FileWriter writer(file, sweep_format);
  for (const auto& [name, value, metric] : identity_figures(result.identity, result.shard)) {
    if (const auto* text = std::get_if<std::string>(&value)) writer.write_attribute(name, *text);
    if (const auto* number = std::get_if<std::int64_t>(&value)) writer.write_attribute(name, *number);
  }
  writer.write_text("scenario", result.identity.scenario);
  for (const DataTable* table : {&result.points, &result.swept, &result.intervals}) writer.write_table(*table);
  writer.commit();
}

SweepResult read_sweep_result(const StoredFile& file) {
  if (!file.is_sweep()) throw InputError(fmt::format("'{}' is the trace of one run, not a sweep.", file.path()));
  const auto number = [&](const std::string& name, std::int64_t least, std::int64_t most) {
    const std::int64_t value = file.integer_attribute(name).front();
    if (value < least || value > most) file.refuse_as_damaged(fmt::format("'{}' is {}", name, value));
    return value;
  };
  const std::int64_t shards = number("shard_count", 1, most_sweep_runs);
  SweepResult result{{file.text_attribute("name"), file.text("scenario"), file.text_attribute("fingerprint"),
                      file.integer_attribute("seed").front(), number("point_count", 1, most_sweep_runs),
                      number("replications", 1, most_sweep_runs)},
                     {number("shard", 0, shards - 1), shards},
                     file.read("swept"),
                     file.read("points"),
                     file.read("intervals")};
  if (std::cmp_not_equal(result.points.rows(), result.shard.size(result.identity.runs()))) {
    file.refuse_as_damaged("/points does not have a row for each run");
  }
  attach_result_metrics(result.points, builtin_job_kinds());
  return result;
}

Figures identity_figures(const SweepIdentity& identity, Shard shard) {
  return {{"name", identity.name},
          {"seed", identity.seed},
          {"fingerprint", identity.fingerprint},
          {"point_count", identity.points},
          {"replications", identity.replications},
          {"shard", shard.index},
          {"shard_count", shard.count}};
}

Figures sweep_summary(const SweepResult& result) {
  Figures summary = joined({{"format", 1}}, identity_figures(result.identity, result.shard));
  for (const DataTable* table : {&result.swept, &result.points, &result.intervals}) {
    summary.push_back({table->path, rows_as_figures(*table)});
  }
  return summary;
}

}  // namespace clustersim
