#include "workloads/kinds/serving/saturation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "topology/ports.h"
#include "workloads/job/world.h"

namespace clustersim {
namespace {

// The mean gap between the ends, weighted by a Hann window. That discounts the start, and it hardly matters where the
// run is cut, even when requests leave in waves.
Seconds steady_gap(std::span<const Time> ends) {
  Seconds sum;
  double weights = 0;
  for (std::size_t index = 1; index < ends.size(); ++index) {
    const double sine = std::sin(std::numbers::pi * static_cast<double>(index) / static_cast<double>(ends.size()));
    sum += (ends[index] - ends[index - 1]).seconds() * sine * sine;
    weights += sine * sine;
  }
  return sum / weights;
}

// Steps of this size visit each of `count` places once, and any stretch of them is spread evenly.
std::int64_t golden_stride(std::int64_t count) {
  auto stride = static_cast<std::int64_t>(static_cast<double>(count) / std::numbers::phi);
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

}  // namespace

// The same cluster with no other job, whose books are thrown away.
struct EmptyWorld : NonCopyable {
  explicit EmptyWorld(const World& real)
      : traffic(events, real.cluster.capacities(), real.cluster.trunk_tiers(), settings.trace.first_bin(),
                pausable_ports(real.cluster)),
        usage(real.cluster, settings, real.usage.rates),
        trace(recorder, settings.trace, real.cluster.gpu_count()),
        world{real.cluster, real.collectives, settings, events, traffic, usage, trace, real.fast_forward, warnings} {}

  Settings settings;
  EventQueue events;
  Traffic traffic;
  Usage usage;
  Recorder recorder;
  Trace trace;
  Warnings warnings;
  World world;
};

class Saturation::Copy : NonCopyable {
 public:
  Copy(const Allocation& real, const ServingWorkload& service, const Replica& original, const RequestsSeen& seen)
      : service_(service),
        arrived_(seen.arrived),
        stride_(golden_stride(seen.arrived)),
        role_(original.setup().scheduler.role),
        alone_(real.world),
        allocation_{alone_.world, real.host, real.job, real.id, real.gpus, real.random, {}, ledger_, kept_},
        sender_(alone_.traffic, real.id),
        source_(service.requests, real.random),
        setup_(copy_of(original.setup(), seen)),
        replica_(allocation_, service, original.model(), sender_, clock_, gaps_, setup_, original.ranks(), 0) {
    constexpr std::int64_t largest_batch = 16'384;
    const std::int64_t backlog = 2 * std::min(original.setup().scheduler.limits.max_batch, largest_batch);
    while (std::ssize(requests_) < backlog && submit(requests_.emplace_back())) {
    }
    while (!has_run_enough() && alone_.events.run_next()) {
      most_running_ = std::max(most_running_, replica_.scheduler().running());
    }
    if (ends_.size() > 1) rate_ = static_cast<double>(accepted_) / static_cast<double>(submitted_) / steady_gap(ends_);
  }

  // A replica of the same design may be slower, for its neighbours or for the links between its GPUs.
  Frequency rate_of(const Replica& like) const {
    if (ends_.empty()) return {};
    const BatchShape mean = replica_.mean_batch();
    return rate_ * (replica_.pace(mean) / like.pace(mean));
  }

 private:
  Replica::Setup copy_of(Replica::Setup setup, const RequestsSeen& seen) {
    setup.scheduler.pool = &pool_;
    setup.run_ends = &run_ends_;
    setup.scheduler.prefix_hits = seen.prefix_hits;
    setup.scheduler.fetch = [this](Request& request) {
      alone_.events.after({}, [this, &request] { replica_.receive(request); });
    };
    setup.leave = [this](Request& request) {
      if (request.generated < request.output_tokens) replica_.release(request);
      ends_.push_back(alone_.events.now());
      submit(request);
    };
    setup.observe = [](double, double, Time, Time) {};
    setup.draw = [](Energy, Time, Time) {};
    return setup;
  }

  // Makes it the next request that needs this replica. Returns false if there seems to be none.
  bool submit(Request& request) {
    constexpr int most_draws = 1000;
    for (int draw = 0; draw < most_draws; ++draw) {
      request = {.id = logged_ = (logged_ + stride_) % arrived_, .ready = alone_.events.now()};
      source_.describe(request);
      if (!generates_tokens(service_.model)) request.output_tokens = 1;
      if (!replica_.scheduler().could_hold(request)) continue;
      request.id = accepted_++;
      if (role_ == ReplicaRole::decode) {
        request.prefilled = request.input_tokens;
        request.generated = 1;
        if (request.output_tokens == 1) continue;
      }
      ++submitted_;
      replica_.enqueue(request);
      return true;
    }
    return false;
  }

  // A wave is as many requests as run at once. One that is a whole batch takes as long as its longest request, so it
  // takes many more to find the mean.
  bool has_run_enough() const {
    constexpr std::int64_t least_waves = 4;
    constexpr std::int64_t most_requests = 200'000;
    constexpr std::uint64_t most_events = 200'000;
    const std::int64_t enough_waves = service_.batching.value.whole_batches ? 100 : 12;
    const auto enough_requests = std::clamp<std::int64_t>(arrived_, 3000, 10'000);
    const std::int64_t served = std::ssize(ends_);
    if (served < least_waves * most_running_) return false;
    if (served >= most_requests || alone_.events.events_run() >= most_events) return true;
    return served >= std::max(enough_waves * most_running_, enough_requests);
  }

  const ServingWorkload& service_;
  std::int64_t arrived_, stride_;
  ReplicaRole role_;
  EmptyWorld alone_;
  Ledger ledger_;
  std::any kept_;
  Allocation allocation_;
  Sender sender_;
  ServiceClock clock_{alone_.events};
  TokenGaps gaps_{Time::never()};
  RequestSource source_;
  std::deque<Request> requests_;
  PoolIndex pool_{1};
  RunEnds run_ends_{clock_, 1};
  Replica::Setup setup_;
  Replica replica_;

  std::int64_t logged_ = 0;  // the last request's place in a log
  std::int64_t accepted_ = 0, submitted_ = 0;
  std::int64_t most_running_ = 1;
  std::vector<Time> ends_;
  Frequency rate_;
};

Saturation::Saturation(const Allocation& allocation, const ServingWorkload& service)
    : allocation_(allocation), service_(service) {}

Saturation::~Saturation() = default;

void Saturation::forget() { copies_.clear(); }

std::vector<Frequency> Saturation::rates(const std::deque<Replica>& pool, const RequestsSeen& seen) {
  std::vector<Frequency> rates;
  rates.reserve(pool.size());
  for (const Replica& replica : pool) {
    std::unique_ptr<Copy>& copy = copies_[&replica.model()];
    if (!copy) copy = std::make_unique<Copy>(allocation_, service_, replica, seen);
    rates.push_back(copy->rate_of(replica));
  }
  return rates;
}

}  // namespace clustersim
