#pragma once

#include <map>
#include <set>

#include "scenarios/importers/job_logs/job_log.h"

namespace clustersim {

// A later time counts from 1970, and an earlier one from the start of its log.
inline constexpr Seconds earliest_unix_time{1e8};

// One record of a log, in the terms that all layouts share.
struct JobRow {
  enum class State : std::uint8_t { ended, pending, running, requeued };

  LoggedJob job;  // as far as the record gives it. Its `gpus` are in the log's units, and for one of the `instances`.
  double instances = 1;
  double shards = 0;
  State state = State::ended;
  bool began_before_log = false;
  std::string id;
  std::string het_job;  // the id of the heterogeneous job that it is a component of
  std::optional<Time> submit, eligible, start, end;
  std::optional<Seconds> run_time;
};

// What a state of Slurm's means for a replay.
JobRow::State state_named(std::string_view state);
// Seconds since 1970, as Slurm and PBS write them: 0 is none, and so are the two largest numbers of 32 bits.
std::optional<Time> unix_time(double seconds);
bool is_slurm_placeholder(double number);

// Takes the records of a log from its reader, and makes a JobLog of them.
class JobRows {
 public:
  explicit JobRows(const JobLogFormat& format) : format_(format) {}

  const JobLogFormat& format() const { return format_; }

  void add(JobRow row);  // throws InputError
  void skip(SkipReason reason);
  // A field that a scheduler heeds and a replay does not. It gets a warning if it differs between jobs.
  void pass_over(std::string_view field, std::string_view value);
  void warn_of_unused(const std::string& field) { unused_.insert(field); }
  void warn(std::string text) { log_.warnings.push_back(std::move(text)); }

  JobLog finish();

  bool has_unique_ids = true;     // so a job that starts twice at one time is listed twice
  bool is_cut_to_window = false;  // it leaves blank the times before its first and after its last

 private:
  bool keeps(JobRow& row);
  void close_open_rows();
  void share_out_shards();

  const JobLogFormat& format_;
  JobLog log_;
  std::vector<JobRow> rows_, open_rows_;  // the latter lack a start or an end
  Time earliest_ = Time::never(), latest_;
  std::map<std::string, std::string, std::less<>> first_values_;
  std::set<std::string> unused_;
  std::int64_t limited_ = 0, far_over_limit_ = 0;  // jobs
};

}  // namespace clustersim
