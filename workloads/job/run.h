#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sim/random.h"
#include "sim/results/figures.h"
#include "sim/time.h"
#include "topology/cluster.h"

namespace clustersim {

struct World;
struct Job;
struct Submission;

// What a job may ask of the scheduler that runs it.
class Host {
 public:
  virtual ~Host() = default;

  // Throws InputError when the job can never run.
  virtual void submit(Submission submission) = 0;
  // The same for jobs that wait as one and start together, as the components of a heterogeneous job do. They hold GPUs.
  virtual void submit_together(std::vector<Submission> components) = 0;
  // When a GPU that is down is due to work again, which may be never. Nothing if it works.
  virtual std::optional<Time> repair_of(GpuId gpu) const = 0;
  // Ends a running job as `failed`, in a later event of this instant.
  virtual void give_up(std::int64_t job) = 0;
};

// What a Run tells the scheduler, by the time that its `stop` returns. Times are of this Run alone, and means over its
// GPUs. Computing is counted by ComputeMeter.
struct Ledger {
  // A checkpoint is safely written. It holds `progress` of the whole job, and a restart loses the time since `as_of`.
  void save(double progress, Time as_of) {
    saved = progress;
    saved_as_of = as_of;
    ++checkpoints;
  }

  Seconds communicating, bubble, input_stall;
  Seconds saving;            // for which finished checkpoints held up the work
  Seconds saving_cut_short;  // the same, of the checkpoint that was under way at the end
  Seconds loading;           // of the model or a checkpoint, before the work
  Seconds restarting;        // of blocks that have moved after a failure
  // Where work counts only in whole steps: the time of those that were finished.
  std::optional<Seconds> finished_steps;
  // How much sooner it would have got this far with the network and storage to itself. None when that is not known.
  std::optional<Seconds> neighbour_delay;
  double saved = 0;
  Time saved_as_of;
  Store saved_in = Store::shared;  // in any other, the checkpoint depends on the Run's nodes
  std::int64_t checkpoints = 0;
};

// A job from a start until it ends or is interrupted: what its workload is given to run with. It outlives the Run.
//
// A failure or a preemption stops and destroys the Run. Later the workload is started again, perhaps on other GPUs.
struct Allocation {
  // The job's typed results, for `Workload::report` and `achieved`. They are kept from one of its Runs to the next.
  template <class Results>
  Results& results() const {
    return kept.has_value() ? std::any_cast<Results&>(kept) : kept.emplace<Results>();
  }

  World& world;
  Host& host;
  const Job& job;
  std::int64_t id;
  std::vector<GpuId> gpus;  // in rank order: node by node
  RandomStream random;      // branch it by purpose
  // Call once, when the work is done. The Run is stopped and destroyed in a later event of the same instant.
  std::function<void()> finish;
  Ledger& ledger;
  std::any& kept;
  double resume_from = 0;       // the progress that earlier Runs saved
  int restarts = 0;             // how many Runs came before
  std::optional<Seconds> mtbf;  // of these GPUs together; none when nothing fails at random
  std::vector<GpuId> saved_by;  // the GPUs that wrote the checkpoint to resume from, if their nodes keep it
};

// The ranks of one block of a pool in the job's GpuRequest, such as a replica.
struct RankBlock {
  int pool = 0;
  int first = 0, count = 0;
};

// A workload in progress. Its destructor cancels its events.
class Run {
 public:
  virtual ~Run() = default;

  // The Run ends now, finished or cut short: record what is not yet recorded. What the job's last Run returns joins its
  // summary as it is. Results that need a unit, or that studies are to use, go into `Allocation::results`.
  virtual Figures stop() = 0;
  virtual double progress() const = 0;  // of the whole job, from `resume_from` to 1

  // Some of its GPUs have failed. A Run that returns true goes on without them, and is told when they work again.
  virtual bool survives(std::span<const GpuId> /*failed*/) { return false; }
  virtual void regain(std::span<const GpuId> /*repaired*/) {}
  // For a Run that uses GPUs without holding them: some of the cluster's have failed.
  virtual void notice_failure() {}

  // Those of its blocks that have a GPU down, and could start again on other GPUs of the same type. When the scheduler
  // has found some, it calls `vacate`, which destroys the block's meters, changes `Allocation::gpus`, and calls
  // `restart`. No more is heard of the old GPUs.
  virtual std::vector<RankBlock> broken_blocks() const { return {}; }
  virtual void vacate(const RankBlock& /*block*/) {}
  virtual void restart(const RankBlock& /*block*/, Seconds /*delay*/) {}
};

}  // namespace clustersim
