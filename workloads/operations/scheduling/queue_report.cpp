#include "workloads/operations/scheduling/queue_report.h"

#include <algorithm>
#include <bit>

namespace clustersim {
namespace {

// Feitelson's bound, which keeps the shortest jobs from ruling a mean.
constexpr Seconds slowdown_bound{10};

}  // namespace

void QueueReport::Group::add(const Outcome& outcome) {
  ++jobs;
  gpu_time += outcome.charges.gpu_time;
  if (const std::optional<Seconds> wait = outcome.wait()) waits.add(wait->value);
  if (outcome.start != Time::never()) ++started;
  const Seconds run = outcome.demand.value_or(Seconds{});
  if (outcome.status == JobStatus::failed || run <= Seconds{}) return;
  const Seconds response = outcome.completion();
  slowdowns.add(response / run);
  bounded_slowdowns += std::max(1.0, response / std::max(run, slowdown_bound));
}

void QueueReport::Group::report(Metrics& metrics) const {
  metrics.add("jobs", jobs, "How many were submitted.");
  metrics.add("started", started, "How many of them started.");
  metrics.add("gpu_time_s", gpu_time, "The time that they held, in seconds of whole GPUs.");
  metrics.add("wait_s", waits.statistic(),
              "From submission to the first start. A job that is still waiting at the end counts with its wait so far.",
              Unit::seconds, Better::less);
  metrics.add("slowdown", slowdowns.statistic(),
              "From submission to the end, over the run time without lost work. An unfinished job of known length "
              "counts with the least that it can have, and a failed one is left out.",
              Unit::number, Better::less);
  metrics.add("mean_bounded_slowdown", bounded_slowdowns / static_cast<double>(slowdowns.count()),
              "The same with a run time of at least 10 s, and at least 1.", Better::less);
}

void QueueReport::add(const Job& job, const Outcome& outcome) {
  if (outcome.submit == Time::never() || outcome.submit < warm_up_) return;
  const auto size = static_cast<int>(std::bit_ceil(static_cast<unsigned>(outcome.gpus)));
  for (Group* group : {&all_, &by_user_[job.user], &by_kind_[job.kind], &by_size_[size]}) group->add(outcome);
  if (const std::optional<double> slowdown = outcome.neighbour_slowdown()) neighbour_slowdowns_.add(*slowdown);
  last_submit_ = std::max(last_submit_, outcome.submit);
  all_gpus_ += outcome.whole_gpus;
  if (outcome.demand) {
    work_ += *outcome.demand * outcome.whole_gpus;
    sized_gpus_ += outcome.whole_gpus;
  }
}

void QueueReport::count_length(Time until, std::int64_t jobs) {
  if (until > warm_up_) longest_ = std::max(longest_, jobs);
}

void QueueReport::count_interruption(Time now, bool failure) {
  if (now >= warm_up_) ++(failure ? interruptions_ : preemptions_);
}

// Jobs that never got far enough to show their length are taken to be like the others.
std::optional<double> QueueReport::offered_load(int gpus) const {
  if (last_submit_ <= warm_up_ || sized_gpus_ == 0) return {};
  return work_ * (all_gpus_ / sized_gpus_) / ((last_submit_ - warm_up_).seconds() * gpus);
}

// Jain's index of the users' mean bounded slowdowns.
std::optional<double> QueueReport::fairness() const {
  double users = 0;
  double sum = 0;
  double squares = 0;
  for (const auto& [user, group] : by_user_) {
    if (group.slowdowns.count() == 0) continue;
    const double mean = group.bounded_slowdowns / static_cast<double>(group.slowdowns.count());
    ++users;
    sum += mean;
    squares += mean * mean;
  }
  return when(users > 1, sum * sum / (users * squares));
}

void QueueReport::report(Metrics& metrics, const Usage& usage, Time makespan) const {
  const double mean_length = usage.queued_jobs.counted() / (makespan - warm_up_).seconds().value;
  const double idle = usage.of(GpuTime::idle).counted() + usage.of(GpuTime::idle_with_jobs_waiting).counted();
  metrics.add(
      "offered_load", offered_load(usage.cluster.physical_gpu_count()),
      "The GPU time that the jobs need, over the cluster's up to the last submission. Above 1 the queue keeps growing.",
      Unit::share);
  all_.report(metrics);
  metrics.add("neighbour_slowdown", neighbour_slowdowns_.statistic(), "Over the jobs that have one.", Unit::number,
              Better::less);
  metrics.add("mean_length", mean_length, "Jobs waiting, on average. `/series/queue` has them over time.",
              Better::less);
  metrics.add("max_length", longest_, "The most jobs that waited at once.", Better::less);
  metrics.add("fragmentation", when(idle > 0, usage.stranded.counted() / idle),
              "The share of idle GPU time that was on partly used nodes, or on slices that are in no MIG instance.",
              Unit::share, Better::less);
  metrics.add("fairness", fairness(),
              "Jain's index of the users' mean bounded slowdowns: 1 when they are equal, and 1/n at worst.",
              Better::more);
  metrics.add("preemptions", preemptions_, "How often a job was preempted.", Better::less);
  const auto rows_by = [&metrics](std::string_view key, std::string_view help) {
    return [&metrics, key, help](const auto& row) {
      metrics.add(key, row.first, help);
      row.second.report(metrics);
    };
  };
  metrics.rows("by_user", "A row for each user.", by_user_, rows_by("user", "Who submitted them."));
  metrics.rows("by_size", "A row for each size.", by_size_,
               rows_by("most_gpus", "The power of two that their GPUs round up to."));
  metrics.rows("by_kind", "A row for each kind.", by_kind_, rows_by("kind", "Their kind."));
}

}  // namespace clustersim
