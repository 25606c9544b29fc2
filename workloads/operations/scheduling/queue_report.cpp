#include "workloads/operations/scheduling/queue_report.h"

#include <algorithm>
#include <bit>

#include "workloads/job/usage.h"

namespace clustersim {
namespace {

// Feitelson's bound, which keeps the shortest jobs from ruling a mean.
constexpr Seconds slowdown_bound{10};

// For how long it would run undisturbed.
std::optional<Seconds> demand_of(const Job& job, const Outcome& outcome) {
  const Seconds kept = outcome.held.seconds() - outcome.lost;
  if (outcome.status == JobStatus::completed || outcome.status == JobStatus::timed_out) return kept;
  std::optional<Seconds> whole = job.workload->run_time();
  if (!whole && outcome.progress > 0) whole = kept / outcome.progress;
  return whole && job.time_limit ? std::min(whole, job.time_limit) : whole;
}

}  // namespace

void QueueReport::Group::add(const Outcome& outcome) {
  ++jobs;
  gpu_time += outcome.gpu_time;
  if (outcome.start != Time::never()) waits.add((outcome.start - outcome.submit).seconds().value);
  const Seconds run = outcome.held.seconds() - outcome.lost;
  if (outcome.end == Time::never() || outcome.status == JobStatus::failed || run <= Seconds{}) return;
  const Seconds response = (outcome.end - outcome.submit).seconds();
  slowdowns.add(response / run);
  bounded_slowdowns += std::max(1.0, response / std::max(run, slowdown_bound));
}

Figures QueueReport::Group::figures(Figure label) const {
  const auto ended = static_cast<double>(slowdowns.count());
  return {std::move(label),
          {"jobs", jobs},
          {"started", waits.count()},
          {"gpu_time_s", gpu_time.value},
          {"wait_s", figure_of(waits.statistic())},
          {"slowdown", figure_of(slowdowns.statistic())},
          {"mean_bounded_slowdown", ended > 0 ? Figure::Value(bounded_slowdowns / ended) : Figure::Value()}};
}

void QueueReport::add(const Job& job, const Outcome& outcome) {
  if (outcome.submit == Time::never() || outcome.submit < warm_up_) return;
  const auto size = static_cast<int>(std::bit_ceil(static_cast<unsigned>(outcome.gpus)));
  for (Group* group : {&all_, &by_user_[job.user], &by_kind_[job.kind], &by_size_[size]}) group->add(outcome);
  if (const std::optional<double> slowdown = outcome.neighbour_slowdown()) neighbour_slowdowns_.add(*slowdown);
  last_submit_ = std::max(last_submit_, outcome.submit);
  all_gpus_ += outcome.whole_gpus;
  if (const std::optional<Seconds> demand = demand_of(job, outcome)) {
    work_ += *demand * outcome.whole_gpus;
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
Figure::Value QueueReport::offered_load(int gpus) const {
  if (last_submit_ <= warm_up_ || sized_gpus_ == 0) return {};
  return work_ * (all_gpus_ / sized_gpus_) / ((last_submit_ - warm_up_).seconds() * gpus);
}

// Jain's index of the users' mean bounded slowdowns.
Figure::Value QueueReport::fairness() const {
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
  return users > 1 ? Figure::Value(sum * sum / (users * squares)) : Figure::Value();
}

Figures QueueReport::figures(const Usage& usage, Time makespan) const {
  const auto ratio = [](double part, double whole) {
    return whole > 0 ? Figure::Value(part / whole) : Figure::Value();
  };
  const double idle = usage.of(GpuTime::idle).counted() + usage.of(GpuTime::idle_with_jobs_waiting).counted();
  std::vector<Figures> users;
  std::vector<Figures> sizes;
  std::vector<Figures> kinds;
  users.reserve(by_user_.size());
  sizes.reserve(by_size_.size());
  kinds.reserve(by_kind_.size());
  for (const auto& [user, group] : by_user_) users.push_back(group.figures({"user", user}));
  for (const auto& [size, group] : by_size_) sizes.push_back(group.figures({"most_gpus", std::int64_t{size}}));
  for (const auto& [kind, group] : by_kind_) kinds.push_back(group.figures({"kind", kind}));
  Figures figures = all_.figures({"offered_load", offered_load(usage.cluster.physical_gpu_count())});
  figures.insert(figures.end(),
                 {{"neighbour_slowdown", figure_of(neighbour_slowdowns_.statistic())},
                  {"mean_length", ratio(usage.queued_jobs.counted(), (makespan - warm_up_).seconds().value)},
                  {"max_length", longest_},
                  {"fragmentation", ratio(usage.stranded.counted(), idle)},
                  {"fairness", fairness()},
                  {"preemptions", preemptions_},
                  {"by_user", std::move(users)},
                  {"by_size", std::move(sizes)},
                  {"by_kind", std::move(kinds)}});
  return figures;
}

}  // namespace clustersim
