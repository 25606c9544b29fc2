#include "workloads/steps/jump_policy.h"

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

constexpr std::int64_t steps_per_window = 3;
// A job with jitter is measured until 1% of its mean step is four standard errors.
constexpr double standard_error = 0.0025;
constexpr std::int64_t steps_to_know_deviation = 32;
// Jobs that slow each other can lock into step, which takes many steps. Among many jobs the effect averages out, so
// these counts are divided among the group.
constexpr std::int64_t group_steps_to_lock = 192;
constexpr std::int64_t group_steps_to_lock_again = 24;
constexpr double noticeable_slowdown = 1.02;
constexpr double negligible_slowdown = 1.01;
constexpr std::int64_t dear_ops = 10'000;
constexpr double locked_drift = 0.05;  // in steps, by the time that the first job ends or from one break to the next
constexpr double fewest_windows = 12;  // twice as many once the jobs have slowed each other
constexpr double most_windows = 160;
constexpr double windows_per_spread = 800;  // 8 for each 1% between a job's slowest and fastest window
constexpr double longest_jump_in_ages = 3;  // a young group takes short jumps, since its next change may be near
constexpr std::size_t landings_tried = 8;
constexpr std::int64_t few_jobs = group_steps_to_lock_again / steps_per_window;
constexpr double slowdown_that_locks = 0.1;
constexpr double error_of_breaks = 0.0025;  // as a share of a rival's time
// A burst can delay a job by at most its own length. One sample will do while that is this share of the time.
constexpr double share_of_one_sample = 0.02;
constexpr std::int64_t phases_of_a_burst = 16;  // fewer could all miss the other jobs' transfers

// Returns the widest range of any job, as a share of its least step time.
double widen_step_ranges(GroupHistory& history, std::span<const JobPace> jobs) {
  history.step_ranges.resize(jobs.size(), {Time::never(), Time{}});
  double spread = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    auto& [least, greatest] = history.step_ranges[i];
    least = std::min(least, jobs[i].step_time);
    greatest = std::max(greatest, jobs[i].step_time);
    spread = std::max(spread, greatest.seconds() / least.seconds() - 1);
  }
  return spread;
}

}  // namespace

bool has_one_pace(const GroupTraits& group) { return group.jobs == 1 && !group.has_services; }

std::int64_t window_length(const GroupTraits& group, bool settled, bool slowed) {
  if (has_one_pace(group)) {
    const std::int64_t steps = std::llround(std::pow(group.deviation / standard_error, 2));
    return group.jitter ? std::max(steps_to_know_deviation, steps) : 1;
  }
  if (group.calm && !slowed) return 1;
  // Once settled, a window's length must not depend on what it sees, or calm phases would be oversampled.
  if (settled) return std::max(steps_per_window, group_steps_to_lock_again / group.jobs);
  return slowed ? std::max(steps_per_window, group_steps_to_lock / group.jobs) : steps_per_window;
}

bool is_slowed(Seconds step_time, Seconds step_time_alone) { return step_time > step_time_alone * noticeable_slowdown; }

bool is_dear(std::int64_t ops) { return ops >= dear_ops; }

bool is_calm(Seconds step_time, Seconds step_time_alone) { return step_time <= step_time_alone * negligible_slowdown; }

std::optional<Time> jump_length(GroupHistory& history, std::span<const JobPace> jobs, Time now, double draw) {
  const auto least = [jobs](Time JobPace::* time) { return std::ranges::min(jobs, {}, time).*time; };
  const bool is_first = history.step_ranges.empty();
  const double spread = widen_step_ranges(history, jobs);
  const Seconds shortest_step = least(&JobPace::step_time).seconds();
  const Time longest_step = std::ranges::max(jobs, {}, &JobPace::step_time).step_time;
  const Time first_end = least(&JobPace::expected_end);

  // Jobs that have locked into step stay so, and jump to the end: each landing could knock them into another lock.
  Time length = first_end - now;
  const Seconds unbroken =
      std::min(length.seconds(), std::ranges::min(jobs, {}, &JobPace::between_breaks).between_breaks);
  const double drift = (longest_step.seconds() / shortest_step - 1) * (unbroken / shortest_step);
  history.locked = history.settled && drift < locked_drift;
  if (history.calm) {
    // Jobs that hardly notice each other get one more look, at another phase.
    if (is_first) length = Time::nearest(length.seconds() * (0.25 + draw / 4));
  } else if (!history.locked) {
    const double windows =
        std::clamp(spread * windows_per_spread, fewest_windows * (history.settled ? 2 : 1), most_windows);
    const Seconds most = std::min((now - history.formed).seconds() * longest_jump_in_ages,
                                  (first_end - history.formed).seconds() / windows);
    // Jumps of one length could match the period of the jobs' drift, and land in the same phase every time.
    length = Time::nearest(most * (0.5 + draw / 2));
  }
  // The first job to end does so in a simulated step, so that the others speed up at the right moment.
  length = std::min(length, least(&JobPace::skippable_until) - now - longest_step);
  return length < longest_step * steps_per_window ? std::nullopt : std::optional(length);
}

// Without it they could be faster by their slowdown at most. But any break knocks locked jobs out of step, and a few
// that slow each other much spend their time finding new locks, which short windows would not show.
Seconds unnoticed_break(const GroupHistory& history, std::int64_t jobs, Seconds stretch) {
  if (!history.slowdown || history.locked) return {};
  if (jobs <= few_jobs && *history.slowdown > slowdown_that_locks) return {};
  return *history.slowdown > 0 ? stretch * error_of_breaks / *history.slowdown : Seconds{INFINITY};
}

std::int64_t bursts_to_measure(Seconds length, Seconds period) {
  const double share = length < period ? length / period : 1;
  return static_cast<std::int64_t>(std::ceil(std::pow(share / share_of_one_sample, 2)));
}

std::int64_t bursts_to_measure(Seconds length, Seconds period, Seconds length_alone) {
  const Seconds delay = std::max(Seconds{}, length - length_alone);
  return std::max({phases_of_a_burst, bursts_to_measure(length, period), bursts_to_measure(delay, length)});
}

// A transfer that is resumed half-way has only an estimate of its bytes left, and the error pulls the jobs into step.
Time landing_time(std::span<const JobPace> jobs, Time latest, const std::function<Time(Time)>& in_flight) {
  std::pair best{Time::never(), latest};
  for (const JobPace& job : jobs.first(std::min(jobs.size(), landings_tried))) {
    const Time start = job.step_start + job.step_time * ((latest - job.step_start).ns() / job.step_time.ns());
    best = std::min(best, {in_flight(start), start});
  }
  return best.second;
}

}  // namespace clustersim
