#include "workloads/steps/storage/checkpointer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "workloads/job/world.h"
#include "workloads/steps/storage/daly.h"

namespace clustersim {
namespace {

// The part of a checkpoint that the GPUs wait for.
Transfer blocking_save(const Allocation& allocation, const CheckpointSettings& settings, const StoreAccess& access,
                       Bytes size) {
  access.check_room(size, "A checkpoint");
  const StoreAccess host(allocation.world.cluster, Store::memory, allocation.gpus, {"checkpoint", "async"});
  if (settings.async) host.check_room(size, "A checkpoint that waits to be written");
  Transfer save = (settings.async ? host : access).write(size, true);
  save.latency += settings.overhead;
  return save;
}

}  // namespace

Checkpointer::Checkpointer(const Allocation& allocation, const CheckpointSettings& settings, Bytes size,
                           Stepper& stepper, std::int64_t steps)
    : allocation_(allocation),
      settings_(settings),
      stepper_(stepper),
      steps_(steps),
      size_(settings.size.value_or(size)),
      access_(allocation.world.cluster, size_ > Bytes{} ? settings.to : Store::memory, allocation.gpus,
              {"checkpoint", "to"}),
      blocking_(allocation, Burst::Purpose::save, blocking_save(allocation, settings, access_, size_)),
      spacing_(settings.every_steps),
      last_saved_(stepper.steps_done()) {
  if (settings.async && access_.store() != Store::memory) {
    background_.emplace(allocation, Burst::Purpose::background_save, access_.write(size_, false));
  }
  if (size_ > Bytes{}) allocation.ledger.saved_in = access_.store();
  if (!settings.interval && !settings.every_steps && !allocation.mtbf) {
    allocation.world.warn(
        fmt::format("Job '{}': nothing fails at random, so 'interval: auto' takes no checkpoints. Give an interval, or "
                    "add 'failures'.",
                    allocation.job.name));
  }
}

Checkpointer::~Checkpointer() { allocation_.world.events.cancel(timer_); }

// A checkpoint that nodes keep is read where it was written. The parts on nodes that the job has left cross the
// network.
Transfer Checkpointer::restore() const {
  const std::vector<GpuId>& writers = allocation_.saved_by;
  if (writers.empty()) return access_.read(size_, true);
  const Cluster& cluster = allocation_.world.cluster;
  Transfer read = StoreAccess(cluster, access_.store(), writers, {"checkpoint", "to"}).read(size_, true);
  std::set<NodeId> nodes;
  for (const GpuId gpu : allocation_.gpus) nodes.insert(cluster.node_of(gpu));
  const std::set<GpuId> wrote(writers.begin(), writers.end());
  std::vector<LinkWeight> links = *read.demand;
  auto reader = allocation_.gpus.begin();
  for (const GpuId writer : writers) {
    if (nodes.contains(cluster.node_of(writer))) continue;
    while (wrote.contains(*reader)) ++reader;
    cluster.route(writer, *reader++, 1, links);
  }
  read.demand = shared_demand(std::move(links));
  return read;
}

void Checkpointer::start() {
  stepper_.expect(steps_);
  if (spacing_ || (!settings_.interval && !allocation_.mtbf)) {
    work();
  } else {
    stepper_.run_to(last_saved_ + 1, [this] { take_break(); });  // to learn how long a step takes
  }
}

void Checkpointer::choose_spacing() {
  if (settings_.every_steps) return;
  Seconds interval = settings_.interval.value_or(Seconds{});
  if (!settings_.interval && allocation_.mtbf) {
    interval = best_checkpoint_interval(blocking_.time_alone(), *allocation_.mtbf);
    if (background_) interval = std::max(interval, background_->time_alone());
  }
  constexpr double never = 1e18;
  const Seconds step = stepper_.mean_step_time();
  spacing_ = std::llround(step > Seconds{} ? std::clamp(interval / step, 1.0, never) : never);
}

void Checkpointer::work() {
  const bool another = spacing_ && *spacing_ < steps_ - last_saved_;
  const std::int64_t until = another ? last_saved_ + *spacing_ : steps_;
  if (until > stepper_.steps_done()) {
    stepper_.run_to(until, [this] { take_break(); });
    return;
  }
  held_since_ = allocation_.world.events.now();
  waiting_ = unwritten_.has_value();
  if (!waiting_) save();
}

void Checkpointer::take_break() {
  if (stepper_.steps_done() == steps_) {
    allocation_.finish();
    return;
  }
  if (!spacing_) choose_spacing();
  timer_ = allocation_.world.events.after(Time{}, [this] { work(); });
}

void Checkpointer::save() {
  last_saved_ = stepper_.steps_done();
  save_start_ = allocation_.world.events.now();
  blocking_.send([this] { taken(); });
}

void Checkpointer::taken() {
  const Time now = allocation_.world.events.now();
  unwritten_ = Snapshot{last_saved_, now, (now - held_since_).seconds()};
  if (background_) {
    background_->send([this] { written(); });
  } else {
    written();
  }
  choose_spacing();
  work();
}

void Checkpointer::written() {
  const Snapshot snapshot = std::exchange(unwritten_, std::nullopt).value_or(Snapshot{});
  allocation_.ledger.save(static_cast<double>(snapshot.step) / static_cast<double>(steps_), snapshot.taken);
  allocation_.ledger.saving += snapshot.stall;
  ++count_;
  stalled_ += snapshot.stall;
  writing_ += (allocation_.world.events.now() - save_start_).seconds();
  if (std::exchange(waiting_, false)) save();
}

Seconds Checkpointer::mean_stall() const {
  return count_ > 0 ? stalled_ / static_cast<double>(count_) : blocking_.time_alone();
}

Seconds Checkpointer::expected_stall() const {
  const std::int64_t checkpoints = spacing_ ? (steps_ - 1) / *spacing_ : 0;
  return mean_stall() * static_cast<double>(checkpoints);
}

CheckpointResults Checkpointer::stop() {
  if (unwritten_ && stepper_.steps_done() == steps_) allocation_.ledger.saving += unwritten_->stall;
  const Seconds interval = stepper_.mean_step_time() * static_cast<double>(spacing_.value_or(0));
  const Seconds alone = blocking_.time_alone() + (background_ ? background_->time_alone() : Seconds{});
  const Seconds write = count_ > 0 ? writing_ / static_cast<double>(count_) : alone;
  return {access_.store(),
          background_.has_value(),
          size_,
          spacing_,
          when(interval > Seconds{}, interval),
          mean_stall(),
          write};
}

}  // namespace clustersim
