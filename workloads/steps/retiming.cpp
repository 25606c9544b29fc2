#include "workloads/steps/retiming.h"

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

// If a task changes by more than this share, other transfers would meet than did, even if nothing waits for it.
constexpr double most_change_of_a_task = 0.1;

Time signed_time(Seconds time) { return Time::from_ns(std::llround(time.value * 1e9)); }

}  // namespace

std::vector<TaskTimes> task_times(const Program& program, const Executor& executor, const Sender& sender) {
  const std::vector<Bandwidth> crowded = sender.rates_when_crowded();
  std::vector<TaskTimes> times(program.tasks.size());
  for (Program::Id id = 0; id < std::ssize(program.tasks); ++id) {
    const Sender::RouteId route = executor.route_of(id);
    const Transfer& transfer = program.tasks[id].transfer;
    const Seconds duration = program.tasks[id].duration;
    times[id] = route < 0 ? TaskTimes{duration, duration} : TaskTimes{transfer.time_at(sender.rate_alone(route)), transfer.time_at(crowded[route])};
  }
  return times;
}

// With every task longer by its whole change, the step grows by at least as much as the changes could shrink it.
std::optional<Timeline> Retiming::retimed(const Timeline& simulated, const Program& program, const Waiters& waiters,
                                          std::span<const TaskTimes> times) const {
  std::vector<Time> gains(times.size());
  std::vector<Time> changes(times.size());
  for (std::size_t task = 0; task < times.size(); ++task) {
    const Seconds gain = times[task].alone - times_[task].alone;
    const Seconds crowded_gain = times[task].crowded - times_[task].crowded;
    const Seconds change{std::abs(gain.value) + std::abs((crowded_gain - gain).value)};
    if (!(change <= times_[task].crowded * most_change_of_a_task)) return std::nullopt;
    gains[task] = signed_time(gain);
    changes[task] = signed_time(change);
  }
  const Seconds allowed = (simulated.end - simulated.start).seconds() * like_step_tolerance;
  if ((lengthened(simulated, program, waiters, changes).end - simulated.end).seconds() > allowed) return std::nullopt;
  return lengthened(simulated, program, waiters, gains);
}

Timeline Retiming::lengthened(const Timeline& simulated, const Program& program, const Waiters& waiters,
                              std::span<const Time> gains) const {
  Timeline timeline{.start = simulated.start, .end = simulated.start};
  timeline.ops.resize(order_.size(), {.start = simulated.start});
  for (const Program::Id op : order_) {
    const Time length = simulated.ops[op].end - simulated.ops[op].start + gains[program.ops[op]];
    const Time end = timeline.ops[op].end = timeline.ops[op].start + std::max(Time(), length);
    for (const Program::Id waiter : waiters.of(op)) {
      if (end >= timeline.ops[waiter].start) timeline.ops[waiter] = {.start = end, .cause = op};
    }
    if (end < timeline.end) continue;
    timeline.end = end;
    timeline.last_op = op;
  }
  return timeline;
}

}  // namespace clustersim
