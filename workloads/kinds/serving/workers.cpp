#include "workloads/kinds/serving/workers.h"

#include <algorithm>
#include <utility>

namespace clustersim {
namespace {

std::string_view activity_of(const BatchShape& shape) {
  if (shape.decodes == 0) return "prefill";
  return shape.prefills == 0 ? "decode" : "prefill and decode";
}

}  // namespace

Workers::Workers(const Allocation& allocation, const ServingWorkload& service, const ReplicaGpus& replica,
                 ModelTime& model, Sender& sender, ServiceClock& clock, int first_class, Draw draw,
                 std::pmr::memory_resource* memory)
    : allocation_(allocation),
      service_(service),
      layout_(replica.layout),
      model_(model),
      sender_(sender),
      clock_(clock),
      first_class_(first_class),
      draw_(std::move(draw)),
      stages_(layout_.pipeline, memory),
      routes_(memory) {
  World& world = allocation.world;
  for (int index = 0; index < layout_.pipeline; ++index) {
    const std::span<const GpuId> gpus = replica.of_stage(index);
    const int rank_class = first_class + index;
    Stage& stage = stages_[index];
    stage.meter.emplace(world.usage, std::vector(gpus.begin(), gpus.end()));
    world.trace.assign_class(gpus, rank_class);
    stage.has_spans = world.trace.wants_spans_of(gpus);
    stage.channels = stage_channels(world, service, replica, index, sender, rank_class);
    for (const StageChannel& own : stage.channels) {
      routes_.insert(routes_.end(), own.channel.routes().begin(), own.channel.routes().end());
    }
    if (const auto shared = world.cluster.compute_demand(gpus)) {
      routes_.push_back(stage.time_slice.emplace(sender.declare(shared, rank_class)));
      if (layout_.gpus() > 1) continue;
      tenant_ = std::make_unique<SharedGpu::Tenant>(world, shared->front().link,
                                                    [this](SharedGpu::Parts left) { finish_on_solver(left); });
    }
  }
}

void Workers::abort() {
  ++aborts_;
  if (tenant_) tenant_->abort();
  for (Stage& stage : stages_) {
    clock_.cancel(stage.event);
    stage.passes.clear();
    stage.unsent.clear();
  }
}

// With `halved`, the work is that of one of two half batches, whose experts' traffic runs beside the other's kernels.
IterationTime Workers::gpu_time(int stage, const StageWork& work, bool halved) const {
  Seconds kernels = work.compute;
  if (const auto slice = stages_[stage].time_slice) kernels = Bytes{kernels.value} / sender_.rate_alone(*slice);
  Seconds to_experts;
  Seconds other;
  for (const StageChannel& channel : stages_[stage].channels) {
    const RouteSend send = channel.at(work.tokens);
    (channel.to_experts ? to_experts : other) += send.latency + send.wire_time;
  }
  const Seconds serial = kernels + to_experts + other;
  if (!halved) return {serial, work.compute};
  return {2 * (serial - std::min(kernels, to_experts) * service_.software.overlap_efficiency), 2 * work.compute};
}

IterationTime Workers::stage_time(int stage, const BatchShape& shape, const StageWork& work) const {
  const ServingSoftware& software = service_.software;
  Seconds host;
  Seconds proposing;
  if (stage == 0) {
    host = software.iteration_overhead + software.sequence_overhead * shape.sequences() / layout_.data;
    proposing = software.proposal_overhead * service_.speculated_tokens();
  }
  const Seconds beside = host * software.host_overlap;
  const auto with_host = [&](IterationTime time, Seconds launching) {
    time.total = std::max(time.total, launching + beside) + host - beside + proposing;
    return time;
  };
  const IterationTime whole = with_host(gpu_time(stage, work, false), work.launching);
  if (!layout_.overlaps()) return whole;
  // Each half reads the weights again, so engines split only the batches that gain by it.
  const IterationTime halves = with_host(gpu_time(stage, model_.work(stage, shape * 0.5), true), 2 * work.launching);
  return halves.total < whole.total ? halves : whole;
}

IterationTime Workers::time_alone(const BatchShape& shape) const {
  IterationTime sum;
  for (int stage = 0; stage < layout_.pipeline; ++stage) {
    const IterationTime time = stage_time(stage, shape, model_.work(stage, shape));
    sum.total += time.total;
    sum.computing += time.computing;
  }
  return sum;
}

std::vector<Seconds> Workers::link_times() const {
  std::vector<Seconds> times;
  for (const Stage& stage : stages_) {
    times.push_back(stage.time_slice ? Bytes{1} / sender_.rate_alone(*stage.time_slice) : Seconds{});
    for (const StageChannel& own : stage.channels) {
      // How a replica's tokens reach their experts follows from its GPUs.
      times.emplace_back(own.tokens == &GroupTokens::mean ? 1 : 0);
      for (const RouteSend& knot : own.channel.knots()) times.insert(times.end(), {knot.latency, knot.wire_time});
    }
  }
  return times;
}

Seconds Workers::pace(const BatchShape& mean) const {
  const auto slowest_stage = [this](const BatchShape& shape) {
    Seconds slowest;
    for (int stage = 0; stage < layout_.pipeline && shape.sequences() > 0; ++stage) {
      slowest = std::max(slowest, stage_time(stage, shape, model_.work(stage, shape)).total);
    }
    return busy_ > delayed_ ? slowest * (busy_ / (busy_ - delayed_)) : slowest;
  };
  const double share = mean.prefills;
  if (share == 0 || share >= 1) return slowest_stage(mean);
  // With less than one prompt on average, some iterations have a whole one and the others none.
  const BatchShape decodes{.decodes = mean.decodes, .context = mean.context};
  const BatchShape prompt{
      .prefills = 1, .prefill_tokens = mean.prefill_tokens / share, .prefill_pairs = mean.prefill_pairs / share};
  return slowest_stage(decodes + prompt) * share + slowest_stage(decodes) * (1 - share);
}

bool Workers::undisturbed() const {
  return layout_.pipeline == 1 && !tenant_ &&
         std::ranges::all_of(routes_, [&](auto route) { return sender_.quiet(route); });
}

SharedGpu::Parts Workers::parts_of(const IterationTime& time) const {
  const Seconds kernels = Bytes{time.computing.value} / sender_.rate_alone(stages_.front().time_slice.value_or(0));
  return {time.total - kernels, kernels};
}

void Workers::record_shared(const BatchShape& mean, const IterationTime& alone, Time start, Time end) {
  delayed_ += (end - start).seconds() - alone.total;
  record(0, mean, std::ssize(tenant_->iterations()), alone.computing, start, end, tenant_->iterations());
}

void Workers::finish_on_solver(SharedGpu::Parts left) {
  Stage& own = stages_.front();
  own.started = clock_.now();
  own.event = clock_.after(Time::ceil(left.host), [this, &own, left] {
    const Sender::RouteId slice = own.time_slice.value_or(0);
    sender_.send(slice, sender_.rate_alone(slice) * left.kernels, unlimited, [this, &own, aborts = aborts_] {
      if (aborts == aborts_) tenant_->end_on_solver((clock_.now() - own.started).seconds());
    });
  });
}

void Workers::enqueue(int stage, Pass pass) {
  if (tenant_) tenant_->set_on_solver(true);
  stages_[stage].passes.push_back(std::move(pass));
  if (stages_[stage].passes.size() == 1) begin(stage);
}

// Computing and the traffic on quiet routes take a fixed time, so they are one delay. The traffic that can meet
// contention is then sent over the shared network, a route at a time.
void Workers::begin(int stage) {
  Stage& own = stages_[stage];
  const BatchShape& shape = own.passes.front().shape;
  const StageWork work = model_.work(stage, shape);
  const IterationTime time = stage_time(stage, shape, work);
  own.alone = time.total;
  Seconds delay = own.alone;
  const auto send_unless_quiet = [&](const RouteSend& send) {
    if (!tenant_ && sender_.quiet(send.route)) return;  // a GPU may get another tenant at any time
    delay -= send.wire_time;
    own.unsent.push_back(send);
  };
  for (const StageChannel& channel : own.channels) send_unless_quiet(channel.at(work.tokens));
  if (const auto slice = own.time_slice) {
    const Bytes seconds{work.compute.value};
    send_unless_quiet(
        {.route = *slice, .bytes = seconds, .latency = {}, .wire_time = seconds / sender_.rate_alone(*slice)});
  }
  own.started = clock_.now();
  own.computing = time.computing;
  own.event = clock_.after(Time::ceil(std::max(delay, Seconds{})), [this, stage] { proceed(stage); });
}

void Workers::proceed(int stage) {
  Stage& own = stages_[stage];
  if (!own.unsent.empty()) {
    const RouteSend send = own.unsent.back();
    own.unsent.pop_back();
    sender_.send(send.route, send.bytes, send.limit, [this, stage, aborts = aborts_] {
      if (aborts == aborts_) proceed(stage);
    });
    return;
  }
  Pass pass = std::move(own.passes.front());
  own.passes.erase(own.passes.begin());
  if (tenant_) tenant_->set_on_solver(false);
  const Time now = clock_.now();
  delayed_ += (now - own.started).seconds() - own.alone;
  record(stage, pass.shape, 1, own.computing, own.started, now);
  if (!own.passes.empty()) begin(stage);
  if (stage + 1 == layout_.pipeline) {
    pass.done();
  } else {
    enqueue(stage + 1, std::move(pass));
  }
}

void Workers::record_again(double times, Time start, Time end) {
  for (Stage& stage : stages_) {
    const auto [computing, at_peak] = std::exchange(stage.recent, {});
    if (computing * times > Seconds{})
      draw_(stage.meter->add(computing * times, start, end, at_peak / computing), start, end);
  }
}

void Workers::record(int stage, const BatchShape& mean, std::int64_t iterations, Seconds computing, Time start,
                     Time end, std::span<const Seconds> each) {
  Stage& own = stages_[stage];
  busy_ += (end - start).seconds();
  start = clock_.outside(start);
  end = clock_.outside(end);
  const double share_of_peak = model_.draw(mean, computing / static_cast<double>(iterations));
  draw_(own.meter->add(computing, start, end, share_of_peak), start, end);
  own.recent += {computing, computing * share_of_peak};
  const double share_of_gpus = layout_.stage_gpus() / static_cast<double>(allocation_.gpus.size());
  const GroupTokens tokens = own.channels.empty() ? GroupTokens{} : model_.tokens(mean);
  for (const StageChannel& channel : own.channels) {
    const RouteSend send = channel.at(tokens);
    sender_.count(send.route, send.bytes * static_cast<double>(iterations), start, end);
    allocation_.ledger.communicating +=
        (send.latency + send.wire_time) * static_cast<double>(iterations) * share_of_gpus;
  }

  Trace& trace = allocation_.world.trace;
  const std::int64_t first = std::exchange(own.iterations, own.iterations + iterations);
  if (!own.has_spans || !trace.wants_spans(first, start, end)) return;
  const Seconds length = (end - start).seconds();
  Seconds passed;
  Time from = start;
  for (std::int64_t index = 0; index < iterations; ++index) {
    const auto count = static_cast<double>(index + 1);
    passed = each.empty() ? length * count / static_cast<double>(iterations) : passed + each[index];
    const Time to = index + 1 == iterations ? end : start + Time::nearest(passed);
    if (trace.wants_spans(first + index, from, to)) {
      trace.span(allocation_.id, first_class_ + stage, "compute", activity_of(mean), from, to);
    }
    from = to;
  }
}

}  // namespace clustersim
