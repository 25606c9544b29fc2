#include "workloads/kinds/serving/shared_gpu.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace clustersim {
namespace {

constexpr Seconds no_time_limit{std::numeric_limits<double>::infinity()};
// More would save events, but a request that arrives meanwhile wastes them.
constexpr int iterations_ahead = 24;

}  // namespace

SharedGpu::Tenant::Tenant(World& world, LinkId compute, std::function<void(Parts)> hand_over)
    : hand_over_(std::move(hand_over)) {
  std::weak_ptr<SharedGpu>& known = world.shared<std::map<LinkId, std::weak_ptr<SharedGpu>>>()[compute];
  gpu_ = known.lock();
  if (!gpu_) known = gpu_ = std::make_shared<SharedGpu>(world, compute);
  ++gpu_->tenants_;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the others' next event is never in the past.
SharedGpu::Tenant::~Tenant() {
  abort();
  --gpu_->tenants_;
}

void SharedGpu::Tenant::run(Parts first, Parts step, std::int64_t count, std::function<void()> done) {
  gpu_->catch_up();
  iterations_.clear();
  done_ = std::move(done);
  State& state = gpu_->known_;
  if (state.runs.empty()) state.time = state.served = {};
  state.runs.push_back({this, first, step, count, state.time, no_time_limit, state.time + first.host});
  gpu_->look_ahead();
}

void SharedGpu::Tenant::set_on_solver(bool on_solver) {
  if (std::exchange(on_solver_, on_solver) != on_solver) gpu_->on_solver_ += on_solver ? 1 : -1;
}

void SharedGpu::Tenant::notice_outsiders() {
  if (!gpu_->has_outsiders()) return;
  gpu_->catch_up();
  gpu_->look_ahead();
}

void SharedGpu::Tenant::end_on_solver(Seconds later) {
  set_on_solver(false);
  iterations_.push_back(before_hand_over_ + later);
  std::exchange(done_, nullptr)();
}

void SharedGpu::Tenant::end_after(Seconds wait) {
  if (on_solver_) return;
  gpu_->catch_up();
  State& state = gpu_->known_;
  std::ranges::find(state.runs, this, &TenantRun::tenant)->until = state.time + wait;
  gpu_->look_ahead();
}

void SharedGpu::Tenant::abort() {
  set_on_solver(false);
  State& state = gpu_->known_;
  if (std::ranges::count(state.runs, this, &TenantRun::tenant) == 0) return;
  gpu_->catch_up();
  std::erase_if(state.runs, [this](const TenantRun& run) { return run.tenant == this; });
  if (state.finished == this) state.finished = nullptr;
  gpu_->look_ahead();
}

inline bool SharedGpu::TenantRun::end_iteration(Seconds now) {
  tenant->iterations_.push_back(now - std::exchange(began, now));
  parts = {parts.host + step.host, parts.kernels + step.kernels};
  computing = false;
  due = now + parts.host;
  return ++ended == count || now >= until;
}

// From one end of a part to the next, until the time `limit`, so many `iterations` or the end of a run.
void SharedGpu::State::advance(Seconds limit, int iterations) {
  if (runs.empty() || finished != nullptr) return;
  auto sharers = static_cast<double>(std::ranges::count(runs, true, &TenantRun::computing));
  Seconds now = time;  // in registers
  Seconds share = served;
  while (iterations > 0) {
    TenantRun* next = nullptr;
    Seconds then = limit;
    for (TenantRun& run : runs) {
      const Seconds end = run.computing ? now + (run.due - share) * sharers : run.due;
      if (end <= then) then = end, next = &run;
    }
    const Seconds passed = then - std::exchange(now, then);
    if (next == nullptr || !next->computing) {
      share += passed * (1 / std::max(1.0, sharers));
      if (next == nullptr) break;
      ++sharers;
      next->computing = true;
      next->due = share + next->parts.kernels;
      continue;
    }
    share = next->due;
    --sharers;
    --iterations;
    if (next->end_iteration(now)) {
      finished = next->tenant;
      break;
    }
  }
  time = now;
  served = share;
}

// Drops what was foreseen, and brings `known_` to the present.
void SharedGpu::catch_up() {
  const Time passed = events_.now() - std::exchange(since_, events_.now());
  if (!std::exchange(looks_ahead_, false)) return;
  events_.cancel(event_);
  for (const TenantRun& run : known_.runs) run.tenant->iterations_.resize(run.ended);
  known_.advance(known_.time + passed.seconds(), std::numeric_limits<int>::max());
}

void SharedGpu::look_ahead() {
  if (looks_ahead_ || resting_ || known_.runs.empty()) return;
  looks_ahead_ = true;
  ahead_ = known_;
  if (!has_outsiders()) ahead_.advance(no_time_limit, iterations_ahead);
  event_ = events_.after(Time::ceil(std::max(Seconds{}, ahead_.time - known_.time)), [this] { arrive(); });
}

void SharedGpu::arrive() {
  std::swap(known_, ahead_);
  since_ = events_.now();
  looks_ahead_ = false;
  Tenant* finished = std::exchange(known_.finished, nullptr);
  std::erase_if(known_.runs, [&](const TenantRun& run) { return run.tenant == finished; });
  if (has_outsiders()) hand_over_runs();
  if (finished != nullptr) std::exchange(finished->done_, nullptr)();
  look_ahead();
}

void SharedGpu::hand_over_runs() {
  for (const TenantRun& run : std::exchange(known_.runs, {})) {
    run.tenant->set_on_solver(true);
    run.tenant->before_hand_over_ = known_.time - run.began;
    const Seconds left = std::max(Seconds{}, run.due - (run.computing ? known_.served : known_.time));
    run.tenant->hand_over_(run.computing ? Parts{{}, left} : Parts{left, run.parts.kernels});
  }
}

void SharedGpu::set_resting(bool resting) {
  if (std::exchange(resting_, resting) == resting) return;
  catch_up();
  look_ahead();
}

}  // namespace clustersim
