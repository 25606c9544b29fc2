#include "workloads/kinds/serving/replica.h"

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

BatchShape mean_of_run(BatchShape first, double growth, std::int64_t iterations) {
  first.context += growth * static_cast<double>(iterations - 1) / 2;
  return first;
}

}  // namespace

Replica::Replica(const Allocation& allocation, const ServingWorkload& service, ModelTime& model, Sender& sender,
                 ServiceClock& clock, TokenGaps& gaps, Setup setup)
    : allocation_(allocation),
      service_(service),
      sender_(sender),
      clock_(clock),
      fast_forward_(allocation.world.settings.fast_forward),
      schedules_ahead_(service.software.schedules_ahead && !service.batching.value.whole_batches),
      setup_(std::move(setup)),
      model_(model),
      scheduler_(service, setup_.scheduler, allocation.random, gaps),
      batches_(setup_.scheduler.layout.pipeline),
      observed_(clock_.now()) {
  start_workers();
}

Replica::~Replica() {
  clock_.cancel(run_end_);
  clock_.cancel(wake_);
}

void Replica::start_workers() {
  const ReplicaGpus replica{setup_.scheduler.layout, gpus()};
  workers_ = std::make_unique<Workers>(allocation_, service_, replica, model_, sender_, clock_, setup_.first_class,
                                       setup_.draw);
  decode_times_ = std::make_unique<DecodeTimes>(*workers_);
}

void Replica::enqueue(Request& request) {
  scheduler_.enqueue(request);
  reconsider();
}

void Replica::receive(Request& request) {
  request.ready = clock_.now();
  scheduler_.receive(request);
  reconsider();
}

void Replica::release(const Request& request) {
  observe(scheduler_.cache().held());
  scheduler_.release(request);
  reconsider();
}

std::int64_t Replica::own_among(std::span<const GpuId> some) const {
  return std::ranges::count_if(some, [&](GpuId gpu) { return std::ranges::count(gpus(), gpu) > 0; });
}

void Replica::fail(std::span<const GpuId> failed) {
  failed_gpus_ += own_among(failed);
  if (failed_gpus_ == 0) return;
  stop();
  if (scheduler_.down()) return;
  run_.reset();
  clock_.cancel(run_end_);
  clock_.cancel(wake_);
  wake_time_ = Time::never();
  workers_->abort();
  std::ranges::fill(batches_, Batch{});
  scheduler_.set_down(true);
  outages_.push_back({clock_.outside(clock_.now()), Time::never()});
}

void Replica::repair(std::span<const GpuId> repaired) {
  failed_gpus_ -= own_among(repaired);
  if (failed_gpus_ > 0 || !scheduler_.down()) return;
  restart_ && !restart_->done() ? restart_->start() : resume();
}

void Replica::vacate() {
  for (int stage = 0; stage < setup_.scheduler.layout.pipeline; ++stage) sender_.withdraw(setup_.first_class + stage);
  decode_times_.reset();
  workers_.reset();
  failed_gpus_ = 0;
}

void Replica::restart(Seconds delay, std::function<void()> ready) {
  start_workers();
  const auto come_up = [this, ready = std::move(ready)] {
    resume();
    ready();
  };
  restart_ = std::make_unique<ReplicaRestart>(allocation_, service_, gpus(), setup_.weights, delay, come_up);
  restart_->start();
}

void Replica::resume() {
  scheduler_.set_down(false);
  outages_.back().end = clock_.outside(clock_.now());
  reconsider();
}

// After a change to the queue or the cache: cuts the current run short, or wakes an idle batch.
void Replica::reconsider() {
  if (scheduler_.down()) return;
  if (run_) {
    if (run_->iterations == 1) return;
    const std::int64_t iterations = iterations_until_intake();
    if (iterations == run_->iterations) return;
    run_->iterations = iterations;
    clock_.cancel(run_end_);
    schedule_end();
    return;
  }
  for (int index = 0; index < std::ssize(batches_); ++index) {
    if (!batches_[index].running) wake_at(scheduler_.next_intake(index));
  }
}

// In the `decide` phase, so that all who arrive at one instant are seen together.
void Replica::wake_at(Time time) {
  time = std::max(time, clock_.now());
  if (time >= wake_time_) return;
  clock_.cancel(wake_);
  wake_time_ = time;
  const auto wake = [this] {
    wake_time_ = Time::never();
    start_batches();
  };
  wake_ = clock_.at(time, wake, Phase::decide);
}

void Replica::start_batches() {
  observe(scheduler_.cache().held());
  for (int index = 0; index < std::ssize(batches_); ++index) {
    if (!batches_[index].running) start(index);
  }
  if (!run_) reconsider();
}

void Replica::start(int index) {
  const Time now = clock_.now();
  Batch& batch = batches_[index];
  const bool planned_ahead = schedules_ahead_ && batch.end == now;
  batch.shape = planned_ahead ? scheduler_.plan(index, now, batch.last_start) : BatchShape{};
  if (batch.shape.sequences() == 0) batch.shape = scheduler_.plan(index, now, now);
  if (batch.shape.sequences() == 0) return;
  batch.running = true;
  batch.start = batch.last_start = now;
  if (!workers_->undisturbed()) {
    workers_->run(batch.shape, [this, index] { complete(index, {.first = clock_.now(), .last = clock_.now()}); });
    return;
  }
  if (batch.shape.prefills > 0) {
    run_ = {.first = workers_->time_alone(batch.shape), .step = {}};
  } else {
    run_ = decode_times_->run(batch.shape, scheduler_.growth(index), fast_forward_ ? scheduler_.repeats(index) : 1);
    if (run_->iterations > 1) run_->iterations = iterations_until_intake();
  }
  schedule_end();
}

Time Replica::boundary(std::int64_t iterations) const {
  const Time start = batches_.front().start;
  return iterations == 0 ? start : start + Time::nearest(unrounded_ + run_->of_first(iterations).total);
}

std::int64_t Replica::iterations_until_intake() const {
  const Time intake = scheduler_.next_intake(0);
  if (intake == Time::never()) return run_->iterations;
  // A boundary is rounded to the nearest nanosecond.
  constexpr Seconds half_tick{0.5e-9};
  const Seconds wait = (intake - batches_.front().start).seconds() - unrounded_ - half_tick;
  std::int64_t iterations = std::max<std::int64_t>(1, run_->iterations_in(wait) + (schedules_ahead_ ? 1 : 0));
  while (iterations < run_->iterations && boundary(iterations) < clock_.now()) ++iterations;
  return std::min(iterations, run_->iterations);
}

void Replica::schedule_end() {
  run_end_ = clock_.at(boundary(run_->iterations), [this] { end_run(); });
}

// The first iterations of the run are over. Returns their ends.
Deliveries Replica::record_run(std::int64_t iterations) {
  const Batch& batch = batches_.front();
  const BatchShape mean = mean_of_run(batch.shape, scheduler_.growth(0), iterations);
  const Time end = boundary(iterations);
  workers_->record(0, mean, iterations, run_->of_first(iterations).computing, batch.start, end);
  return {boundary(1), end, iterations, run_->first.total + run_->step.total, run_->step.total};
}

void Replica::end_run() {
  Batch& batch = batches_.front();
  const std::int64_t iterations = run_->iterations;
  const Deliveries ends = record_run(iterations);
  if (schedules_ahead_) batch.last_start = boundary(iterations - 1);
  unrounded_ += run_->of_first(iterations).total - (clock_.now() - batch.start).seconds();
  run_.reset();
  complete(0, ends);
}

void Replica::complete(int index, const Deliveries& ends) {
  const Time now = clock_.now();
  Batch& batch = batches_[index];
  const auto count = static_cast<double>(ends.count);
  observe(scheduler_.cache().held() + scheduler_.cache_growth(index) * (count - 1) / 2);
  shapes_ = shapes_ + mean_of_run(batch.shape, scheduler_.growth(index), ends.count) * count;
  iterations_ += count;

  batch.running = false;
  batch.end = now;
  leaving_.clear();
  scheduler_.complete(index, ends, leaving_);
  for (Request* request : leaving_) setup_.leave(*request);
  if (!clock_.has_more_events_now()) {
    start_batches();
  } else {
    wake_at(now);
  }
}

void Replica::observe(double kv_tokens) {
  const Time now = clock_.now();
  if (now == observed_) return;
  double sequences = 0;
  for (const Batch& batch : batches_) sequences += batch.running ? batch.shape.sequences() : 0;
  setup_.observe(sequences, kv_tokens / scheduler_.cache().capacity(), std::exchange(observed_, now), now);
}

void Replica::stop() {
  observe(scheduler_.cache().held());
  if (restart_) restart_->stop();
  if (!run_) return;
  const std::int64_t ended = run_->iterations_in((clock_.now() - batches_.front().start).seconds()) - 1;
  if (ended > 0) scheduler_.deliver(0, record_run(ended));
}

Seconds Replica::time_down_before(Time end) const {
  Seconds down;
  for (const Outage& outage : outages_) down += (std::min(outage.end, end) - std::min(outage.start, end)).seconds();
  return down;
}

}  // namespace clustersim
