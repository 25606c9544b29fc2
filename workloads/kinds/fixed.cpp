#include "workloads/kinds/fixed.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "workloads/job/outcome.h"
#include "workloads/job/world.h"
#include "workloads/steps/storage/daly.h"

namespace clustersim {
namespace {

struct CheckpointPlan {
  std::optional<Seconds> interval, best_interval;
  Time stall;
};

// The slowest GPU sets the pace.
Seconds work_on(const Allocation& allocation, const FixedWorkload& job) {
  const Cluster& cluster = allocation.world.cluster;
  double pace = std::numeric_limits<double>::infinity();
  for (const GpuId gpu : allocation.gpus) pace = std::min(pace, cluster.group_of(cluster.node_of(gpu)).value.pace());
  return job.duration / pace;
}

// Its checkpoints come like clockwork, so they are counted when it stops and make no events.
class FixedRun : public Run {
 public:
  FixedRun(const Allocation& allocation, const FixedWorkload& job, Seconds work)
      : allocation_(allocation),
        job_(job),
        events_(allocation.world.events),
        start_(events_.now()),
        whole_(Time::nearest(work)) {
    if (job.checkpoint) {
      if (allocation.mtbf) best_interval_ = best_checkpoint_interval(job.checkpoint->overhead, *allocation.mtbf);
      interval_ = job.checkpoint->interval ? job.checkpoint->interval : best_interval_;
      stall_ = Time::nearest(job.checkpoint->overhead);
    }
    spacing_ = std::max(Time::from_ns(1), Time::nearest(std::min(interval_.value_or(work), work)));
    // Progress is a double, so a job of months is put back on the checkpoint that it had reached.
    const double done = allocation.resume_from * static_cast<double>(whole_.ns());
    const Time on_grid = spacing_ * std::llround(done / static_cast<double>(spacing_.ns()));
    done_ = std::abs(static_cast<double>(on_grid.ns()) - done) <= done * 1e-15 ? on_grid
                                                                               : Time::from_ns(std::llround(done));
    checkpoints_ = std::max<std::int64_t>(0, (whole_ - done_).ns() - 1) / spacing_.ns();
    const Seconds length = (whole_ - done_).seconds() + stall_.seconds() * static_cast<double>(checkpoints_);
    if (start_.plus_or_never(length) == Time::never()) return;
    end_ = events_.at(start_ + (whole_ - done_) + stall_ * checkpoints_, allocation.finish);
  }
  ~FixedRun() override { events_.cancel(end_); }

  // Nothing is known of its work, so it counts as computing throughout: on a time slice, for that slice's share.
  Figures stop() override {
    World& world = allocation_.world;
    const GpuId first = allocation_.gpus.front();
    const double share =
        job_.gpu_fraction * (world.cluster.shared_compute(first) >= 0 ? world.cluster.gpu_share(first) : 1);
    ComputeMeter(world.usage, allocation_.gpus).add(worked().seconds() * share, start_, events_.now());
    if (!job_.checkpoint) return {};
    Ledger& ledger = allocation_.ledger;
    const std::int64_t count = written();
    if (count > 0) ledger.save(share_of_whole(done_ + spacing_ * count), start_ + (spacing_ + stall_) * count);
    ledger.checkpoints = count;
    ledger.saving = (stall_ * count).seconds();
    ledger.saving_cut_short = (events_.now() - start_ - worked() - stall_ * count).seconds();
    allocation_.results<CheckpointPlan>() = {interval_, best_interval_, stall_};
    return {};
  }

  double progress() const override { return share_of_whole(done_ + worked()); }

 private:
  std::int64_t written() const {
    return std::min(checkpoints_, (events_.now() - start_).ns() / (spacing_ + stall_).ns());
  }
  Time worked() const {
    const std::int64_t count = written();
    return spacing_ * count + std::min(spacing_, events_.now() - start_ - (spacing_ + stall_) * count);
  }
  double share_of_whole(Time work) const {
    return work >= whole_ ? 1 : static_cast<double>(work.ns()) / static_cast<double>(whole_.ns());
  }

  const Allocation& allocation_;
  const FixedWorkload& job_;
  EventQueue& events_;
  Time start_;
  Time whole_, done_;  // of its work
  std::optional<Seconds> interval_, best_interval_;
  Time spacing_, stall_;
  std::int64_t checkpoints_ = 0;  // until its end
  EventId end_;
};

}  // namespace

GpuRequest FixedWorkload::request() const {
  return {.gpus = gpus,
          .together = std::max(1, instance_gpus),
          .independent = instance_gpus > 0,
          .fraction = gpu_fraction,
          .resumable = true};
}

JobTraits FixedWorkload::traits() const {
  return {.work = fmt::format("{} {}", gpus * gpu_fraction, duration.value), .ignores_hardware = true};
}

std::optional<Seconds> FixedWorkload::run_time(double pace) const {
  const Seconds work = duration / pace;
  if (!checkpoint) return work;
  if (!checkpoint->interval) return std::nullopt;
  return work + checkpoint->overhead * (std::ceil(work / *checkpoint->interval) - 1);
}

std::unique_ptr<Run> FixedWorkload::start(const Allocation& allocation) const {
  return std::make_unique<FixedRun>(allocation, *this, work_on(allocation, *this));
}

void FixedWorkload::report(Metrics& metrics, const Outcome& outcome) const {
  if (!metrics.gives(checkpoint.has_value())) return;
  metrics.group("checkpoint", "If it takes any.", [&, plan = outcome.results<CheckpointPlan>()] {
    metrics.add("interval_s", plan.interval, "The work between two.");
    metrics.add("best_interval_s", plan.best_interval, "[Daly's optimum](models/failures.md#the-checkpoint-interval).");
    metrics.add("stall_s", plan.stall, "For how long each holds up the work.", Better::less);
  });
}

JobBlock FixedWorkload::describe(const Figures& job) const {
  if (!known(job, "checkpoint.interval_s")) return {};
  return {filled(job, "goodput {goodput}"),
          {{"Checkpoints", filled(job, "{checkpoint.stall_s} after each {checkpoint.interval_s} of work") +
                               if_known(job, ", the best is {checkpoint.best_interval_s}")}}};
}

}  // namespace clustersim
