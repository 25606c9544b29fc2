#include "workloads/steps/stepper.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "workloads/job/world.h"
#include "workloads/steps/fast_forward.h"

namespace clustersim {
namespace {

// The tenants of a time-sliced GPU share it as transfers share a link.
Program with_shared_gpus(Program program, const Cluster& cluster) {
  std::vector<std::shared_ptr<const Demand>> shared;
  shared.reserve(program.classes.size());
  for (const auto& rank_class : program.classes) shared.push_back(cluster.compute_demand(rank_class.gpus));
  for (Program::Task& task : program.tasks) {
    const auto& demand = shared[program.streams[task.streams.front()].rank_class];
    if (demand && task.part == Part::compute) task.transfer = {demand, Bytes{task.duration.value}};
  }
  return program;
}

}  // namespace

void Stepper::Sums::add(std::int64_t count, Time elapsed, const Breakdown& parts, double times) {
  steps += count;
  time += elapsed;
  for (std::size_t part = 0; part < parts.size(); ++part) breakdown[part] += parts[part] * times;
}

Stepper::Stepper(const Allocation& allocation, Program program, std::int64_t first_step)
    : world_(allocation.world),
      ledger_(allocation.ledger),
      program_(with_shared_gpus(std::move(program), world_.cluster)),
      first_step_(first_step),
      sender_(world_.traffic, allocation.id),
      executor_(world_.events, sender_, program_, [this] { end_step(); }),
      log_(allocation, program_, executor_, sender_) {
  if (has_jitter()) jitter_.emplace(world_.cluster, program_, allocation.random.branch("jitter"));
  world_.fast_forward.add(*this);
  world_.fast_forward.set_idle(sender_, true);
}

void Stepper::run_to(std::int64_t step, std::function<void()> done) {
  steps_ = step - first_step_;
  done_ = std::move(done);
  running_ = true;
  world_.fast_forward.set_idle(sender_, false);
  begin_step();
  if (window_.steps > 0) world_.fast_forward.stepped(*this);
}

Stepper::~Stepper() { world_.fast_forward.forget(*this); }

void Stepper::begin_step() {
  measured_ = true;
  executor_.begin(jitter_ ? jitter_->slowdowns(first_step_ + total_.steps)
                          : std::vector<double>(program_.tasks.size(), 1));
}

void Stepper::end_step() {
  const Timeline& timeline = executor_.timeline();
  const Breakdown parts = breakdown_of(program_, timeline);
  note_rivals();
  log_.simulated(first_step_ + total_.steps, true);
  total_.add(1, timeline.end - timeline.start, parts, 1);
  if (measured_ && timeline.end > timeline.start) {
    window_.add(1, timeline.end - timeline.start, parts, 1);
    window_.squares += std::pow((timeline.end - timeline.start).seconds().value, 2);
    model_ = timeline;
  }
  if (total_.steps == steps_) {
    end_stretch();
    return;
  }
  // Steps that take no time would never let the instant end, and no jump could pass them.
  if (timeline.end == timeline.start) {
    log_.skipped(first_step_ + total_.steps, steps_ - total_.steps, timeline.end, timeline.end);
    total_.steps = steps_;
    end_stretch();
    return;
  }
  begin_step();
  world_.fast_forward.stepped(*this);
}

void Stepper::end_stretch() {
  running_ = false;
  world_.fast_forward.set_idle(sender_, true);
  done_();
}

void Stepper::note_rivals() {
  had_rivals_ = had_rivals_ || std::ranges::any_of(sender_.rivals(), [this](std::int64_t rival) {
                  return job_of_sender(rival) != sender_.job() && !world_.fast_forward.is_idle(rival);
                });
}

void Stepper::begin_window(bool with_current_step) {
  window_ = {};
  if (running_) note_rivals();
  measured_ = with_current_step || executor_.timeline().start == world_.events.now();
}

Time Stepper::step_time() const { return Time::from_ns(window_.time.ns() / window_.steps); }

double Stepper::step_time_deviation() const {
  if (window_.steps == 0) return 0;
  const double sum = window_.time.seconds().value;
  return std::sqrt(std::max(0.0, static_cast<double>(window_.steps) * window_.squares / (sum * sum) - 1));
}

Seconds Stepper::step_time_alone() const {
  if (!step_time_alone_) step_time_alone_ = step_alone(world_.cluster, program_).step_time;
  return *step_time_alone_;
}

JobPace Stepper::pace() const {
  const Time start = executor_.timeline().start;
  const Time step = step_time();
  const std::int64_t left = steps_ - total_.steps;
  // A job too long for the clock may still be cut short by a time limit, so its end is never rather than an error.
  const Time end = left < (Time::never() - start).ns() / step.ns() ? start + step * left : Time::never();
  const std::vector<Seconds>& traced = world_.settings.trace.window;
  if (traced.empty() || start.seconds() >= traced.back()) return {start, step, end, end};
  return {start, step, end, std::min(end, Time::nearest(traced.front()) - step)};
}

Time Stepper::transfers_in_flight_at(Time time) const {
  const Time into_step = Time::from_ns((time - executor_.timeline().start).ns() % step_time().ns());
  const double phase = into_step.seconds() / step_time().seconds();
  const Time then = model_.start + Time::nearest((model_.end - model_.start).seconds() * phase);
  Time sum;
  for (Program::Id op = 0; op < std::ssize(program_.ops); ++op) {
    const Timeline::Entry& entry = model_.ops[op];
    if (entry.start < then && then < entry.end && executor_.route_of(program_.ops[op]) >= 0)
      sum += entry.end - entry.start;
  }
  return sum;
}

void Stepper::pause() {
  paused_ = true;
  executor_.halt();
}

std::int64_t Stepper::skippable_steps() const {
  if (!paused_) return 0;
  return std::min(steps_ - total_.steps, (world_.events.now() - executor_.timeline().start).ns() / step_time().ns());
}

// Counts the steps that went by during the pause, and returns the start of the one after.
Time Stepper::catch_up() {
  const std::int64_t count = skippable_steps();
  const Time start = executor_.timeline().start;
  const Time elapsed = step_time() * count;
  paused_ = false;
  if (count > 0) log_.skipped(first_step_ + total_.steps, count, start, start + elapsed);
  total_.add(count, elapsed, window_.breakdown, elapsed.seconds() / window_.time.seconds());
  return start + elapsed;
}

void Stepper::resume() {
  if (!paused_) return;
  const Time start = catch_up();
  if (total_.steps == steps_) {
    end_stretch();
  } else if (start == world_.events.now()) {
    begin_step();
  } else {
    executor_.enter(model_, start, step_time());
  }
}

void Stepper::add_to_ledger() {
  const auto spent = [&](std::initializer_list<Part> parts) {
    Seconds sum;
    for (const Part part : parts) sum += total_.breakdown[static_cast<std::size_t>(part)];
    return sum;
  };
  using enum Part;
  ledger_.communicating += spent({tensor, data, pipeline, context, expert, collective, offload});
  ledger_.input_stall += spent({input});
  ledger_.bubble += spent({bubble, straggler});
  if (had_rivals_ && has_jitter()) return;  // delay by neighbours cannot be told from jitter
  Seconds delay;
  if (had_rivals_) delay = total_.time.seconds() - step_time_alone() * static_cast<double>(total_.steps);
  ledger_.neighbour_delay = ledger_.neighbour_delay.value_or(Seconds{}) + std::max(delay, Seconds{});
}

StepTotals Stepper::stop() {
  world_.fast_forward.remove(*this);
  if (std::exchange(running_, false)) {
    if (paused_) {
      const Time start = catch_up();
      executor_.enter(model_, start, step_time());
    }
    executor_.halt();
    if (total_.steps < steps_) log_.simulated(first_step_ + total_.steps, false);
  }
  if (total_.steps == 0) return {};
  add_to_ledger();
  const auto steps = static_cast<double>(total_.steps);
  StepTotals means{total_.steps, total_.time.seconds() / steps, total_.breakdown};
  for (Seconds& part : means.breakdown) part = part / steps;
  return means;
}

double Stepper::progress() const {
  return static_cast<double>(steps_done()) / static_cast<double>(first_step_ + steps_);
}

Seconds Stepper::mean_step_time() const {
  return total_.steps > 0 ? total_.time.seconds() / static_cast<double>(total_.steps) : Seconds{};
}

StepTotals step_alone(const Cluster& cluster, const Program& program) {
  const Timeline timeline = timeline_alone(cluster, program);
  return {1, timeline.end.seconds(), breakdown_of(program, timeline)};
}

}  // namespace clustersim
