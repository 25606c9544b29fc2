#include "workloads/kinds/flows.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/error.h"
#include "workloads/job/outcome.h"
#include "workloads/job/world.h"

namespace clustersim {
namespace {

struct FlowsResults {
  std::int64_t flows = 0, completed = 0;
  Bytes delivered;
  std::optional<Statistic> duration;
};

// For each flow, the first that has the same source and destination.
std::vector<std::size_t> first_of_pair(const std::vector<Flow>& flows) {
  std::vector<std::pair<std::int64_t, std::size_t>> by_pair(flows.size());
  for (std::size_t i = 0; i < flows.size(); ++i) {
    by_pair[i] = {(std::int64_t{flows[i].src} << 32) | static_cast<std::uint32_t>(flows[i].dst), i};
  }
  std::ranges::sort(by_pair);
  std::vector<std::size_t> firsts(flows.size());
  for (std::size_t i = 0, first = 0; i < flows.size(); ++i) {
    if (by_pair[i].first != by_pair[first].first) first = i;
    firsts[by_pair[i].second] = by_pair[first].second;
  }
  return firsts;
}

class FlowsRun : public Run {
 public:
  FlowsRun(const Allocation& allocation, const std::vector<Flow>& flows)
      : allocation_(allocation), world_(allocation.world), flows_(flows), sender_(world_.traffic, allocation.id) {
    states_.reserve(flows.size());
    for (const std::size_t first : first_of_pair(flows)) {
      const Flow& flow = flows[states_.size()];
      // Two GPUs have one connection, so under ECMP their flows share one path.
      const Connection connection = first < states_.size() ? states_[first].connection : connect(flow);
      states_.push_back({connection, world_.events.now() + Time::nearest(flow.start)});
    }
    order_.resize(flows.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t flow) { return states_[flow].first_byte(); });
    if (flows.empty()) allocation.finish();
    schedule_next();
  }
  ~FlowsRun() override {
    world_.events.cancel(next_);
    for (const auto& [time, held] : waiting_) world_.events.cancel(held.event);
  }

  Figures stop() override {
    for (std::int64_t i = 0; i < std::ssize(flows_); ++i) {
      const Time start = states_[i].start <= world_.events.now() ? states_[i].start : Time::never();
      world_.trace.flow(allocation_.id, i, flows_[i].src, flows_[i].dst, flows_[i].bytes, start, states_[i].end);
    }
    allocation_.results<FlowsResults>() = {std::ssize(flows_), durations_.count(), delivered_, durations_.statistic()};
    if (lost_ > 0) {
      world_.warn(allocation_.job, fmt::format("{} of its flows failed, since their GPUs are never repaired", lost_),
                  Severity::serious);
    }
    return {};
  }

  double progress() const override {
    return flows_.empty() ? 1 : static_cast<double>(durations_.count()) / static_cast<double>(flows_.size());
  }

  void notice_failure() override {
    for (std::size_t slot = 0; slot < moving_.size(); ++slot) {
      if (moving_[slot].since == Time::never() || !repair_for(moving_[slot].flow)) continue;
      const Leg leg = std::exchange(moving_[slot], {});
      const Bytes left = sender_.cancel(slot);
      sender_.count(states_[leg.flow].connection.route, leg.bytes - left, leg.since, world_.events.now());
      send({leg.flow, left});
    }
  }

 private:
  // A flow, or what a failure has left of it.
  struct Leg {
    std::size_t flow = 0;
    Bytes bytes;
    Time since = Time::never();  // it has been moving
  };
  struct Waiting {
    std::vector<Leg> legs;
    EventId event;
  };
  struct Connection {
    Sender::RouteId route;
    Time latency;
  };
  struct State {
    Connection connection;
    Time start;
    Time end = Time::never();
    std::size_t slot = 0;  // the sender's, while it moves

    Time first_byte() const { return start + connection.latency; }
  };

  Connection connect(const Flow& flow) {
    const int gpus = world_.cluster.gpu_count();
    if (std::min(flow.src, flow.dst) < 0 || std::max(flow.src, flow.dst) >= gpus) {
      throw InputError(
          fmt::format("a flow goes from GPU {} to {}, but GPUs are numbered 0 to {}", flow.src, flow.dst, gpus - 1),
          {"file"});
    }
    trunks_.clear();
    const Seconds latency = world_.cluster.route(flow.src, flow.dst, 1, trunks_);
    return {sender_.declare(shared_demand(trunks_), Sender::no_stream), Time::ceil(latency)};
  }

  // A flow over TCP is one connection, which one thread receives.
  Bandwidth limit_of(const Flow& flow) const {
    const LinkTechnology& fabric = world_.cluster.spec().fabric.technology;
    const bool tcp = !fabric.rdma && world_.cluster.path(flow.src, flow.dst).kind == PathClass::network;
    return tcp ? fabric.thread_rate.value_or(unlimited) : unlimited;
  }

  void schedule_next() {
    if (sent_ == order_.size()) return;
    next_ = world_.events.at(states_[order_[sent_]].first_byte(), [this] {
      const std::size_t flow = order_[sent_++];
      send({flow, flows_[flow].bytes});
      schedule_next();
    });
  }

  // When both its GPUs are due to work again; nothing if they do.
  std::optional<Time> repair_for(std::size_t flow) const {
    return std::max(allocation_.host.repair_of(flows_[flow].src), allocation_.host.repair_of(flows_[flow].dst));
  }

  void send(Leg leg) {
    const std::size_t flow = leg.flow;
    if (const std::optional<Time> repair = repair_for(flow)) return wait_for(*repair, leg);
    State& state = states_[flow];
    state.slot =
        sender_.send(state.connection.route, leg.bytes, limit_of(flows_[flow]), [this, flow] { deliver(flow); });
    if (moving_.size() <= state.slot) moving_.resize(state.slot + 1);
    leg.since = world_.events.now();
    sender_.follow(state.slot, leg.since);
    moving_[state.slot] = leg;
  }

  void wait_for(Time repair, const Leg& leg) {
    if (repair == Time::never()) {
      ++lost_;
      return end_if_done();
    }
    Waiting& waiting = waiting_[repair];
    waiting.legs.push_back(leg);
    if (waiting.legs.size() > 1) return;
    const auto resume = [this, repair] {
      const auto due = waiting_.extract(repair);
      for (const Leg& held : due.mapped().legs) send(held);
    };
    waiting.event = world_.events.at(repair, resume, Phase::decide);  // after the repairs of that instant
  }

  void deliver(std::size_t flow) {
    State& state = states_[flow];
    state.end = world_.events.now();
    const Leg leg = std::exchange(moving_[state.slot], {});
    sender_.count(state.connection.route, leg.bytes, leg.since, state.end);
    delivered_ += flows_[flow].bytes;
    durations_.add((state.end - state.start).seconds().value);
    end_if_done();
  }

  void end_if_done() {
    if (durations_.count() + lost_ < std::ssize(flows_)) return;
    lost_ > 0 ? allocation_.host.give_up(allocation_.id) : allocation_.finish();
  }

  const Allocation& allocation_;
  World& world_;
  const std::vector<Flow>& flows_;
  Sender sender_;
  std::vector<LinkWeight> trunks_;  // kept for its memory
  std::vector<State> states_;
  std::vector<std::size_t> order_;
  std::vector<Leg> moving_;          // by the sender's slot
  std::map<Time, Waiting> waiting_;  // by the repair that they wait for
  std::size_t sent_ = 0;
  std::int64_t lost_ = 0;
  EventId next_;
  Samples durations_;
  Bytes delivered_;
};

}  // namespace

GpuRequest FlowsWorkload::request() const {
  GpuRequest request;
  for (const Flow& flow : *flows) request.highest_named = std::max({request.highest_named, flow.src, flow.dst});
  return request;
}

std::unique_ptr<Run> FlowsWorkload::start(const Allocation& allocation) const {
  return std::make_unique<FlowsRun>(allocation, *flows);
}

void FlowsWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  const auto& results = outcome.results<FlowsResults>();
  metrics.add("flows", results.flows, "How many the file has.");
  metrics.add("completed", results.completed, "How many ended.", Better::more);
  metrics.add("bytes", results.delivered, "What was delivered.", Better::more);
  metrics.add("duration_s", results.duration, "From a flow's start to its end, over those that ended.", Unit::seconds,
              Better::less);
  metrics.mark("duration_s.mean", Compared{"Mean flow", "duration_mean_s"});
}

JobBlock FlowsWorkload::describe(const Figures& job) const {
  return {.gist = filled(job, "{flows:flow}, {bytes}"),
          .lines = {{"Traffic", filled(job, "{completed} of {flows:flow} completed, {bytes}")},
                    {"Duration", if_known(job, "{duration_s}")}},
          .time_heading = "Mean flow",
          .time_path = "duration_s.mean"};
}

JobTraits FlowsWorkload::traits() const {
  Bytes bytes;
  for (const Flow& flow : *flows) bytes += flow.bytes;
  return {.work = fmt::format("{} {}", flows->size(), bytes.value)};
}

Achievement FlowsWorkload::achieved(const Job& job, const Outcome& outcome) const {
  const auto& results = outcome.results<FlowsResults>();
  Achievement achievement = Workload::achieved(job, outcome);
  achievement.set_rate(outcome, results.delivered.value, "B/s");
  achievement.user_time = part_of<Seconds>(results.duration, &Statistic::mean);
  return achievement;
}

}  // namespace clustersim
