// sacct's tables, Slurm's database, the Standard Workload Format, and any table with named columns.
#include <fmt/core.h>

#include <cmath>

#include "scenarios/importers/job_logs/job_columns.h"
#include "scenarios/importers/job_logs/readers.h"
#include "scenarios/importers/job_logs/tres.h"
#include "scenarios/text/input_file.h"
#include "sim/results/metrics.h"

namespace clustersim {
namespace {

// The base states and the flags of slurm.h, which the database keeps.
JobRow::State state_numbered(double number) {
  constexpr unsigned node_fail = 7;
  constexpr unsigned preempted = 8;
  constexpr unsigned requeue_or_resizing = 0x400U | 0x2000U;
  const auto state = static_cast<unsigned>(std::clamp(number, 0.0, 1e9));
  const bool may_return = state == node_fail || state == preempted || (state & requeue_or_resizing) != 0;
  return may_return ? JobRow::State::requeued : JobRow::State::ended;
}

class JobTableReader {
 public:
  using Column = JobColumn;

  JobTableReader(const InputFile& file, JobRows& rows)
      : rows_(rows),
        format_(rows.format()),
        columns_(job_log_columns(format_)),
        table_(file, columns_, format_.header.empty() ? implied_header(file) : format_.header),
        tres_(file, format_.gpu_tres),
        unit_(format_.time_unit.value_or(Seconds{1})) {
    const auto need = [&](bool present, std::string_view column, std::string_view what) {
      if (present) return;
      table_.fail(Column::id,
                  fmt::format("the table has no column for {}. Name it: columns: {{{}: NAME}}", what, column));
    };
    need(table_.has(Column::submit) || table_.has(Column::start), "submit", "when a job was submitted");
    need(table_.has(Column::gpus) || has_tres() || table_.has(Column::gpu_percent) ||
             (table_.has(Column::gpus_per_instance) && table_.has(Column::instances)) ||
             (table_.has(Column::gpus_per_node) && table_.has(Column::nodes)),
         "gpus", "a job's GPUs, such as sacct's AllocTRES");
    need(table_.has(Column::duration) || table_.has(Column::fallback_duration) || has_span(), "run_time",
         "a job's run time, nor for its start and end");
    rows.has_unique_ids = has_tres();
    // A pod that has not been deleted still holds its GPUs.
    rows.is_cut_to_window = table_.has(Column::end) && table_.name(Column::end) == "deletion_time";
  }

  void read() {
    std::vector<Time> instants;
    bool has_rows = false;
    for (; table_.next_row(); has_rows = true) {
      if (is_step()) {
        rows_.skip(SkipReason::step);
        continue;
      }
      JobRow row = read_row();
      for (const std::optional<Time>& time : {row.submit, row.eligible, row.start, row.end}) {
        if (time) instants.push_back(*time);
      }
      if (row.job.gpus > 0 || row.shards > 0) note_unused_columns();
      blaming(table_.has(Column::gpus) ? Column::gpus : Column::tres, [&] { rows_.add(std::move(row)); });
    }
    if (!has_rows) throw InputError("this log has a header but no jobs");
    const std::size_t clock = table_.has(Column::submit) ? Column::submit : Column::start;
    if (const auto doubt = format_.refuse_day_numbers(table_, clock, instants)) rows_.warn(*doubt);
    if (2 * in_other_unit_ > with_both_lengths_) {
      throw InputError(
          fmt::format("most run times in '{}' are far from the time between start and end, so they are in another "
                      "unit. End the column's name with it, such as '(min)', '(h)' or '(d)'",
                      table_.name(Column::duration)));
    }
    if (has_node_without_gpu_) {
      rows_.warn(fmt::format(
          "its log has jobs with fewer GPUs than nodes. If '{}' is for each node, call that column 'gpus_per_node'",
          table_.name(Column::gpus)));
    }
    if (const std::optional<std::string> warning = tres_.warning()) rows_.warn(*warning);
  }

 private:
  bool has_span() const { return table_.has(Column::start) && table_.has(Column::end); }
  bool has_tres() const { return table_.has(Column::tres) || table_.has(Column::gres); }
  // MySQL exports a null as \N.
  bool knows(std::size_t column) const {
    return table_.has(column) && table_.is_known(column) && table_.text(column) != "\\N";
  }
  std::string_view text(std::size_t column) const { return knows(column) ? table_.text(column) : ""; }
  bool is_placeholder(std::size_t column) const {
    return table_.text(column).starts_with("42949") && is_slurm_placeholder(parse_number(text(column)).value_or(0));
  }

  void blaming(std::size_t column, const auto& action) {
    try {
      action();
    } catch (const InputError& error) {
      table_.fail(column, error.what());
    }
  }

  // Slurm lists a job step such as 123.batch after its job, 123. In other logs a dot may be just part of an id.
  bool is_step() {
    const std::string_view id = table_.text(Column::id);
    const std::size_t point = id.find('.');
    if (point == std::string_view::npos && !id.empty()) last_job_ = id;
    const bool is_decimal_id = last_job_.empty() && id.ends_with(".0");  // as pandas may write every id
    return point != std::string_view::npos && !is_decimal_id && (has_tres() || id.substr(0, point) == last_job_);
  }

  JobRow read_row() {
    JobRow row{.job = {.user = std::string(text(Column::user))}, .id = std::string(text(Column::id))};
    if (const std::size_t plus = row.id.find('+'); plus != std::string::npos && parse_number(row.id.substr(0, plus)))
      row.het_job = row.id.substr(0, plus);
    if (parse_number(text(Column::het_job)) > 0.0 && !is_placeholder(Column::het_job))
      row.het_job = text(Column::het_job);
    read_times(row);
    read_state(row);
    if (row.state == JobRow::State::pending) return row;
    read_gpus(row);
    if (knows(Column::limit) && !is_placeholder(Column::limit)) {
      const bool in_minutes = table_.name(Column::limit) == "TimelimitRaw" || table_.has(Column::of_database);
      row.job.time_limit = table_.duration(Column::limit, in_minutes ? Seconds{60} : unit_);
    }
    return row;
  }

  void read_times(JobRow& row) {
    // Among times that count from 1970, a 0 stands for none.
    const auto time_in = [&](std::size_t column) -> std::optional<Time> {
      if (!knows(column) || is_placeholder(column)) return std::nullopt;
      const Time time = table_.instant(column, unit_);
      return when(time != Time() || row.submit.value_or(Time()).seconds() < earliest_unix_time, time);
    };
    row.submit = time_in(Column::submit);
    row.eligible = time_in(Column::eligible);
    row.start = time_in(Column::start);
    row.end = time_in(Column::end);
    // In the Acme Kalos trace `duration` includes the wait, so it is used only when there is no start and end.
    const std::size_t length = knows(Column::duration) || has_span() ? Column::duration : Column::fallback_duration;
    if (knows(length)) row.run_time = table_.duration(length, unit_);
    if (row.start && row.end && *row.end > *row.start) check_against_span(row, (*row.end - *row.start).seconds());
    if (!table_.has(Column::start) && knows(Column::wait)) row.job.wait = table_.duration(Column::wait, unit_);
    if (row.start && !row.submit && knows(Column::wait))
      row.submit = std::max(Time(), *row.start - Time::nearest(table_.duration(Column::wait, unit_)));
  }

  bool run_time_lacks_unit() const {
    return !format_.time_unit && !table_.has_unit(Column::duration) && table_.name(Column::duration) != "ElapsedRaw" &&
           parse_number(text(Column::duration)) > 0.0;
  }

  // The time from start to end, less any suspension, gives the run time or else shows its unit.
  void check_against_span(JobRow& row, Seconds span) {
    const Seconds suspended =
        has_tres() && knows(Column::suspended) ? table_.duration(Column::suspended, unit_) : Seconds{};
    // While a job is suspended, the database has the time at which that began.
    if (suspended < span) span -= suspended;
    if (!row.run_time) {
      row.run_time = span;
    } else if (run_time_lacks_unit()) {
      constexpr double units_apart = 30;  // half of the least factor between two units of time
      ++with_both_lengths_;
      if (*row.run_time * units_apart < span || span * units_apart < *row.run_time) ++in_other_unit_;
    }
  }

  void read_state(JobRow& row) const {
    const std::optional<double> number =
        table_.has(Column::of_database) ? parse_number(text(Column::state)) : std::nullopt;
    row.state = number ? state_numbered(*number) : state_named(text(Column::state));
    if (row.state == JobRow::State::pending) return;
    if (row.end && row.state == JobRow::State::running) row.state = JobRow::State::ended;
    if (table_.has(Column::end) && !row.end) row.state = JobRow::State::running;
    if (row.start || !table_.has(Column::start)) return;
    // A job that never started was at least submitted.
    row.began_before_log = table_.has(Column::submit) && has_span() && !row.submit && !row.run_time;
    if (!row.began_before_log) row.state = JobRow::State::pending;
  }

  void read_gpus(JobRow& row) {
    // The cell may also list the nodes' names.
    row.job.nodes = static_cast<int>(std::clamp(parse_number(text(Column::nodes)).value_or(0), 0.0, 1e9));
    if (knows(Column::instances)) row.instances = static_cast<double>(table_.integer(Column::instances));
    const bool lists_tres = text(Column::gpus).find_first_of("=:") != std::string_view::npos;
    if (const std::optional<double> count = lists_tres ? std::nullopt : counted_gpus(row)) {
      add_gpus(row.job, text(Column::gpu_type), *count);
      if (*count > 0 && *count * row.instances < row.job.nodes && knows(Column::gpus)) has_node_without_gpu_ = true;
      return;
    }
    const std::size_t column = lists_tres ? Column::gpus : Column::tres;
    blaming(column, [&] { tres_.read(text(column), row); });
    if (lists_tres && asks_for_each_node()) {
      const int nodes = std::max(1, row.job.nodes);
      row.job.gpus *= nodes;
      row.shards *= nodes;
      if (!row.job.mig.empty()) row.job.instances = static_cast<int>(std::min(1e9, 1.0 * row.job.instances * nodes));
    }
    if (row.job.gpus == 0 && row.shards == 0) blaming(Column::gres, [&] { read_named_tres(text(Column::gres), row); });
    if (row.job.gpu_types.empty() && row.job.mig.empty())
      add_gpus(row.job, text(Column::gpu_type), std::exchange(row.job.gpus, 0));
  }

  // A job asks for a GRES such as "gpu:4" on each of its nodes. What was allocated is summed over them.
  bool asks_for_each_node() const {
    const std::string name = lower_case(table_.name(Column::gpus));
    const auto says = [&](const char* word) { return name.find(word) != std::string::npos; };
    if (says("alloc") || says("total") || says("job")) return false;
    return says("node") || text(Column::gpus).find('=') == std::string_view::npos;
  }

  // Of one instance.
  std::optional<double> counted_gpus(JobRow& row) const {
    if (knows(Column::gpus_per_instance) && knows(Column::instances)) return table_.number(Column::gpus_per_instance);
    if (knows(Column::gpus_per_node) && row.job.nodes > 0 && !knows(Column::instances))
      return table_.number(Column::gpus_per_node) * row.job.nodes;
    const std::size_t column = knows(Column::gpus) ? Column::gpus : Column::requested;
    if (!knows(column))
      return knows(Column::gpu_percent) ? std::optional(table_.number(Column::gpu_percent) / 100) : std::nullopt;
    if (lower_case(table_.name(column)).find("total") != std::string::npos) row.instances = 1;
    const double count = table_.number(column);
    return knows(Column::gpu_milli) && count == 1 ? table_.number(Column::gpu_milli) / 1000 : count;
  }

  void note_unused_columns() {
    for (std::size_t column = Column::passed_over; column < columns_.size(); ++column) {
      // In the Acme and Helios traces, `queue` is the wait.
      const bool is_wait = table_.name(column) == "queue" && parse_number(text(column));
      if (table_.has(column) && !is_wait) rows_.pass_over(table_.name(column), text(column));
    }
    // The keys of JSON lines may change from one to the next.
    if (table_.unread_columns() == unread_) return;
    unread_ = table_.unread_columns();
    for (const std::string& name : unread_) {
      if (may_matter(name)) rows_.warn_of_unused(name);
    }
  }

  JobRows& rows_;
  const JobLogFormat& format_;
  std::vector<CsvColumn> columns_;
  CsvReader table_;
  TresReader tres_;
  Seconds unit_;
  std::string last_job_;
  std::vector<std::string> unread_;
  std::int64_t with_both_lengths_ = 0, in_other_unit_ = 0;  // rows whose run time is a bare number
  bool has_node_without_gpu_ = false;
};

}  // namespace

void read_job_table(const InputFile& file, JobRows& rows) { JobTableReader(file, rows).read(); }

}  // namespace clustersim
