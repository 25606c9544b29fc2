#include "workloads/kinds/submitted_jobs.h"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim {

void SubmittedTimes::add(const Outcome& outcome, Seconds usual_run) {
  const bool ended = outcome.end != Time::never();
  const Seconds unknown_work = ended || outcome.demand ? Seconds{} : std::max(usual_run - outcome.worked(), Seconds{});
  waits.add(outcome.wait().value_or(Seconds{}).value);
  completions.add((outcome.completion() + unknown_work).value);
  gpu_time += outcome.held.seconds() * outcome.whole_gpus;
  if (outcome.start == Time::never()) ++never_started;
  if (!ended) return;
  const Seconds run = (outcome.end - outcome.start).seconds();
  runs.add(run.value);
  run_time += run;
}

void JobCounts::add(JobStatus ended_as) {
  if (ended_as == JobStatus::completed) ++completed;
  if (ended_as == JobStatus::timed_out) ++timed_out;
  if (ended_as == JobStatus::failed) ++failed;
}

void SubmittedJobs::add_times(std::size_t of_template, const Outcome& outcome, std::optional<Seconds> recorded_wait) {
  if (!outcome.wait()) return;
  TemplateJobs& own = templates[of_template];
  const Seconds usual_run = own.times.mean_run();
  times.add(outcome, usual_run);
  own.times.add(outcome, usual_run);
  if (recorded_wait) recorded_waits.add(*recorded_wait, *outcome.wait());
  if (!outcome.fits) ++not_fitting;
  if (outcome.status == JobStatus::failed || (outcome.status == JobStatus::timed_out && !own.ignores_hardware))
    ++cut_off;
  first_submission = std::min(first_submission, outcome.submit);
  last_end = std::max(last_end, outcome.submit + Time::nearest(outcome.response));
}

// A long stream has a few stray jobs on any cluster, so up to 1% may be cut off or left waiting.
std::string SubmittedJobs::failing(const std::string& name) const {
  const auto are_many = [&](std::int64_t jobs) { return 100 * jobs > times.waits.count(); };
  const auto some = [&](std::int64_t jobs) { return fmt::format("{} of '{}'", counted(jobs, "job"), name); };
  if (counts.rejected > 0) return some(counts.rejected) + " can never run";
  if (not_fitting > 0) return some(not_fitting) + " cannot fit in GPU memory";
  if (are_many(cut_off)) return some(cut_off) + " timed out or failed";
  if (are_many(times.never_started)) return some(times.never_started) + " never started";
  return "";
}

const SubmittedJobs& submitted_jobs(const Outcome& outcome) {
  static const SubmittedJobs none;
  const auto& jobs = outcome.results<SharedSubmittedJobs>();
  return jobs ? *jobs : none;
}

void report_submitted(Metrics& metrics, const JobCounts& counts, const SubmittedTimes& times) {
  metrics.add("submitted", counts.submitted, "Its jobs. The next five add up to it.");
  metrics.add("completed", counts.completed, "Those that did all their work.", Better::more);
  metrics.add("rejected", counts.rejected, "Those that could never run.", Better::less);
  metrics.add("timed_out", counts.timed_out, "Those that reached their `time_limit`.", Better::less);
  metrics.add("failed", counts.failed, "Those that were given up.", Better::less);
  metrics.add("unfinished", counts.unfinished(), "Those left when the run or the stream was cut short.", Better::less);
  metrics.add("job_wait_s", times.waits.statistic(),
              "From submission to the first start. A job that is still waiting at the end counts with its wait so far.",
              Unit::seconds, Better::less);
  metrics.add("job_run_s", times.runs.statistic(), "From the first start to the end, over those that ended.",
              Unit::seconds, Better::less);
  metrics.add("job_completion_s", times.completions.statistic(),
              "From submission to the end. An unfinished job counts with its time so far and the work that it has "
              "left; where that is not known, it runs as long as its template's jobs do on average.",
              Unit::seconds, Better::less);
}

std::string counts_in_words(const Figures& jobs) {
  return listed({filled(jobs, "{submitted} submitted, {completed} completed"), if_any(jobs, "{rejected} rejected"),
                 if_any(jobs, "{timed_out} timed out"), if_any(jobs, "{failed} failed"),
                 if_any(jobs, "{unfinished} unfinished")});
}

}  // namespace clustersim
