#include "scenarios/importers/job_logs/submissions.h"

#include <fmt/core.h>

#include <tuple>

#include "scenarios/importers/job_logs/recorded_load.h"
#include "sim/results/metrics.h"

namespace clustersim {
namespace {

using Relation = LoggedJob::Relation;

// A row, with the times that the log does not give filled in.
struct TimedRow {
  explicit TimedRow(JobRow& own) : row(&own) {
    const LoggedJob& job = own.job;
    const Time submit = own.submit.value_or(own.eligible.value_or(own.start.value_or(Time())));
    has_wait = own.start ? (own.submit || own.eligible) && *own.start >= submit : job.wait.has_value();
    start = std::max(submit, own.start.value_or(submit.plus_or_never(job.wait.value_or(Seconds{}))));
    end = start.plus_or_never(job.duration);
    if (end == Time::never()) throw InputError("a job of this log ends more than 250 years after 1970");
    queued = std::max(submit, own.eligible.value_or(submit));
    if (has_wait) queued = std::min(queued, start);
  }

  const std::string& job_id() const { return row->het_job.empty() ? row->id : row->het_job; }

  JobRow* row;
  bool has_wait;
  Time queued, start, end;
};

// Those of one job are in the order of their starts, and its largest component is placed first.
void sort_by_job(std::vector<TimedRow>& rows) {
  std::ranges::stable_sort(rows, [](const TimedRow& a, const TimedRow& b) {
    return std::tie(a.job_id(), a.start, b.row->job.gpus, a.row->id) <
           std::tie(b.job_id(), b.start, a.row->job.gpus, b.row->id);
  });
}

Relation relation_between(const TimedRow& last, const TimedRow& next) {
  if (next.job_id().empty() || last.job_id() != next.job_id()) return Relation::none;
  if (!next.row->het_job.empty() && next.start < last.end) return Relation::component;
  // Ids wrap around, so the same one may also be another job's.
  const bool same_submission = next.row->submit && next.row->submit == last.row->submit && next.start >= last.end;
  return last.row->state == JobRow::State::requeued || same_submission ? Relation::requeued_run : Relation::none;
}

// A log lists a job that ran in its window however long ago that was submitted. Replayed from then, it would run on
// an empty cluster long before the others.
void move_old_submissions(std::vector<TimedRow>& rows, JobLog& log) {
  const Time opening = std::ranges::min(rows, {}, &TimedRow::start).start;
  const Time first = std::ranges::min(rows, {}, &TimedRow::queued).queued;
  const Seconds recorded = (std::ranges::max(rows, {}, &TimedRow::end).end - opening).seconds();
  Seconds replayed;  // if no job waited
  for (const TimedRow& one : rows)
    replayed = std::max(replayed, (one.queued - first).seconds() + one.row->job.duration);
  if ((opening - first).seconds() <= Seconds{3600} || replayed <= recorded * 1.1) return;
  const std::int64_t old = std::ranges::count_if(rows, [&](const TimedRow& one) { return one.queued < opening; });
  for (TimedRow& one : rows) one.queued = std::max(one.queued, opening);
  log.warnings.push_back(
      fmt::format("its log has {} submitted up to {} before any job started. The replay and the recorded waits begin "
                  "at that first start",
                  counted(old, "job"), human((opening - first).seconds())));
}

// It also lists the long jobs that were running when its window opened, but not the others of their time.
void warn_of_thin_beginning(const std::vector<TimedRow>& rows, double speed_up, JobLog& log) {
  const Time first = std::ranges::min(rows, {}, &TimedRow::queued).queued;
  const Time first_end = std::ranges::min(rows, {}, &TimedRow::end).end;
  const Seconds whole = (std::ranges::max(rows, {}, &TimedRow::end).end - first).seconds();
  std::vector<Seconds> leads{(first_end - first).seconds()};
  for (const TimedRow& one : rows) {
    if (one.queued < first_end) leads.push_back((one.queued - first).seconds());
  }
  std::ranges::sort(leads);
  // The thinnest beginning is that whose share of the time most exceeds its share of the jobs.
  const auto of_jobs = [&](std::size_t jobs) {
    return static_cast<double>(jobs) / static_cast<double>(rows.size() + 1);
  };
  std::size_t early = 0;
  for (std::size_t i = 1; i < leads.size(); ++i) {
    if (leads[i] / whole - of_jobs(i) > leads[early] / whole - of_jobs(early)) early = i;
  }
  const Seconds lead = leads[early];
  if (lead < Seconds{86400} || lead / whole < 0.1 || of_jobs(early) > lead / whole / 2 || early == rows.size()) return;
  log.warnings.push_back(
      fmt::format("the first {} of its log have only {}, and no job's end. If they began before the log did, that time "
                  "understates the load: leave it out with 'simulation.warm_up: {}'",
                  human(lead), counted(static_cast<std::int64_t>(early), "job"), human(lead / speed_up)));
}

// Returns the place of each job's first row. A run that was requeued keeps the gap to the one before as its `submit`.
std::vector<std::size_t> relate(std::vector<TimedRow>& rows) {
  std::vector<std::size_t> firsts;
  Time run_end;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    TimedRow& one = rows[i];
    LoggedJob& job = one.row->job;
    job.relation = i == 0 ? Relation::none : relation_between(rows[i - 1], one);
    if (job.relation == Relation::none) firsts.push_back(i);
    if (job.relation == Relation::component) one.queued = rows[i - 1].queued;
    if (job.relation == Relation::requeued_run) {
      one.queued = std::clamp(run_end, std::min(one.queued, one.start), one.start);
      job.submit = std::max(Seconds{}, (one.queued - run_end).seconds());
    }
    run_end = job.relation == Relation::component ? std::max(run_end, one.end) : one.end;
  }
  return firsts;
}

}  // namespace

void list_submissions(std::vector<JobRow> rows, bool has_unique_ids, double speed_up, JobLog& log) {
  std::vector<TimedRow> timed(rows.begin(), rows.end());
  sort_by_job(timed);
  const auto repeated = std::ranges::unique(timed, [&](const TimedRow& a, const TimedRow& b) {
    return has_unique_ids && !a.row->id.empty() && a.row->id == b.row->id && a.row->start && a.start == b.start &&
           a.end == b.end && a.row->job.gpus == b.row->job.gpus && a.row->job.user == b.row->job.user;
  });
  log.skipped[static_cast<std::size_t>(SkipReason::repeated)] = std::ssize(repeated);
  timed.erase(repeated.begin(), repeated.end());

  std::vector<std::size_t> firsts = relate(timed);
  std::ranges::sort(firsts, {}, [&](std::size_t i) { return std::pair(timed[i].queued, timed[i].row); });
  move_old_submissions(timed, log);
  warn_of_thin_beginning(timed, speed_up, log);

  std::vector<RecordedRun> runs;
  runs.reserve(timed.size());
  log.jobs.reserve(timed.size());
  const Time opening = timed[firsts.front()].queued;
  for (const std::size_t first : firsts) {
    timed[first].row->job.submit = (timed[first].queued - opening).seconds();
    for (std::size_t i = first; i == first || (i < timed.size() && timed[i].row->job.relation != Relation::none); ++i) {
      const TimedRow& one = timed[i];
      LoggedJob& job = log.jobs.emplace_back(std::move(one.row->job));
      job.submit = job.submit / speed_up;
      if (job.submit > longest_time) throw InputError("at this 'speed_up' the log lasts more than 250 years");
      job.wait = when(one.has_wait, (one.start - std::min(one.queued, one.start)).seconds());
      runs.push_back({one.has_wait ? std::min(one.queued, one.start) : one.start, one.start, one.end, job.gpus});
    }
  }
  const bool has_waits = std::ranges::any_of(timed, &TimedRow::has_wait);
  rows = std::vector<JobRow>();  // frees most of the memory
  if (has_waits) log.load = recorded_load(runs);
  log.sped_up = speed_up != 1;
}

}  // namespace clustersim
