#include "workloads/steps/critical_path.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace clustersim {
namespace {

// The operations that wait for each operation.
class Waiters {
 public:
  explicit Waiters(const Program& program) : first_(program.ops.size() + 1), waiters_(program.waits.size()) {
    for (const auto& [earlier, later] : program.waits) ++first_[earlier];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (const auto& [earlier, later] : program.waits) waiters_[--first_[earlier]] = later;
  }

  std::span<const Program::Id> of(Program::Id op) const {
    return std::span(waiters_).subspan(first_[op], first_[op + 1] - first_[op]);
  }

 private:
  std::vector<Program::Id> first_, waiters_;
};

// Each comes after all that it waits for.
std::vector<Program::Id> ops_in_order(const Program& program, const Waiters& waiters) {
  std::vector<Program::Id> waits_left(program.ops.size());
  for (const auto& [earlier, later] : program.waits) ++waits_left[later];
  std::vector<Program::Id> order;
  order.reserve(program.ops.size());
  for (Program::Id op = 0; op < std::ssize(program.ops); ++op) {
    if (waits_left[op] == 0) order.push_back(op);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Program::Id waiter : waiters.of(order[next])) {
      if (--waits_left[waiter] == 0) order.push_back(waiter);
    }
  }
  return order;
}

// Of a task or a link: the least time before its first use and after its last, and how much it is used.
struct StepUse {
  Seconds before{INFINITY}, after{INFINITY};
  double amount = 0;

  void add(const StepUse& more, double times) {
    *this = {std::min(before, more.before), std::min(after, more.after), amount + more.amount * times};
  }
};

Seconds span_of_busiest_link(const Program& program, std::span<const StepUse> tasks,
                             std::span<const Bandwidth> capacities) {
  std::vector<StepUse> links(capacities.size());
  for (std::size_t id = 0; id < tasks.size(); ++id) {
    const Transfer& transfer = program.tasks[id].transfer;
    if (!transfer.demand) continue;
    for (const auto& [link, weight] : *transfer.demand) links[link].add(tasks[id], transfer.bytes.value * weight);
  }
  Seconds longest;
  for (std::size_t link = 0; link < links.size(); ++link) {
    const auto& [before, after, bytes] = links[link];
    if (bytes > 0) longest = std::max(longest, before + Bytes{bytes} / capacities[link] + after);
  }
  return longest;
}

}  // namespace

CriticalPath critical_path(const Program& program, std::span<const Bandwidth> capacities) {
  std::vector<Seconds> durations(program.tasks.size());
  std::ranges::transform(program.tasks, durations.begin(), [&](const Program::Task& task) {
    return task.transfer.demand ? time_alone(task.transfer, capacities) : task.duration;
  });
  const Waiters waiters(program);
  const std::vector<Program::Id> order = ops_in_order(program, waiters);

  std::vector<Seconds> before(order.size()), after(order.size());
  Seconds longest;
  for (const Program::Id op : order) {
    const Seconds end = before[op] + durations[program.ops[op]];
    longest = std::max(longest, end);
    for (const Program::Id waiter : waiters.of(op)) before[waiter] = std::max(before[waiter], end);
  }
  std::vector<StepUse> tasks(program.tasks.size());
  for (const Program::Id op : std::views::reverse(order)) {
    for (const Program::Id waiter : waiters.of(op)) {
      after[op] = std::max(after[op], durations[program.ops[waiter]] + after[waiter]);
    }
    tasks[program.ops[op]].add({before[op], after[op], 1}, 1);
  }
  return {longest, std::max(longest, span_of_busiest_link(program, tasks, capacities))};
}

}  // namespace clustersim
