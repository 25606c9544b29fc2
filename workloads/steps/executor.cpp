#include "workloads/steps/executor.h"

#include <map>
#include <stdexcept>

#include "topology/ports.h"

namespace clustersim {

Executor::Executor(EventQueue& events, Sender& sender, const Program& program, std::function<void()> step_done)
    : events_(events),
      sender_(sender),
      program_(program),
      step_done_(std::move(step_done)),
      waiters_(program),
      timers_(program.streams.size()),
      unsent_(program.streams.size()) {}

void Executor::declare_routes() {
  std::map<std::pair<const Demand*, Program::Id>, Sender::RouteId> declared;  // only looked up
  for (const Program::Task& task : program_.tasks) {
    Sender::RouteId route = -1;
    if (task.transfer.demand) {
      const auto [entry, added] = declared.try_emplace({task.transfer.demand.get(), task.streams.front()});
      if (added) entry->second = sender_.declare(task.transfer.demand, task.streams.front());
      route = entry->second;
    }
    routes_.push_back(route);
  }
}

void Executor::reset(Time start) {
  timeline_.start = start;
  timeline_.ops.assign(program_.ops.size(), {});
  waits_left_ = waiters_.waits();
  unfinished_ = std::ssize(program_.ops);
}

void Executor::begin(std::vector<double> slowdowns) {
  if (routes_.empty()) declare_routes();
  slowdowns_ = std::move(slowdowns);
  reset(events_.now());
  for (Program::Id op = 0; op < std::ssize(program_.ops); ++op) {
    if (waits_left_[op] > 0) continue;
    timeline_.ops[op].start = events_.now();
    run(op, 1);
  }
  if (running_ == 0) throw std::logic_error("a step has no operation to begin with");
}

void Executor::enter(const Timeline& model, Time start, Time step_time) {
  reset(start);
  const double stretch = step_time.seconds() / (model.end - model.start).seconds();
  const auto moved = [&](Time time) {
    return start + (time == model.end ? step_time : Time::nearest((time - model.start).seconds() * stretch));
  };
  const Time now = events_.now();
  for (Program::Id op = 0; op < std::ssize(program_.ops); ++op) {
    const Timeline::Entry& then = model.ops[op];
    if (moved(then.start) > now) continue;
    Timeline::Entry& entry = timeline_.ops[op] = {moved(then.start), Time::never(), then.cause};
    const Time end = moved(then.end);
    if (end > now) {
      run(op, (end - now).seconds() / (end - entry.start).seconds());
      continue;
    }
    entry.end = end;
    --unfinished_;
    for (const Program::Id waiter : waiters_.of(op)) --waits_left_[waiter];
  }
}

void Executor::halt() {
  for (const EventId timer : timers_) events_.cancel(timer);
  sender_.cancel_all();
  running_ = 0;
}

void Executor::run(Program::Id op, double share_left) {
  ++running_;
  const Program::Task& task = program_.tasks[program_.ops[op]];
  const Program::Id stream = task.streams.front();
  if (task.part == Part::compute) share_left *= slowdowns_[program_.ops[op]];
  if (!task.transfer.demand) {
    timers_[stream] = events_.after(Time::ceil(task.duration * share_left), [this, op] { finish(op); });
  } else if (task.transfer.latency > Seconds{}) {
    unsent_[stream] = task.transfer.bytes * share_left;
    timers_[stream] = events_.after(Time::ceil(task.transfer.latency * share_left),
                                    [this, op, stream] { send(op, unsent_[stream]); });
  } else {
    send(op, task.transfer.bytes * share_left);
  }
}

void Executor::send(Program::Id op, Bytes bytes) {
  const Program::Id task = program_.ops[op];
  const Transfer& transfer = program_.tasks[task].transfer;
  const std::size_t slot = sender_.send(routes_[task], bytes, transfer.limit, [this, op] { finish(op); });
  if (bytes == transfer.bytes) sender_.follow(slot, timeline_.ops[op].start);
}

void Executor::finish(Program::Id op) {
  const Time now = events_.now();
  timeline_.ops[op].end = now;
  for (const Program::Id waiter : waiters_.of(op)) {
    if (--waits_left_[waiter] > 0) continue;
    timeline_.ops[waiter] = {now, Time::never(), op};
    run(waiter, 1);
  }
  --unfinished_;
  if (--running_ > 0) return;
  if (unfinished_ > 0) throw std::logic_error("a step's operations wait for each other");
  timeline_.end = now;
  timeline_.last_op = op;
  step_done_();
}

Timeline timeline_alone(const Cluster& cluster, const Program& program) {
  // Traffic keeps state for every link that it is given, and a program for one GPU uses few or none.
  std::size_t links = 0;
  for (const Program::Task& task : program.tasks) {
    const auto& demand = task.transfer.demand;
    if (demand && !demand->empty()) links = std::max<std::size_t>(links, demand->back().link + 1);
  }
  EventQueue events;
  Traffic traffic(events, cluster.capacities().first(links), cluster.trunk_tiers().first(links), Time::from_ns(1),
                  pausable_ports(cluster));
  Sender sender(traffic, 0);
  Executor executor(events, sender, program, [] {});
  executor.begin(std::vector<double>(program.tasks.size(), 1));
  events.run();
  return executor.timeline();
}

}  // namespace clustersim
