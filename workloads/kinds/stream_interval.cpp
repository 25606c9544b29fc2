// What becomes of a stream's times if its modelled jobs run slower or faster than predicted.

#include <algorithm>
#include <cmath>

#include "workloads/job/slowdown.h"
#include "workloads/kinds/stream.h"

namespace clustersim {
namespace {

// The mean wait in a queue with `places` for jobs, which `load` jobs would fill on average. In a long run this is
// Sakasegawa's formula for M/M/c. Akçelik's carries it over into the backlog of an overload that lasts for `span`.
Seconds mean_wait(double load, double places, Seconds run, Seconds span) {
  const double use = load / places;
  const Seconds delay = run * std::pow(std::min(use, 1.0), std::sqrt(2 * (places + 1)) - 1) / places;
  return span / 4 * (use - 1 + std::sqrt((use - 1) * (use - 1) + 8 * (delay / span)));
}

// The number of places, not always whole, with which that queue has this wait.
double places_for(Seconds wait, double load, Seconds run, Seconds span) {
  double few = 0;
  double many = 2 * load + 1;
  while (mean_wait(load, many, run, span) > wait) many *= 2;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = (few + many) / 2;
    (mean_wait(load, middle, run, span) > wait ? few : many) = middle;
  }
  return many;
}

// The mean wait when the jobs bring `times` as much work.
Seconds wait_with_more_work(const SubmittedJobs& jobs, Seconds wait, double times) {
  const Seconds run = jobs.times.mean_run();
  if (wait <= Seconds{} || run <= Seconds{}) return wait * times;
  const Seconds span = (jobs.last_end - jobs.first_submission).seconds();
  const double load = jobs.times.run_time / span;
  const Seconds queued = mean_wait(load * times, places_for(wait, load, run, span), run * times, span);
  // A queue that never empties changes most: by the extra work since the start, which is half the span's on average.
  const Seconds never_empty = wait + std::max(span / 2, wait) * (times - 1);
  return times > 1 ? std::min(queued, never_empty) : std::max(queued, never_empty);
}

// How many times as large a sum over the jobs gets, when only the modelled ones take `times` as long.
double growth_of(const SubmittedJobs& jobs, Seconds SubmittedTimes::* sum, double times) {
  Seconds modelled;
  for (const TemplateJobs& own : jobs.templates) {
    if (own.largest) modelled += own.times.*sum;
  }
  return jobs.times.*sum > Seconds{} ? 1 + (times - 1) * (modelled / jobs.times.*sum) : times;
}

}  // namespace

std::vector<SubmittedExample> StreamWorkload::examples(const Outcome& outcome) const {
  const SubmittedJobs& jobs = submitted_jobs(outcome);
  std::vector<SubmittedExample> examples;
  for (const TemplateJobs& own : jobs.templates) {
    if (!own.largest || own.times.gpu_time <= Seconds{}) continue;
    examples.push_back(*own.largest);
    examples.back().share = own.times.gpu_time / jobs.times.gpu_time;
  }
  return examples;
}

void StreamWorkload::report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                                      const Slowdown& slowdown) const {
  const SubmittedJobs& jobs = submitted_jobs(outcome);
  const auto mean = [](const Samples& samples) {
    return part_of<Seconds>(samples.statistic(), &Statistic::mean).value_or(Seconds{not_known});
  };
  const double longer = growth_of(jobs, &SubmittedTimes::run_time, slowdown.times.front());
  const double work = growth_of(jobs, &SubmittedTimes::gpu_time, slowdown.times.front());
  const Seconds wait = mean(jobs.times.waits);
  // Closed arrivals slow down with the jobs, so the queue keeps its length.
  const bool closed = load.arrival && load.arrival->most_in_flight();
  const Seconds new_wait = closed ? wait * work : wait_with_more_work(jobs, wait, work);
  const auto add_mean = [&](std::string_view key, Seconds time) {
    metrics.group(key, "", [&] { metrics.add("mean", time, ""); });
  };
  add_mean("job_wait_s", new_wait);
  add_mean("job_run_s", mean(jobs.times.runs) * longer);
  add_mean("job_completion_s", new_wait + (mean(jobs.times.completions) - wait) * longer);
  metrics.add("energy_j", bill.energy * work, "");
  metrics.add("cost", bill.cost * work, "");
}

}  // namespace clustersim
