#include "workloads/steps/step_log.h"

#include <algorithm>

#include "workloads/job/world.h"

namespace clustersim {

StepLog::StepLog(const Allocation& allocation, const Program& program, const Executor& executor, Sender& sender)
    : world_(allocation.world),
      job_(allocation.id),
      program_(program),
      executor_(executor),
      sender_(sender),
      uses_(program.tasks.size()) {
  for (int c = 0; c < std::ssize(program.classes); ++c) {
    const std::vector<GpuId>& gpus = program.classes[c].gpus;
    meters_.emplace_back(world_.usage, gpus);
    has_spans_.push_back(world_.trace.wants_spans_of(gpus));
    world_.trace.assign_class(gpus, c);
  }
  for (const Program::Id task : program.ops) ++uses_[task];
}

void StepLog::simulated(std::int64_t step, bool finished) {
  const Timeline& timeline = executor_.timeline();
  const Time now = world_.events.now();
  if (finished) world_.trace.steps(job_, step, 1, false, timeline.start, now);
  for (Program::Id op = 0; op < std::ssize(program_.ops); ++op) {
    const Time start = timeline.ops[op].start;
    if (start == Time::never()) continue;
    const Time end = std::min(timeline.ops[op].end, now);
    const Program::Id id = program_.ops[op];
    const Program::Task& task = program_.tasks[id];
    if (timeline.ops[op].end == Time::never()) {
      // Of an operation that was cut short only the computing counts: its bytes were not all delivered.
      if (task.part == Part::compute && end > start) {
        count(id, std::min(1.0, (end - start).seconds() / task.duration), start, end);
      }
    } else {
      count(id, 1, start, end);
      if (task.transfer.demand) world_.trace.transfer(job_, task.activity, task.transfer.bytes, start, end);
    }
    if (end == start || !world_.trace.wants_spans(simulated_, start, end)) continue;
    for (const Program::Id on : task.streams) {
      const Program::Stream& stream = program_.streams[on];
      if (has_spans_[stream.rank_class])
        world_.trace.span(job_, stream.rank_class, stream.name, task.activity, start, end);
    }
  }
  ++simulated_;
}

void StepLog::skipped(std::int64_t first, std::int64_t count, Time start, Time end) {
  world_.trace.steps(job_, first, count, true, start, end);
  // Summed first, because spreading over a long stretch visits many bins.
  std::vector<Seconds> computing(meters_.size());
  std::vector<Bytes> sent(program_.tasks.size());  // by route
  for (Program::Id id = 0; id < std::ssize(program_.tasks); ++id) {
    const Program::Task& task = program_.tasks[id];
    const double times = uses_[id] * static_cast<double>(count);
    if (task.transfer.demand) sent[executor_.route_of(id)] += task.transfer.bytes * times;
    if (task.part != Part::compute) continue;
    for (const Program::Id stream : task.streams)
      computing[program_.streams[stream].rank_class] += task.duration * times;
  }
  for (std::size_t c = 0; c < computing.size(); ++c) meters_[c].add(computing[c], start, end);
  for (Sender::RouteId route = 0; route < std::ssize(sent); ++route) {
    if (sent[route] > Bytes{}) sender_.count(route, sent[route], start, end);
  }
}

void StepLog::count(Program::Id task_id, double times, Time start, Time end) {
  const Program::Task& task = program_.tasks[task_id];
  if (task.transfer.demand) sender_.count(executor_.route_of(task_id), task.transfer.bytes * times, start, end);
  if (task.part != Part::compute) return;
  for (const Program::Id stream : task.streams) {
    meters_[program_.streams[stream].rank_class].add(task.duration * times, start, end);
  }
}

}  // namespace clustersim
