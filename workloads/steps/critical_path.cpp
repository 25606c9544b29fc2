#include "workloads/steps/critical_path.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "workloads/steps/waiters.h"

namespace clustersim {
namespace {

// Of a task, a route or a link: the least time before its first use and after its last, and how much it is used.
struct StepUse {
  Seconds before{INFINITY}, after{INFINITY};
  double amount = 0;

  void add(const StepUse& more, double times) {
    *this = {std::min(before, more.before), std::min(after, more.after), amount + more.amount * times};
  }
};

// Many tasks share a demand, and a demand may have thousands of links.
struct StepRoute {
  const Demand* demand;
  Bandwidth rate;
  StepUse use;  // in bytes
};

Seconds span_of_busiest_link(std::span<const StepRoute> routes, std::span<const Bandwidth> capacities) {
  std::vector<StepUse> links(capacities.size());
  for (const StepRoute& route : routes) {
    for (const auto& [link, weight] : *route.demand) links[link].add(route.use, weight);
  }
  Seconds longest;
  for (std::size_t link = 0; link < links.size(); ++link) {
    const auto& [before, after, bytes] = links[link];
    if (bytes > 0) longest = std::max(longest, before + Bytes{bytes} / capacities[link] + after);
  }
  return longest;
}

// When each operation could start, if each transfer had the network to itself.
struct EarliestStarts {
  EarliestStarts(const Program& program, std::span<const Bandwidth> capacities)
      : durations(program.tasks.size()), waiters(program), order(waiters.ops_in_order()), before(order.size()) {
    std::ranges::transform(program.tasks, durations.begin(), [&](const Program::Task& task) {
      const auto& demand = task.transfer.demand;
      if (!demand) return task.duration;
      const auto [route, added] = route_of.try_emplace(demand.get(), routes.size());
      if (added) routes.push_back({demand.get(), rate_alone(*demand, capacities)});
      return task.transfer.time_at(routes[route->second].rate);
    });
    for (const Program::Id op : order) {
      const Seconds end = before[op] + durations[program.ops[op]];
      longest = std::max(longest, end);
      for (const Program::Id waiter : waiters.of(op)) before[waiter] = std::max(before[waiter], end);
    }
  }

  std::vector<StepRoute> routes;
  std::map<const Demand*, std::size_t> route_of;  // only looked up
  std::vector<Seconds> durations;                 // by task
  Waiters waiters;
  std::vector<Program::Id> order;
  std::vector<Seconds> before;  // by operation
  Seconds longest;
};

}  // namespace

Seconds longest_path(const Program& program, std::span<const Bandwidth> capacities) {
  return EarliestStarts(program, capacities).longest;
}

CriticalPath critical_path(const Program& program, std::span<const Bandwidth> capacities) {
  auto [routes, route_of, durations, waiters, order, before, longest] = EarliestStarts(program, capacities);
  std::vector<Seconds> after(order.size());
  std::vector<StepUse> tasks(program.tasks.size());
  for (const Program::Id op : std::views::reverse(order)) {
    for (const Program::Id waiter : waiters.of(op)) {
      after[op] = std::max(after[op], durations[program.ops[waiter]] + after[waiter]);
    }
    tasks[program.ops[op]].add({before[op], after[op], 1}, 1);
  }
  for (std::size_t id = 0; id < tasks.size(); ++id) {
    const Transfer& transfer = program.tasks[id].transfer;
    if (transfer.demand) routes[route_of.at(transfer.demand.get())].use.add(tasks[id], transfer.bytes.value);
  }
  return {longest, std::max(longest, span_of_busiest_link(routes, capacities))};
}

}  // namespace clustersim
