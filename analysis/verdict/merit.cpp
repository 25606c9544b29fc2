#include "analysis/verdict/merit.h"

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

// Training is credited with at most this many times the GPUs that it ran on, so that idle ones are not worth buying.
constexpr double most_growth = 2;

double slowdown_at(std::span<const double> slowdowns, std::size_t job) {
  return slowdowns.empty() ? 1 : slowdowns[job];
}

double gpus_if_slower(const JobStanding& job, double slowdown) {
  if (job.rented) return 0;
  return job.gpus * std::pow(slowdown, slowdown > 1 ? job.gpus_exponent : std::min(job.gpus_exponent, 1.0));
}

// The share of a job's GPUs that are of these types.
double share_on(const std::vector<std::string>& types, const JobStanding& job, const Standing& standing) {
  double shared = 0;
  for (const std::string& type : job.gpu_types)
    shared += std::ranges::count(types, type) > 0 ? standing.gpus_of({&type, 1}) : 0;
  return shared > 0 ? shared / standing.gpus_of(job.gpu_types) : 0;
}

double samples_of(const JobStanding& job) {
  return job.time_to_finish && job.user_time ? *job.time_to_finish / *job.user_time : 0;
}

Seconds training_alone(const JobStanding& job) {
  return job.time_to_finish.value_or(Seconds{}) - job.wait.value_or(Seconds{});
}

}  // namespace

bool leave_room_for_services(Contender& design) {
  for (JobStanding& job : design.standing.jobs) {
    double room = design.standing.gpus_of(job.gpu_types);
    if (job.role != JobRole::training || job.rented || room == 0) continue;
    for (const JobStanding& other : design.standing.jobs)
      room -= other.gpus_offered * share_on(job.gpu_types, other, design.standing);
    if (room <= 0) return false;
    const double longer = std::max(1.0, job.gpus / room);
    for (std::optional<Seconds>* time : {&job.user_time, &job.time_to_finish}) {
      if (*time) **time *= longer;
    }
  }
  return true;
}

Merit::Merit(const Contender& design, Criteria criteria) : criteria_(std::move(criteria)) {
  const std::vector<JobStanding>& jobs = design.standing.jobs;
  const auto has = [&](JobRole role) { return std::ranges::count(jobs, role, &JobStanding::role) > 0; };
  const bool has_deadline = criteria_.limits.training_time && has(JobRole::training);
  mixed_ =
      criteria_.job.empty() && !has_deadline && has(JobRole::training) && (has(JobRole::demand) || has(JobRole::queue));
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const bool named = criteria_.job.empty() || jobs[i].name == criteria_.job;
    const bool counts = mixed_ || (has_deadline && criteria_.job.empty()) ? jobs[i].role == JobRole::training
                                                                          : jobs[i].role != JobRole::demand;
    if (named && counts && jobs[i].user_time > Seconds{}) judged_.push_back(i);
    samples_.push_back(samples_of(jobs[i]));
  }
  by_cost_alone_ = judged_.empty() || has_deadline;
  all_training_ = !judged_.empty() &&
                  std::ranges::all_of(judged_, [&](std::size_t i) { return jobs[i].role == JobRole::training; });
  one_queue_ = judged_.size() == 1 && jobs[judged_.front()].role == JobRole::queue;
}

double Merit::gpus_for_training(const Contender& design, std::span<const double> slowdowns) const {
  double held = 0, rented = 0;
  std::vector<std::string> types;
  for (const JobStanding& job : design.standing.jobs) {
    if (job.role != JobRole::training) continue;
    held += job.gpus;
    rented += job.rented ? job.gpus : 0;
    if (!job.rented) std::ranges::copy(job.gpu_types, std::back_inserter(types));
  }
  // Nothing says how fast it would be on other GPUs. On parts of GPUs, it keeps what it had.
  double rest = design.standing.gpus_of(types);
  if (rest == 0) return held;
  for (std::size_t i = 0; const JobStanding& job : design.standing.jobs) {
    const double slowdown = slowdown_at(slowdowns, i++);
    if (job.role != JobRole::training) rest -= gpus_if_slower(job, slowdown) * share_on(types, job, design.standing);
  }
  return std::clamp(rest + rented, 0.0, held * most_growth);
}

double Merit::utilization(const Contender& design) const {
  double held = gpus_for_training(design);
  for (const JobStanding& job : design.standing.jobs) {
    if (job.role == JobRole::training) held -= job.rented ? job.gpus : 0;
    if (job.role != JobRole::training)
      held += gpus_if_slower(job, 1) * (job.role == JobRole::queue ? bearable_queue_load : 1);
  }
  return held / design.gpus;
}

double Merit::speed(const Contender& design, std::span<const double> slowdowns) const {
  const std::vector<JobStanding>& jobs = design.standing.jobs;
  if (mixed_) {
    Seconds gpu_time;
    for (const std::size_t i : judged_) {
      // A batch that is given for each replica makes the same steps more samples on more GPUs.
      gpu_time +=
          training_alone(jobs[i]) * jobs[i].gpus * slowdown_at(slowdowns, i) * samples_[i] / samples_of(jobs[i]);
    }
    return gpus_for_training(design, slowdowns) / gpu_time.value;
  }
  double logs = 0;
  for (const std::size_t i : judged_)
    logs -= std::log(jobs[i].user_time.value_or(Seconds{not_known}).value * slowdown_at(slowdowns, i));
  return judged_.empty() ? 1 : std::exp(logs / static_cast<double>(judged_.size()));
}

double Merit::score(const Contender& design, Money cost, std::span<const double> slowdowns) const {
  const Seconds deadline = criteria_.limits.training_time.value_or(Seconds{INFINITY});
  double serving = 0, planned = 0;
  for (std::size_t i = 0; const JobStanding& job : design.standing.jobs) {
    const double slowdown = slowdown_at(slowdowns, i++);
    if (job.time_to_finish.value_or(Seconds{}) * slowdown > deadline) return 0;
    if (job.role != JobRole::demand) continue;
    serving += gpus_if_slower(job, slowdown);
    planned += gpus_if_slower(job, 1);
  }
  // Services that outgrow the cluster make it dearer, since more of it must be bought.
  const double needed = cost.value * std::max(1.0, serving / std::max(design.gpus, planned));
  // By cost alone, speed still breaks a tie.
  return (by_cost_alone_ ? 1 + 1e-6 * std::log(speed(design, slowdowns) + 1e-30) : speed(design, slowdowns)) / needed;
}

std::optional<Seconds> Merit::time(const Contender& design) const {
  if (mixed_) return Seconds{1 / speed(design)};
  if (one_queue_) return design.standing.jobs[judged_.front()].user_time;
  std::optional<Seconds> longest;
  for (const std::size_t i : judged_) longest = std::max(longest, design.standing.jobs[i].time_to_finish);
  return all_training_ ? longest : std::nullopt;
}

std::string Merit::time_heading() const {
  if (one_queue_) return "A job takes";
  return all_training_ ? "Trains in" : "";
}

}  // namespace clustersim
