#include "workloads/kinds/serving/replica.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "workloads/kinds/serving/prefetch.h"

namespace clustersim {
namespace {

BatchShape mean_of_run(BatchShape first, double growth, std::int64_t iterations) {
  first.context += growth * static_cast<double>(iterations - 1) / 2;
  return first;
}

}  // namespace

Replica::Replica(const Allocation& allocation, const ServingWorkload& service, ModelTime& model, Sender& sender,
                 ServiceClock& clock, TokenGaps& gaps, const Setup& setup, const RankBlock& ranks, int first_class)
    : allocation_(allocation),
      service_(service),
      sender_(sender),
      clock_(clock),
      fast_forward_(allocation.world.settings.fast_forward),
      schedules_ahead_(service.software.schedules_ahead && !service.batching.value.whole_batches),
      setup_(setup),
      ranks_(ranks),
      first_class_(first_class),
      run_end_(setup.run_ends->add(*this)),
      model_(model),
      scheduler_(service, setup_.scheduler, allocation.random, gaps, &memory_),
      batches_(setup_.scheduler.layout.pipeline, &memory_),
      observed_(clock_.now()) {
  start_workers();
}

Replica::~Replica() {
  setup_.run_ends->cancel(run_end_);
  clock_.cancel(wake_);
}

void Replica::start_workers() {
  const ReplicaGpus replica{setup_.scheduler.layout, gpus()};
  workers_.emplace(allocation_, service_, replica, model_, sender_, clock_, first_class_, setup_.draw, &memory_);
  decode_times_ = &(*setup_.decode_times)[workers_->link_times()];
}

void Replica::enqueue(Request& request) {
  prefetch(*this);
  scheduler_.enqueue(request);
  reconsider();
}

void Replica::receive(Request& request) {
  prefetch(*this);
  request.ready = clock_.now();
  scheduler_.receive(request);
  reconsider();
}

void Replica::release(const Request& request) {
  prefetch(*this);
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
  setup_.run_ends->cancel(run_end_);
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
  for (int stage = 0; stage < setup_.scheduler.layout.pipeline; ++stage) sender_.withdraw(first_class_ + stage);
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
    if (run_is_shared_) return end_shared_run_at_intake();
    const std::int64_t iterations = iterations_until_intake();
    if (iterations == run_->iterations) return;
    run_->iterations = iterations;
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
    prefetch(*this);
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
  run_is_shared_ = fast_forward_ && workers_->tenant() != nullptr && workers_->tenant()->may_run();
  if (!run_is_shared_ && !workers_->undisturbed()) {
    workers_->run(batch.shape, [this, index] { complete(index, {.first = clock_.now(), .last = clock_.now()}); });
    return;
  }
  if (batch.shape.prefills > 0) {
    run_ = {.first = workers_->time_alone(batch.shape), .step = {}};
  } else {
    run_ = decode_times_->run(*workers_, batch.shape, scheduler_.growth(index),
                              fast_forward_ ? scheduler_.repeats(index) : 1);
  }
  if (run_is_shared_) return start_shared_run();
  if (run_->iterations > 1) run_->iterations = iterations_until_intake();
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

void Replica::schedule_end() { setup_.run_ends->set(run_end_, boundary(run_->iterations)); }

// The first iterations of the run are over. Returns their ends.
Deliveries Replica::record_run(std::int64_t iterations) {
  const Batch& batch = batches_.front();
  const BatchShape mean = mean_of_run(batch.shape, scheduler_.growth(0), iterations);
  const Time end = boundary(iterations);
  workers_->record(0, mean, iterations, run_->of_first(iterations).computing, batch.start, end);
  return {boundary(1), end, iterations, run_->first.total + run_->step.total, run_->step.total};
}

void Replica::prefetch_requests() const {
  if (run_) scheduler_.prefetch_requests(run_->iterations);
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

void Replica::notice_outsiders() const {
  if (workers_ && workers_->tenant() != nullptr) workers_->tenant()->notice_outsiders();
}

void Replica::start_shared_run() {
  const bool takes_in_now = scheduler_.next_intake(0) <= clock_.now();
  if (takes_in_now) run_->iterations = 1;
  workers_->tenant()->run(workers_->parts_of(run_->first), workers_->parts_of(run_->step), run_->iterations,
                          [this] { end_shared_run(); });
  if (run_->iterations > 1) end_shared_run_at_intake();
}

// An engine that schedules ahead takes the request in an iteration later, so it then starts a run of one.
void Replica::end_shared_run_at_intake() {
  const Time intake = scheduler_.next_intake(0);
  if (intake != Time::never()) workers_->tenant()->end_after((intake - clock_.now()).seconds());
}

Deliveries Replica::record_shared_run(Time end) {
  const Batch& batch = batches_.front();
  const std::span<const Seconds> each = workers_->tenant()->iterations();
  const std::int64_t iterations = std::ssize(each);
  workers_->record_shared(mean_of_run(batch.shape, scheduler_.growth(0), iterations), run_->of_first(iterations),
                          batch.start, end);
  const Time first = iterations == 1 ? end : batch.start + Time::nearest(each.front());
  return {.first = first, .last = end, .count = iterations, .gaps = each.subspan(1)};
}

void Replica::end_shared_run() {
  prefetch(*this);
  const Deliveries ends = record_shared_run(clock_.now());
  if (ends.count > 1) batches_.front().last_start = ends.last - Time::nearest(ends.gaps.back());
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
  if (run_is_shared_) {
    workers_->tenant()->abort();
    const std::span<const Seconds> each = workers_->tenant()->iterations();
    const Time end = batches_.front().start + Time::nearest(std::accumulate(each.begin(), each.end(), Seconds{}));
    if (!each.empty()) scheduler_.deliver(0, record_shared_run(std::min(end, clock_.now())));
    return;
  }
  const std::int64_t ended = run_->iterations_in((clock_.now() - batches_.front().start).seconds()) - 1;
  if (ended > 0) scheduler_.deliver(0, record_run(ended));
}

Seconds Replica::time_down_before(Time end) const {
  Seconds down;
  for (const Outage& outage : outages_) down += (std::min(outage.end, end) - std::min(outage.start, end)).seconds();
  return down;
}

}  // namespace clustersim
