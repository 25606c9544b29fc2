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
      log_(allocation, program_, executor_, sender_, first_step) {
  if (has_jitter()) jitter_.emplace(world_.cluster, program_, allocation.random.branch("jitter"));
  world_.fast_forward.add(*this);
}

void Stepper::run_to(std::int64_t step, std::function<void()> done) {
  steps_ = step - first_step_;
  stretch_steps_ = steps_ - total_.steps;
  done_ = std::move(done);
  running_ = true;
  step_start_ = world_.events.now();
  world_.fast_forward.end_break(*this);
  if (paused_) return skip_to_end();
  begin_step();
  world_.fast_forward.stepped(*this);
}

Stepper::~Stepper() {
  world_.events.cancel(stretch_end_);
  world_.fast_forward.forget(*this);
}

void Stepper::begin_step() {
  measured_ = true;
  step_start_ = world_.events.now();
  meet_bursts();
  executor_.begin(jitter_ ? jitter_->slowdowns(first_step_ + total_.steps)
                          : std::vector<double>(program_.tasks.size(), 1));
}

void Stepper::meet_bursts() {
  for (const BurstDelays::Meeting& burst : world_.fast_forward.bursts_against(sender_)) burst_delays_.meet(burst);
}

bool Stepper::recall() {
  const Time now = world_.events.now();
  const bool begins = step_start_ == now;
  if (has_jitter() || !running_ || window_.steps > 0) return false;
  if (!begins && (entered_ != now || !is_dear(ops_in_step()))) return false;
  const std::optional<std::uint64_t> links = sender_.signature_alone();
  if (!links) return false;
  const StepSignature signature(planned_step(), *links);
  const std::optional<KnownStep> known = world_.shared<KnownSteps>().find(signature, planned_step());
  if (begins && !known) {
    signature_ = signature;
    sender_.watch_peaks();
  }
  if (!known || !(begins || may_go_on_as(known->timeline))) return false;
  sender_.reach_peaks(known->peaks);
  add_to_window(known->timeline, known->breakdown);
  burst_delays_.end_step({step_time().seconds(), known->breakdown}, true);
  recalled_ = begins;
  return true;
}

// Whether the part of the step that is over would have taken about as long.
bool Stepper::may_go_on_as(const Timeline& known) const {
  return std::abs((known.end - known.start).seconds() / (model_.end - model_.start).seconds() - 1) <=
         like_step_tolerance;
}

void Stepper::add_to_window(const Timeline& timeline, const Breakdown& parts) {
  window_.add(1, timeline.end - timeline.start, parts, 1);
  window_.squares += std::pow((timeline.end - timeline.start).seconds().value, 2);
  model_ = timeline;
}

void Stepper::end_step() {
  const Timeline& timeline = executor_.timeline();
  const Breakdown parts = breakdown_of(program_, timeline);
  note_rivals();
  log_.finished(first_step_ + total_.steps, timeline, timeline.start);
  total_.add(1, timeline.end - timeline.start, parts, 1);
  if (measured_ && !burst_delays_.has_met_any() && timeline.end > timeline.start) {
    add_to_window(timeline, parts);
    if (auto peaks = sender_.watched_peaks(); peaks && signature_)
      world_.shared<KnownSteps>().add(*signature_, planned_step(), {timeline, parts, std::move(*peaks)});
  }
  burst_delays_.end_step({(timeline.end - timeline.start).seconds(), parts}, measured_);
  signature_.reset();
  recalled_ = false;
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
  world_.fast_forward.begin_break(*this);
  done_();
}

void Stepper::note_rivals() {
  had_rivals_ = had_rivals_ || std::ranges::any_of(sender_.rivals(), [this](std::int64_t rival) {
                  return job_of_sender(rival) != sender_.job() && !world_.fast_forward.is_idle(rival);
                });
}

void Stepper::begin_window(bool with_current_step) {
  window_ = {};
  signature_.reset();
  recalled_ = false;
  if (!with_current_step) burst_delays_.forget();
  if (running_) note_rivals();
  if (running_ && !paused_ && !with_current_step) meet_bursts();  // they may be new rivals
  measured_ = with_current_step || step_start_ == world_.events.now();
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

// A job too long for the clock may still be cut short by a time limit, so its end is never rather than an error.
Time Stepper::time_after(std::int64_t steps) const {
  const Time start = running_ ? step_start_ + Time::nearest(owed_.time) : world_.events.now();
  const std::int64_t left = steps - total_.steps;
  return left < (Time::never() - start).ns() / step_time().ns() ? start + step_time() * left : Time::never();
}

JobPace Stepper::pace() const {
  const Time start = time_after(total_.steps);
  const Time end = time_after(std::max(steps_, last_step_));
  JobPace pace{start, step_time(), end, end};
  if (steps_ < last_step_) pace.between_breaks = pace.step_time.seconds() * static_cast<double>(stretch_steps_);
  const std::vector<Seconds>& traced = world_.settings.trace.window;
  if (!traced.empty() && start.seconds() < traced.back())
    pace.skippable_until = std::min(end, Time::nearest(traced.front()) - pace.step_time);
  return pace;
}

Time Stepper::transfers_in_flight_at(Time time) const {
  const Time into_step = Time::from_ns((time - step_start_).ns() % step_time().ns());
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
  burst_delays_.drop_step();
  if (running_) skip_to_end();
}

void Stepper::skip_to_end() {
  world_.events.cancel(stretch_end_);
  // The step under way may already have taken longer than the window's.
  stretch_end_ = world_.events.at(std::max(world_.events.now(), time_after(steps_)), [this] {
    catch_up();
    end_stretch();
  });
}

void Stepper::meet(const BurstDelays::Meeting& burst) {
  burst_delays_.count(burst.burst);
  note_rivals();
  if (running_ && !paused_) burst_delays_.meet(burst);  // or else when it goes on
}

void Stepper::delay(const Delay& delay) {
  note_rivals();
  owed_.add(delay, 1);
  if (running_) skip_to_end();
}

std::int64_t Stepper::skippable_steps() const {
  if (!paused_) return 0;
  const Time worked = world_.events.now() - step_start_ - Time::nearest(owed_.time);
  return std::clamp<std::int64_t>(worked.ns() / step_time().ns(), 0, steps_ - total_.steps);
}

// Counts the steps that went by during the pause.
void Stepper::catch_up() {
  const std::int64_t count = skippable_steps();
  if (count == 0) return;
  const Time elapsed = step_time() * count;
  const Time late = Time::nearest(owed_.time);
  const Time end = step_start_ + elapsed + late;
  const std::int64_t whole = std::exchange(recalled_, false) ? 1 : 0;
  if (whole > 0) log_.finished(first_step_ + total_.steps, model_, step_start_);
  if (count > whole)
    log_.skipped(first_step_ + total_.steps + whole, count - whole, step_start_ + step_time() * whole, end);
  total_.add(count, elapsed, window_.breakdown, elapsed.seconds() / window_.time.seconds());
  total_.add(0, late, std::exchange(owed_, {}).parts, 1);
  step_start_ = end;
}

void Stepper::enter_step() {
  measured_ = false;
  entered_ = owed_.time == Seconds{} ? world_.events.now() : Time::never();
  meet_bursts();
  executor_.enter(model_, step_start_, step_time() + Time::nearest(std::exchange(owed_, {}).time));
}

void Stepper::resume() {
  if (!paused_) return;
  world_.events.cancel(stretch_end_);
  catch_up();
  paused_ = false;
  if (running_ && total_.steps == steps_) {
    end_stretch();
  } else if (running_) {
    step_start_ == world_.events.now() ? begin_step() : enter_step();
  }
  owed_ = {};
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
      world_.events.cancel(stretch_end_);
      catch_up();
      enter_step();
    }
    executor_.halt();
    if (total_.steps < steps_) log_.cut_short();
  }
  paused_ = false;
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
