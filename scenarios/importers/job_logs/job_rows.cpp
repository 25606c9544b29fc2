#include "scenarios/importers/job_logs/job_rows.h"

#include <fmt/core.h>

#include <cmath>

#include "scenarios/importers/job_logs/submissions.h"
#include "scenarios/text/input_file.h"
#include "workloads/kinds/replay.h"

namespace clustersim {

JobRow::State state_named(std::string_view state) {
  const std::string name = lower_case(state);
  if (name == "pending") return JobRow::State::pending;
  if (name == "running" || name == "suspended") return JobRow::State::running;
  const bool may_return =
      name.starts_with("requeue") || name == "preempted" || name == "node_fail" || name == "resizing";
  return may_return ? JobRow::State::requeued : JobRow::State::ended;
}

bool is_slurm_placeholder(double number) { return number == 0xffffffffU || number == 0xfffffffeU; }

std::optional<Time> unix_time(double seconds) {
  if (seconds <= 0 || is_slurm_placeholder(seconds)) return std::nullopt;
  if (Seconds{seconds} > longest_time) throw InputError("a time is more than 250 years after 1970");
  return Time::nearest(Seconds{seconds});
}

void JobRows::skip(SkipReason reason) {
  ++log_.rows;
  ++log_.skipped[static_cast<std::size_t>(reason)];
}

void JobRows::add(JobRow row) {
  constexpr double most_gpus = 1e9;
  LoggedJob& job = row.job;
  job.gpus /= format_.units_per_gpu;
  if (job.gpus > 1 && job.mig.empty()) job.gpus = std::ceil(job.gpus - 1e-9);
  if (std::max({job.gpus, row.shards, static_cast<double>(job.instances)}) * std::max(1.0, row.instances) > most_gpus)
    throw InputError("a job has at most 1,000,000,000 GPUs");
  job.gpus *= row.instances;
  row.shards *= row.instances;
  job.instances *= static_cast<int>(row.instances);
  for (const std::optional<Time>& time : {row.submit, row.start, row.end}) {
    earliest_ = std::min(earliest_, time.value_or(earliest_));
    latest_ = std::max(latest_, time.value_or(latest_));
  }
  is_cut_to_window = is_cut_to_window || (row.began_before_log && job.gpus > 0);
  if (row.state == JobRow::State::pending) {
    skip(SkipReason::never_started);
  } else if (row.began_before_log || row.state == JobRow::State::running) {
    open_rows_.push_back(std::move(row));
  } else if (keeps(row)) {
    rows_.push_back(std::move(row));
  }
}

bool JobRows::keeps(JobRow& row) {
  LoggedJob& job = row.job;
  job.duration = row.run_time.value_or(row.start && row.end ? (*row.end - *row.start).seconds() : Seconds{});
  if (!row.submit && !row.eligible && !row.start) {
    skip(SkipReason::no_submit_time);
  } else if (job.duration <= Seconds{}) {
    skip(SkipReason::no_run_time);
  } else if (job.gpus <= 0 && row.shards <= 0) {
    skip(SkipReason::no_gpus);
  } else {
    if (const Seconds limit = job.time_limit.value_or(Seconds{}); limit > Seconds{}) {
      ++limited_;
      if (job.duration > 2 * limit) ++far_over_limit_;
    }
    // Schedulers let a job run a little over, and the log says how long it did run.
    job.time_limit = when(job.time_limit > Seconds{}, std::max(job.time_limit.value_or(Seconds{}), job.duration));
    ++log_.rows;
    return true;
  }
  return false;
}

void JobRows::close_open_rows() {
  const Time opening = earliest_.seconds() < earliest_unix_time ? std::min(earliest_, Time()) : earliest_;
  std::int64_t early = 0;
  std::int64_t late = 0;
  for (JobRow& row : open_rows_) {
    const bool is_running = row.state == JobRow::State::running;
    if (is_running && !is_cut_to_window) {
      skip(SkipReason::unfinished);
      continue;
    }
    if (row.began_before_log) row.submit = row.start = opening;
    if (is_running) row.end = latest_;
    if (!keeps(row)) continue;
    early += row.began_before_log ? 1 : 0;
    late += is_running ? 1 : 0;
    rows_.push_back(std::move(row));
  }
  if (early + late == 0) return;
  warn(
      fmt::format("its log covers {}, and only that part of a job is replayed: {} began before it, and {} outlasted it",
                  human((latest_ - opening).seconds()), early, late));
}

// Only gres.conf says how many shards a GPU has. On each node, a job's are all on one GPU.
void JobRows::share_out_shards() {
  constexpr double usual_shards = 8;  // an assumption
  double most = 0;
  for (const JobRow& row : rows_) most = std::max(most, row.shards / row.instances / std::max(1, row.job.nodes));
  if (most == 0) return;
  const double per_gpu = format_.shards_per_gpu ? *format_.shards_per_gpu : std::max(usual_shards, std::ceil(most));
  for (JobRow& row : rows_) row.job.gpus += row.shards / per_gpu;
  if (!format_.shards_per_gpu)
    warn(fmt::format("its log does not say how many shards a GPU has, so {} are assumed. Give 'shards_per_gpu'",
                     per_gpu));
}

void JobRows::pass_over(std::string_view field, std::string_view value) {
  const auto first = first_values_.find(field);
  if (first == first_values_.end()) {
    first_values_.emplace(field, value);
  } else if (first->second != value) {
    unused_.emplace(field);
  }
}

JobLog JobRows::finish() {
  close_open_rows();
  if (log_.rows == 0) throw InputError("this log has no jobs");
  if (rows_.empty()) throw InputError("this log has no job to replay: " + skipped_in_words(log_));
  share_out_shards();
  list_submissions(std::move(rows_), has_unique_ids, format_.speed_up, log_);
  if (4 * far_over_limit_ > limited_) {
    warn(
        fmt::format("its log has {} that ran for over twice the time limit, which is raised to the run time. If limits "
                    "are in minutes, end their column's name with '(min)'",
                    counted(far_over_limit_, "job")));
  }
  if (!unused_.empty()) {
    warn(fmt::format("these columns of its log may matter, and are not used: {}",
                     listed(unused_, [](const std::string& name) { return in_quotes(name); })));
  }
  return std::move(log_);
}

}  // namespace clustersim
