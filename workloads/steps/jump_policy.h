#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/time.h"

namespace clustersim {

// When FastForward jumps, and how far. It simulates a group of contending jobs for a window of steps, and then skips
// ahead at the step times that it measured. Jumps are short enough that many windows sample the group's life.

struct GroupTraits {
  std::int64_t jobs = 1;
  bool jitter = false;        // of its first job
  double deviation = 0;       // the standard deviation of that job's steps in this window, as a share of their mean
  bool has_services = false;  // among its rivals
  bool calm = false;          // as in its history
};

// Whether one window serves for good, so that the group jumps as far as it may.
bool has_one_pace(const GroupTraits& group);
// The steps that each job must make before a jump. `slowed`: the jobs slow each other now. `settled`: they did so
// before, and were then given the time to lock into step.
std::int64_t window_length(const GroupTraits& group, bool settled, bool slowed);
bool is_slowed(Seconds step_time, Seconds step_time_alone);
// Whether steps of this many operations between them are so dear that windows should be spared where jobs are calm.
bool is_dear(std::int64_t ops);
bool is_calm(Seconds step_time, Seconds step_time_alone);

// A job at the end of a window.
struct JobPace {
  Time step_start;  // of the step under way
  Time step_time;   // the window's mean
  Time expected_end;
  Time skippable_until;  // its end, or sooner where the trace wants its steps simulated
  Seconds between_breaks{INFINITY};
};

struct GroupHistory {
  Time formed;
  bool settled = false;
  bool calm = false;                               // its steps are dear, and in every window so far each job was calm
  std::vector<std::pair<Time, Time>> step_ranges;  // by job, the least and greatest step time of any window
  std::optional<double> slowdown;  // the greatest share by which a job's window was slower than its pace alone
  bool locked = false;             // into step
};

// How far a group whose pace varies may jump from `now`, or nothing when that is too short to pay. Adds the window to
// `history`. `draw` is uniform between 0 and 1.
std::optional<Time> jump_length(GroupHistory& history, std::span<const JobPace> jobs, Time now, double draw);

// For how long a job that has worked for `stretch` may stop, while its rivals keep the pace that they have beside it.
Seconds unnoticed_break(const GroupHistory& history, std::int64_t jobs, Seconds stretch);
// How often a burst that takes `length` in every `period` is simulated with its rivals, before it is replayed.
std::int64_t bursts_to_measure(Seconds length, Seconds period);
// The same for one that meets other jobs' steps at any phase, so that its own length is a mean of unlike ones.
std::int64_t bursts_to_measure(Seconds length, Seconds period, Seconds length_alone);

// Where a jump ends: at the start of a job's step, by `latest`, with the least time of transfers `in_flight`.
Time landing_time(std::span<const JobPace> jobs, Time latest, const std::function<Time(Time)>& in_flight);

}  // namespace clustersim
