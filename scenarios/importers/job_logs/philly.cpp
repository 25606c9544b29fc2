// The cluster_job_log of Microsoft's Philly trace, as github.com/msr-fiddle/philly-traces describes it.
#include <fmt/core.h>

#include "scenarios/importers/job_logs/json_jobs.h"
#include "scenarios/importers/job_logs/readers.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::optional<Time> philly_time(const nlohmann::json& object, std::string_view key) {
  const std::string text = json_text_at(object, key);
  if (text.empty() || text == "None") return std::nullopt;
  const std::optional<Time> time = parse_date(text);
  if (!time) throw InputError(fmt::format("'{}' must be a date, not {}", key, in_quotes(text)));
  return time;
}

// Each attempt is a row.
void read_philly_job(const nlohmann::json& job, JobRows& rows) {
  if (!job.contains("attempts")) throw InputError("it has no 'attempts'");
  const nlohmann::json& attempts = json_list_at(job, "attempts");
  if (attempts.empty()) rows.skip(SkipReason::never_started);
  for (const nlohmann::json& attempt : attempts) {
    JobRow row{.job = {.user = json_text_at(job, "user")},
               .state = JobRow::State::requeued,
               .id = json_text_at(job, "jobid"),
               .submit = philly_time(job, "submitted_time"),
               .start = philly_time(attempt, "start_time"),
               .end = philly_time(attempt, "end_time")};
    if (&attempt == &attempts.back()) row.state = JobRow::State::ended;
    if (!row.end) row.state = JobRow::State::running;
    if (!row.start) row.state = JobRow::State::pending;
    for (const nlohmann::json& server : json_list_at(attempt, "detail")) {
      const std::size_t gpus = json_list_at(server, "gpus").size();
      row.job.gpus += static_cast<double>(gpus);
      row.job.nodes += gpus > 0 ? 1 : 0;
    }
    rows.pass_over("vc", json_text_at(job, "vc"));
    rows.add(std::move(row));
  }
}

}  // namespace

bool is_philly_log(const InputFile& file) {
  return has_json_member(file, "attempts", '[') && file.text.find("\"submitted_time\"") != std::string::npos;
}

void read_philly_log(const InputFile& file, JobRows& rows) {
  each_json_job(file, [&](const nlohmann::json& job) { read_philly_job(job, rows); });
}

}  // namespace clustersim
