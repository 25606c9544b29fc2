#include "workloads/steps/step_log.h"

#include <algorithm>

#include "workloads/job/world.h"

namespace clustersim {

StepLog::StepLog(const Allocation& allocation, const Program& program, const Executor& executor, Sender& sender,
                 std::int64_t first_step)
    : world_(allocation.world),
      job_(allocation.id),
      program_(program),
      executor_(executor),
      sender_(sender),
      uses_(program.tasks.size()),
      stream_codes_(program.streams.size(), -1),
      activity_codes_(program.tasks.size(), -1),
      steps_logged_(first_step) {
  for (int c = 0; c < std::ssize(program.classes); ++c) {
    const std::vector<GpuId>& gpus = program.classes[c].gpus;
    meters_.emplace_back(world_.usage, gpus);
    has_spans_.push_back(world_.trace.wants_spans_of(gpus));
    world_.trace.assign_class(gpus, c);
  }
  for (const Program::Id task : program.ops) ++uses_[task];
}

void StepLog::finished(std::int64_t step, const Timeline& timeline, Time start) {
  const Time shift = start - timeline.start;
  const Time end = timeline.end + shift;
  world_.trace.steps(job_, step, 1, false, start, end);
  is_in_one_bin(start, end) ? count_evenly(1, start, end) : count_ops(timeline, shift);
  if (wants_ops(start, end)) trace_ops(timeline, shift);
  ++steps_logged_;
}

void StepLog::cut_short() {
  count_ops(executor_.timeline(), {});
  if (wants_ops(executor_.timeline().start, world_.events.now())) trace_ops(executor_.timeline(), {});
}

void StepLog::skipped(std::int64_t first, std::int64_t count, Time start, Time end) {
  world_.trace.steps(job_, first, count, true, start, end);
  count_evenly(count, start, end);
}

bool StepLog::wants_ops(Time start, Time end) const {
  return world_.trace.wants_spans(steps_logged_, start, end) || world_.settings.trace.level == TraceLevel::full;
}

// Then no total can tell when the step's operations ran. Every series ends up with bins at least as wide as these.
bool StepLog::is_in_one_bin(Time start, Time end) const {
  const std::int64_t width = world_.usage.computing_over_time.series().width().ns();
  const Time warm_up = Time::nearest(world_.settings.warm_up);
  return start.ns() / width == end.ns() / width && (start >= warm_up || end < warm_up);
}

void StepLog::count_ops(const Timeline& timeline, Time shift) {
  const Time now = world_.events.now();
  for (Program::Id op = 0; op < std::ssize(program_.ops); ++op) {
    const auto& [start, end, cause] = timeline.ops[op];
    const Program::Id id = program_.ops[op];
    const Program::Task& task = program_.tasks[id];
    if (end != Time::never()) {
      count(id, 1, start + shift, end + shift);
    } else if (task.part == Part::compute && start < now) {
      // Of an operation that was cut short only the computing counts: its bytes were not all delivered.
      count(id, std::min(1.0, (now - start).seconds() / task.duration), start, now);
    }
  }
}

void StepLog::trace_ops(const Timeline& timeline, Time shift) {
  for (Program::Id op = 0; op < std::ssize(program_.ops); ++op) {
    const Timeline::Entry& entry = timeline.ops[op];
    if (entry.start == Time::never()) continue;
    const bool ended = entry.end != Time::never();
    const Time start = entry.start + shift;
    const Time end = ended ? entry.end + shift : world_.events.now();
    const Program::Task& task = program_.tasks[program_.ops[op]];
    if (ended && task.transfer.demand) world_.trace.transfer(job_, task.activity, task.bytes_moved(), start, end);
    if (end > start && world_.trace.wants_spans(steps_logged_, start, end)) trace_span(program_.ops[op], start, end);
  }
}

void StepLog::trace_span(Program::Id task, Time start, Time end) {
  for (const Program::Id on : program_.tasks[task].streams) {
    const Program::Stream& stream = program_.streams[on];
    if (!has_spans_[stream.rank_class]) continue;
    if (stream_codes_[on] < 0) stream_codes_[on] = world_.trace.code("stream", stream.name);
    if (activity_codes_[task] < 0) activity_codes_[task] = world_.trace.code("activity", program_.tasks[task].activity);
    world_.trace.span(job_, stream.rank_class, stream_codes_[on], activity_codes_[task], start, end);
  }
}

void StepLog::count_evenly(std::int64_t steps, Time start, Time end) {
  // Summed first, because spreading over a long stretch visits many bins.
  std::vector<Seconds> computing(meters_.size());
  std::vector<Bytes> sent(program_.tasks.size());  // by route
  for (Program::Id id = 0; id < std::ssize(program_.tasks); ++id) {
    const Program::Task& task = program_.tasks[id];
    const double times = uses_[id] * static_cast<double>(steps);
    if (task.transfer.demand) sent[executor_.route_of(id)] += task.bytes_moved() * times;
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
  if (task.transfer.demand) sender_.count(executor_.route_of(task_id), task.bytes_moved() * times, start, end);
  if (task.part != Part::compute) return;
  for (const Program::Id stream : task.streams) {
    meters_[program_.streams[stream].rank_class].add(task.duration * times, start, end);
  }
}

}  // namespace clustersim
