// The output of `sacct --json` and of slurmrestd's /slurmdb/jobs, by the JOB parser of Slurm's data_parser plugins.
#include <fmt/core.h>

#include "scenarios/importers/job_logs/json_jobs.h"
#include "scenarios/importers/job_logs/readers.h"
#include "scenarios/importers/job_logs/tres.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// 0 when it is not set. Newer versions write some numbers as {"set": true, "infinite": false, "number": 60}.
double slurm_number(const nlohmann::json& job, std::string_view path) {
  const nlohmann::json& field = json_at(job, path);
  if (field.is_null() || json_at(field, "set") == false || json_at(field, "infinite") == true) return 0;
  const std::optional<double> number = parse_number(json_text_at(field, field.is_object() ? "number" : ""));
  if (!number) throw InputError(fmt::format("'{}' must be a number", path));
  return *number < 0 || is_slurm_placeholder(*number) ? 0 : *number;
}

// Newer versions give a list: the base state, and its flags.
bool is_in_state(const nlohmann::json& job, JobRow::State wanted) {
  const nlohmann::json& current = json_at(job, "state/current");
  return std::ranges::any_of(
      current, [&](const nlohmann::json& state) { return state_named(json_text_at(state, "")) == wanted; });
}

std::string tres_as_text(const nlohmann::json& job) {
  std::string text;
  const bool has_allocation = !json_list_at(job, "tres/allocated").empty();
  for (const nlohmann::json& tres : json_list_at(job, has_allocation ? "tres/allocated" : "tres/requested")) {
    const std::string name = json_text_at(tres, "name");
    text += fmt::format("{}{}{}={},", json_text_at(tres, "type"), name.empty() ? "" : "/", name,
                        json_text_at(tres, "count"));
  }
  return text;
}

void read_sacct_times(const nlohmann::json& job, JobRow& row) {
  const double elapsed = slurm_number(job, "time/elapsed");
  const double end = slurm_number(job, "time/end");
  double start = slurm_number(job, "time/start");
  // The first versions with JSON wrote the eligible time as the start too.
  if (start == slurm_number(job, "time/eligible") && start > 0 && elapsed > 0)
    start = std::max(start, end - elapsed - slurm_number(job, "time/suspended"));
  row.submit = unix_time(slurm_number(job, "time/submission"));
  row.eligible = unix_time(slurm_number(job, "time/eligible"));
  row.start = unix_time(start);
  row.end = unix_time(end);
  if (!json_at(job, "time/elapsed").is_null()) row.run_time = std::min(Seconds{elapsed}, longest_time);
  row.job.time_limit = std::min(Seconds{60 * slurm_number(job, "time/limit")}, longest_time);
}

JobRow sacct_row(const nlohmann::json& job) {
  if (!json_at(job, "time").is_object())
    throw InputError("it has no 'time'. A log comes from 'sacct --json', and not from squeue or scontrol");
  JobRow row;
  const std::string cluster = json_text_at(job, "cluster");
  if (job.contains("job_id")) row.id = fmt::format("{} {}", cluster, slurm_number(job, "job_id"));
  if (const double leader = slurm_number(job, "het/job_id"); leader > 0)
    row.het_job = fmt::format("{} {}", cluster, leader);
  row.job.user = json_text_at(job, json_at(job, "user").is_null() ? "association/user" : "user");
  read_sacct_times(job, row);
  if (is_in_state(job, JobRow::State::requeued)) row.state = JobRow::State::requeued;
  // An end of 0 is that of a running job. One that is left out follows from the run time.
  const bool end_follows =
      json_at(job, "time/end").is_null() && row.run_time && !is_in_state(job, JobRow::State::running);
  if (!row.end && !end_follows) row.state = JobRow::State::running;
  if (!row.start) row.state = JobRow::State::pending;
  row.job.nodes = static_cast<int>(std::min(slurm_number(job, "allocation_nodes"), 1e9));
  read_named_tres(tres_as_text(job), row);
  return row;
}

}  // namespace

bool is_sacct_json(const InputFile& file) {
  return has_json_member(file, "jobs", '[') ||
         (has_json_member(file, "time", '{') && has_json_member(file, "tres", '{'));
}

void read_sacct_json(const InputFile& file, JobRows& rows) {
  each_json_job(file, [&](const nlohmann::json& job) {
    JobRow row = sacct_row(job);
    if (row.job.gpus > 0 || row.shards > 0) {
      for (const char* field : {"cluster", "partition", "qos", "constraints"})
        rows.pass_over(field, json_text_at(job, field));
      rows.pass_over("reservation", json_text_at(job, "reservation/name"));
      rows.pass_over("priority", json_text_at(job, "priority") + json_text_at(job, "priority/number"));
    }
    rows.add(std::move(row));
  });
}

}  // namespace clustersim
