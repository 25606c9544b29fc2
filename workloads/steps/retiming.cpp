#include "workloads/steps/retiming.h"

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

// If a task changes by more than this share, other transfers would meet than did, even if nothing waits for it.
constexpr double most_change_of_a_task = 0.1;
// A step that loses more than this share where its own transfers meet depends on just which links they meet on.
constexpr double most_lost_to_crowding = 0.01;

bool is_slight(Seconds change, Seconds of) { return std::abs(change.value) <= of.value * most_change_of_a_task; }

// Each operation starts once those that it waits for have ended, and takes `length_of(op)`.
template <class Length>
Timeline scheduled(std::span<const Program::Id> order, const Waiters& waiters, Time start, const Length& length_of) {
  Timeline timeline{.start = start, .end = start};
  timeline.ops.resize(order.size(), {.start = start});
  for (const Program::Id op : order) {
    const Time end = timeline.ops[op].end = timeline.ops[op].start + length_of(op);
    for (const Program::Id waiter : waiters.of(op)) {
      if (end >= timeline.ops[waiter].start) timeline.ops[waiter] = {.start = end, .cause = op};
    }
    if (end < timeline.end) continue;
    timeline.end = end;
    timeline.last_op = op;
  }
  return timeline;
}

}  // namespace

std::vector<TaskTimes> task_times(const Program& program, const Executor& executor, const Sender& sender) {
  const std::vector<Bandwidth> crowded = sender.rates_when_crowded();
  std::vector<TaskTimes> times;
  times.reserve(program.tasks.size());
  for (const Program::Task& task : program.tasks) {
    const Sender::RouteId route = executor.route_of(static_cast<Program::Id>(times.size()));
    if (route < 0) {
      times.push_back({task.duration, task.duration});
    } else {
      times.push_back({task.transfer.time_at(sender.rate_alone(route)), task.transfer.time_at(crowded[route])});
    }
  }
  return times;
}

std::optional<Retiming> Retiming::of(const Timeline& simulated, const Program& program, const Waiters& waiters,
                                     std::vector<TaskTimes> times) {
  std::vector<Program::Id> order = waiters.ops_in_order();
  const auto alone = [&](Program::Id op) { return Time::ceil(times[program.ops[op]].alone); };
  const Seconds uncrowded = scheduled(order, waiters, Time(), alone).end.seconds();
  if ((simulated.end - simulated.start).seconds() > uncrowded * (1 + most_lost_to_crowding)) return std::nullopt;
  return Retiming(std::move(order), std::move(times));
}

std::optional<Timeline> Retiming::retimed(const Timeline& simulated, const Program& program, const Waiters& waiters,
                                          std::span<const TaskTimes> times) const {
  std::vector<Time> growths(times.size());
  std::vector<Time> changes(times.size());
  for (std::size_t task = 0; task < times.size(); ++task) {
    const Seconds growth = times[task].alone - times_[task].alone;
    const Seconds crowded_growth = times[task].crowded - times_[task].crowded;
    const Seconds change{std::abs(growth.value) + std::abs((crowded_growth - growth).value)};
    if (!is_slight(growth, times_[task].alone) || !is_slight(change, times_[task].crowded)) return std::nullopt;
    growths[task] = Time::nearest(growth);
    changes[task] = Time::nearest(change);
  }
  const auto lengthened = [&](const std::vector<Time>& by_task) {
    return scheduled(order_, waiters, simulated.start, [&](Program::Id op) {
      return std::max(Time(), simulated.ops[op].end - simulated.ops[op].start + by_task[program.ops[op]]);
    });
  };
  // With every task longer by its whole change, the step grows by at least as much as the changes could shrink it.
  const Seconds allowed = (simulated.end - simulated.start).seconds() * like_step_tolerance;
  if ((lengthened(changes).end - simulated.end).seconds() > allowed) return std::nullopt;
  return lengthened(growths);
}

}  // namespace clustersim
