#include "workloads/kinds/serving/sampler.h"

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

constexpr double share_of_first_window = 1.0 / 16;
constexpr double largest_sampled_share = 0.5;
constexpr double memories_to_settle = 5;
// Rivals that delay a service by less than this may jump while it is simulated.
constexpr double negligible_delay = 0.005;
constexpr double most_cycles_in_jump = 16;

}  // namespace

ServiceSampler::ServiceSampler(const Allocation& allocation, const ServingWorkload& service, const SamplingPlan& plan,
                               Parts parts)
    : allocation_(allocation),
      world_(allocation.world),
      service_(service),
      plan_(plan),
      parts_(std::move(parts)),
      start_(world_.events.now()),
      unsettled_(std::max(start_, Time::nearest(world_.settings.warm_up))) {
  world_.fast_forward.add(parts_.sender, *this);
  begin_window();
}

ServiceSampler::~ServiceSampler() {
  world_.events.cancel(timer_);
  world_.fast_forward.forget(parts_.sender);
}

// A router that ignores the load gives the slowest replica as much as any, so all count as that one.
std::optional<Frequency> ServiceSampler::capacity() {
  const RequestsSeen seen{std::llround(plan_.requests), parts_.meter.prefix_hits()};
  std::optional<Frequency> least;
  const auto limit_to = [&](Frequency rate) { least = std::min(rate, least.value_or(rate)); };
  for (const std::deque<Replica>* pool : parts_.pools) {
    if (pool->empty()) continue;
    limit_to(std::ranges::min(parts_.saturation.rates(*pool, seen)) * static_cast<double>(pool->size()));
  }
  if (parts_.transfers != nullptr)
    limit_to(static_cast<double>(parts_.meter.simulated()) / parts_.transfers->time_needed());
  return least;
}

// None while it is not known, or a replica is down.
std::optional<ServiceState> ServiceSampler::state() {
  const auto is_down = [](const std::deque<Replica>* pool) {
    return std::ranges::any_of(*pool, &BatchScheduler::down, &Replica::scheduler);
  };
  if (std::ranges::any_of(parts_.pools, is_down)) return std::nullopt;
  const bool caches_are_warm = static_cast<double>(parts_.meter.simulated() - caches_lost_) >= plan_.to_warm_caches;
  if (recent_.requests == 0 || !caches_are_warm) return std::nullopt;
  const std::optional<Frequency> most = capacity();
  if (!(most > Frequency{})) return std::nullopt;
  const Arrival& arrival = *service_.requests.load.arrival;
  const LocalRate now = arrival.local_rate(elapsed()).value();
  const Frequency rate = std::max(now.rate, arrival.local_rate(elapsed() + plan_.cycle).value().rate);
  const double may_miss = 1 - service_.slo.attainment;
  return ServiceState{
      .load = rate / *most,
      .variance = now.variance,
      .latency = recent_.in_flight / recent_.requests,  // Little's law counts those that still wait
      .queueing = recent_.queued / recent_.requests,
      .misses = rate * plan_.cycle * recent_.misses / recent_.requests,
      .misses_allowed = std::max({1.0, misses_, may_miss * plan_.requests}),
      .allowance_used = misses_ / std::max(1.0, may_miss * static_cast<double>(parts_.arrivals.arrived()))};
}

// The time in which requests are sure to go on coming.
Seconds ServiceSampler::time_for_arrivals() const {
  const Load& load = service_.requests.load;
  const Seconds left = load.duration.value_or(Time::never().seconds()) - elapsed();
  if (!load.count) return left;
  const Frequency fastest = load.arrival->peak_rate().value_or(load.arrival->mean_rate().value());
  return std::min(left, static_cast<double>(*load.count - parts_.arrivals.arrived()) / (2 * fastest));
}

// A window's weight is settled before it is seen, or calm moments would count for more than busy ones.
void ServiceSampler::begin_window() {
  window_start_ = world_.events.now();
  communicating_ = allocation_.ledger.communicating;
  is_due_ = false;
  planned_rest_ = {};
  if (parts_.arrivals.has_ended()) return;
  const std::optional<ServiceState> known = state();
  const double share = known ? share_to_simulate(plan_, *known) : share_of_first_window;
  const Seconds length = plan_.cycle * std::min(share, largest_sampled_share);
  if (known && share >= 1) unsettled_ = std::max(unsettled_, window_start_.plus_or_never(length));
  if (!known && recent_.requests > 0) unsettled_ = std::max(unsettled_, window_start_);
  if (known && share <= largest_sampled_share &&
      (window_start_ - unsettled_).seconds() >= memory_of(*known) * memories_to_settle) {
    const Seconds rest = std::min(plan_.cycle - length, time_for_arrivals() - plan_.cycle * largest_sampled_share);
    if (rest >= length) planned_rest_ = rest;
  }
  timer_ = world_.events.at(window_start_.plus_or_never(length), [this] { end_window(); });
}

// A window goes on for up to half a cycle, until its rivals can jump or rest.
void ServiceSampler::end_window() {
  if (planned_rest_ > Seconds{} && !std::exchange(is_due_, true)) {
    const Time latest = window_start_.plus_or_never(plan_.cycle * largest_sampled_share);
    timer_ = world_.events.at(latest, [this] { end_window(); });
    return world_.fast_forward.try_rest(parts_.sender.job());
  }
  close_window(world_.events.now());
  begin_window();
}

void ServiceSampler::set_gpus_resting(bool resting) const {
  for (const std::deque<Replica>* pool : parts_.pools) {
    for (const Replica& replica : *pool) {
      if (SharedGpu::Tenant* tenant = replica.workers().tenant()) tenant->set_resting(resting);
    }
  }
}

void ServiceSampler::rest() {
  const Time length = Time::nearest(planned_rest_);
  is_due_ = false;
  rest_start_ = world_.events.now();
  parts_.arrivals.pause();
  parts_.sender.suspend();
  set_gpus_resting(true);
  parts_.clock.rest(length);
  world_.events.cancel(timer_);
  timer_ = world_.events.after(length, [this] { wake(); });
}

void ServiceSampler::wake() {
  if (!rest_start_) return;
  world_.events.cancel(timer_);
  parts_.clock.resume();
  parts_.sender.resume();
  set_gpus_resting(false);
  parts_.arrivals.resume(parts_.pass);
  close_window(std::exchange(rest_start_, std::nullopt).value_or(Time{}));
  begin_window();
  world_.fast_forward.wake_rivals(parts_.sender);
}

// Books the time since `rest_start` as more of the window.
void ServiceSampler::close_window(Time rest_start) {
  const Time now = world_.events.now();
  const double times = (now - rest_start).seconds() / (rest_start - window_start_).seconds();
  const ServiceMeter::Measures& seen = parts_.meter.window();
  const double misses = seen.judged - seen.on_time;
  recent_ = {recent_.requests / 2 + seen.arrived, recent_.misses / 2 + misses, recent_.in_flight / 2 + seen.in_flight,
             recent_.queued / 2 + seen.queued};
  misses_ += misses * (1 + times);

  parts_.meter.close_window(1 + times);
  if (parts_.transfers != nullptr) parts_.transfers->times().close_window(1 + times);
  for (std::deque<Replica>* pool : parts_.pools) {
    for (Replica& replica : *pool) replica.workers().record_again(times, rest_start, now);
  }
  parts_.sender.count_again(times, rest_start, now);
  allocation_.ledger.communicating += (allocation_.ledger.communicating - communicating_) * times;
}

void ServiceSampler::unsettle() {
  unsettled_ = std::max(unsettled_, world_.events.now());
  wake();
  at_landing_ = contention();
  planned_rest_ = {};
  is_due_ = false;
}

void ServiceSampler::replicas_change() {
  unsettle();
  caches_lost_ = parts_.meter.simulated();
}

ServiceSampler::Contention ServiceSampler::contention() const {
  Contention sum;
  for (const std::deque<Replica>* pool : parts_.pools) {
    for (const Replica& replica : *pool) {
      sum.busy += replica.workers().busy();
      sum.delayed += replica.workers().delayed();
    }
  }
  if (parts_.transfers == nullptr) return sum;
  sum.waited = parts_.transfers->waited();
  sum.delayed_by_transfers = parts_.transfers->delayed();
  return sum;
}

std::optional<Seconds> ServiceSampler::lets_rivals_jump() {
  const Contention now = contention();
  const Contention& then = at_landing_;
  const bool unharmed =
      now.busy > then.busy && now.delayed - then.delayed <= (now.busy - then.busy) * negligible_delay &&
      now.delayed_by_transfers - then.delayed_by_transfers <= (now.waited - then.waited) * negligible_delay;
  if (unharmed) return plan_.cycle * most_cycles_in_jump;
  return when(is_due_, planned_rest_);
}

void ServiceSampler::rivals_landed() {
  wake();
  at_landing_ = contention();
}

}  // namespace clustersim
