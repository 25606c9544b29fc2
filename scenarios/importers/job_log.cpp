#include "scenarios/importers/job_log.h"

#include <fmt/core.h>

#include <cmath>

#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

// The columns that a user may name come first.
struct JobColumn {
  enum : std::uint8_t {
    user,
    submit,
    start,
    end,
    duration,
    gpus,
    limit,
    id,
    fallback_duration,
    tres,
    gpu_milli,
    requested,
    state,
    wait
  };
};

std::vector<CsvColumn> job_log_columns(const JobLogFormat& format) {
  std::vector<CsvColumn> columns = format.named_columns();
  const auto add = [&](std::vector<std::string> names, CsvColumn::Holds holds) {
    columns.push_back({std::move(names), false, holds});
  };
  add({"JobID", "JobIDRaw"}, CsvColumn::Holds::text);
  // In the Acme Kalos trace `duration` includes the wait, so it is used only when there is no start and end.
  add({"duration"}, CsvColumn::Holds::time);
  add({"AllocTRES", "ReqTRES", "AllocGRES"}, CsvColumn::Holds::text);
  add({"gpu_milli"}, CsvColumn::Holds::number);
  add({"requested_processors"}, CsvColumn::Holds::number);
  add({"state"}, CsvColumn::Holds::text);
  add({"wait", "wait_time"}, CsvColumn::Holds::time);
  return columns;
}

std::vector<std::string> column_names(std::string_view names) {
  const std::vector<std::string_view> words = split(names, " ");
  return {words.begin(), words.end()};
}

// The Standard Workload Format and Open XDMoD's sacct output have fixed columns and no header. Empty for other logs.
std::vector<std::string> implied_header(const InputFile& file) {
  const std::string_view text = file.text;
  std::size_t start = 0;
  while ((start = text.find_first_not_of(" \t\n", start)) < text.size() && (text[start] == ';' || text[start] == '#')) {
    start = text.find('\n', start);
  }
  if (start >= text.size()) return {};
  const std::string_view line = text.substr(start, std::min<std::size_t>(text.find('\n', start) - start, 100'000));
  if (text.substr(start + line.size()).starts_with("\n-----")) {
    throw LocatedError(file, start, "sacct cuts its values short in this layout. Run it with --parsable2");
  }
  if (!is_digit(line[0])) return {};
  if (line.find_first_not_of("0123456789.-+eE \t") == std::string_view::npos && split(line, " \t").size() == 18) {
    return column_names(
        "number submit wait run_time gpus cpu_time memory requested_processors time_limit requested_memory "
        "status user group program queue partition after think_time");
  }
  if (line.find('|') == std::string_view::npos) return {};
  // Open XDMoD's fields, in which the first date is the eleventh.
  const auto before_date = line.substr(0, line.find(':'));
  if (std::ranges::count(line, '|') < 25 || std::ranges::count(before_date, '|') != 10) {
    throw LocatedError(file, start,
                       "this table has no header. List its columns in the key 'header', as in sacct's --format: "
                       "header: [JobID, User, Submit, Start, End, AllocTRES]");
  }
  return column_names(
      "JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End Elapsed "
      "ExitCode State NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName");
}

// Slurm lists `gres/gpu=4`, and then the same GPUs again as `gres/gpu:a100=4`. Before 20.11 it wrote `gpu:a100:4`.
double gpus_in_tres(const CsvReader& table) {
  double typed = 0;
  const std::string tres = lower_case(table.text(JobColumn::tres));
  for (std::string_view item : split(tres, ", ")) {
    if (item.starts_with("gres/")) item.remove_prefix(5);
    if (!item.starts_with("gpu=") && !item.starts_with("gpu:")) continue;
    const std::optional<double> count = parse_number(item.substr(item.find_last_of("=:") + 1));
    if (!count || *count < 0) table.fail(JobColumn::tres, fmt::format("{} has no number of GPUs", in_quotes(item)));
    if (item.starts_with("gpu=")) return *count;
    typed += *count;
  }
  return typed;
}

class JobLogReader {
 public:
  using Column = JobColumn;

  JobLogReader(const InputFile& file, const JobLogFormat& format)
      : format_(format),
        table_(file, job_log_columns(format), format.header.empty() ? implied_header(file) : format.header),
        unit_(format.time_unit.value_or(Seconds{1})) {
    const auto need = [&](bool present, std::string_view column, std::string_view what) {
      if (present) return;
      table_.fail(Column::id,
                  fmt::format("the table has no column for {}. Name it: columns: {{{}: NAME}}", what, column));
    };
    need(table_.has(Column::submit) || table_.has(Column::start), "submit", "when a job was submitted");
    need(table_.has(Column::gpus) || table_.has(Column::tres), "gpus", "a job's GPUs, such as sacct's AllocTRES");
    need(table_.has(Column::duration) || table_.has(Column::fallback_duration) || has_span(), "run_time",
         "a job's run time, nor for its start and end");
  }

  JobLog read() {
    JobLog log;
    std::vector<Time> instants;
    for (; table_.next_row(); ++log.rows) {
      LoggedJob job;
      if (const std::optional<SkipReason> reason = read_row(job)) {
        ++log.skipped[static_cast<std::size_t>(*reason)];
        continue;
      }
      instants.push_back(table_.instant(table_.is_known(Column::submit) ? Column::submit : Column::start, unit_));
      log.jobs.push_back(std::move(job));
    }
    if (log.rows == 0) throw InputError("this log has a header but no jobs");
    if (log.jobs.empty()) throw InputError("this log has no job to replay: " + skipped_in_words(log));
    format_.refuse_day_numbers(table_, table_.has(Column::submit) ? Column::submit : Column::start, instants);
    put_in_order(log.jobs, &LoggedJob::submit, instants, format_.speed_up);
    return log;
  }

 private:
  bool has_span() const { return table_.has(Column::start) && table_.has(Column::end); }
  bool lacks(std::size_t column) const { return table_.has(column) && !table_.is_known(column); }

  // Slurm lists a job step such as 123.batch after its job, 123. In other logs a dot may be just part of an id.
  bool is_step() {
    const std::string_view id = table_.text(Column::id);
    const std::size_t point = id.find('.');
    if (point == std::string_view::npos) last_job_ = id;
    return point != std::string_view::npos && (table_.has(Column::tres) || id.substr(0, point) == last_job_);
  }

  std::optional<SkipReason> read_row(LoggedJob& job) {
    const std::string state = lower_case(table_.text(Column::state));
    if (is_step()) return SkipReason::step;
    if (lacks(Column::start) || state == "pending") return SkipReason::never_started;
    if (lacks(Column::end) || (!table_.has(Column::end) && (state == "running" || state == "suspended"))) {
      return SkipReason::unfinished;
    }
    if (!table_.is_known(Column::submit) && !table_.has(Column::start)) return SkipReason::no_submit_time;
    job.duration = run_time();
    if (job.duration <= Seconds{}) return SkipReason::no_run_time;
    job.gpus = gpus();
    if (job.gpus <= 0) return SkipReason::no_gpus;
    if (const std::optional<Seconds> wait = recorded_wait(); wait >= Seconds{}) job.wait = wait;
    if (table_.is_known(Column::user)) job.user = table_.text(Column::user);
    if (table_.is_known(Column::limit)) {
      const Seconds unit = table_.name(Column::limit) == "TimelimitRaw" ? Seconds{60} : unit_;
      // Schedulers let a job run a little over, and the log says how long it did run.
      const Seconds limit = table_.duration(Column::limit, unit);
      if (limit > Seconds{}) job.time_limit = std::max(limit, job.duration);
    }
    return std::nullopt;
  }

  Seconds run_time() {
    if (table_.is_known(Column::duration)) return table_.duration(Column::duration, unit_);
    if (has_span()) return (table_.instant(Column::end, unit_) - table_.instant(Column::start, unit_)).seconds();
    return table_.is_known(Column::fallback_duration) ? table_.duration(Column::fallback_duration, unit_) : Seconds{};
  }

  std::optional<Seconds> recorded_wait() {
    if (table_.is_known(Column::submit) && table_.is_known(Column::start)) {
      return (table_.instant(Column::start, unit_) - table_.instant(Column::submit, unit_)).seconds();
    }
    if (table_.is_known(Column::wait)) return table_.duration(Column::wait, unit_);
    return std::nullopt;
  }

  double gpus() const {
    const std::size_t column = table_.is_known(Column::gpus) ? Column::gpus : Column::requested;
    double count = table_.is_known(column) ? table_.number(column) : gpus_in_tres(table_);
    if (table_.is_known(Column::gpu_milli) && count == 1) count = table_.number(Column::gpu_milli) / 1000;
    count /= format_.units_per_gpu;
    if (count > 1e9) table_.fail(Column::gpus, "a job has at most 1,000,000,000 GPUs");
    return count > 1 ? std::ceil(count - 1e-9) : count;
  }

  const JobLogFormat& format_;
  CsvReader table_;
  Seconds unit_;
  std::string last_job_;
};

}  // namespace

JobLogFormat::JobLogFormat()
    : LogFormat({
          {{"user", "user_name", "user_id", "uid"}, false, CsvColumn::Holds::text},
          {{"submit", "submit_time", "submitted", "submitted_time", "submission_time", "creation_time", "arrival",
            "arrival_time"},
           false,
           CsvColumn::Holds::time},
          {{"start", "start_time", "started", "scheduled_time"}, false, CsvColumn::Holds::time},
          {{"end", "end_time", "ended", "finish_time", "deletion_time"}, false, CsvColumn::Holds::time},
          {{"run_time", "Elapsed", "ElapsedRaw"}, false, CsvColumn::Holds::time},
          {{"gpus", "gpu_num", "num_gpu", "num_gpus", "gpu_count", "n_gpus"}, false},
          {{"time_limit", "TimelimitRaw", "requested_time"}, false, CsvColumn::Holds::time},
      }) {}

JobLog read_job_log(const InputFile& file, const JobLogFormat& format) { return JobLogReader(file, format).read(); }

}  // namespace clustersim
