#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/random.h"
#include "sim/results/figures.h"
#include "sim/time.h"
#include "topology/cluster.h"
#include "workloads/job/placement.h"

namespace clustersim {

struct World;
struct Job;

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
  // How much sooner it would have got this far with the network and storage to itself. None when that is not known.
  std::optional<Seconds> neighbour_delay;
  double saved = 0;
  Time saved_as_of;
  std::int64_t checkpoints = 0;
};

// A job from a start until it ends or is interrupted: what its workload is given to run with. It outlives the Run.
//
// A failure or a preemption stops and destroys the Run. Later the workload is started again, perhaps on other GPUs.
struct Allocation {
  World& world;
  const Job& job;
  std::int64_t id;
  std::vector<GpuId> gpus;  // in rank order: node by node
  RandomStream random;      // branch it by purpose
  // Call once, when the work is done. The Run is stopped and destroyed in a later event of the same instant.
  std::function<void()> finish;
  Ledger& ledger;
  double resume_from = 0;       // the progress that earlier Runs saved
  int restarts = 0;             // how many Runs came before
  std::optional<Seconds> mtbf;  // of these GPUs together; none when nothing fails at random
};

// A workload in progress. Its destructor cancels its events.
class Run {
 public:
  virtual ~Run() = default;

  // The Run ends now, finished or cut short: record what is not yet recorded, and give the results of its kind. Those
  // of a job's last Run are reported, with any that are null taken from the Run before.
  virtual Figures stop() = 0;
  virtual double progress() const = 0;  // of the whole job, from `resume_from` to 1

  // Some of its GPUs have failed. A Run that returns true goes on without them, and is told when they work again.
  virtual bool survives(std::span<const GpuId> /*failed*/) { return false; }
  virtual void regain(std::span<const GpuId> /*repaired*/) {}
};

struct GpuRequest {
  // GPUs for one purpose, such as a service's prefill.
  struct Pool {
    int gpus = 0;
    int together = 1;
    std::optional<std::string> group;  // in place of the job's `placement.group`
  };

  int gpus = 0;
  int together = 1;          // each block of this many ranks shares a node or an NVLink domain, if the hardware allows
  bool independent = false;  // blocks are replicas, which may fill the gaps on any nodes
  std::vector<Pool> pools;   // in place of `gpus` and `together`; the allocation lists their GPUs in this order
  double fraction = 1;       // of each GPU; other jobs may have the rest
  bool preemptible = true;
};

// What a job does. Each `kind` is a struct of its scenario keys that derives from this. InputErrors from it have paths
// below the job.
struct Workload {
  virtual ~Workload() = default;

  virtual GpuRequest request() const = 0;
  // Says by how much the job overflows `usable` bytes of this GPU's memory and what would help, or nothing when it
  // fits. Throws InputError when it cannot run on this GPU at all.
  virtual std::optional<std::string> memory_shortfall(const Gpu& /*gpu*/, Bytes /*usable*/, int /*pool*/) const {
    return std::nullopt;
  }
  // How long it runs, where that is known beforehand. The scheduler plans on it when the job has no time limit.
  virtual std::optional<Seconds> run_time() const { return std::nullopt; }
  virtual std::unique_ptr<Run> start(const Allocation& allocation) const = 0;
};

struct Job {
  std::string name;
  std::string kind;
  Seconds submit;
  int priority = 0;  // higher goes first
  std::string user;
  std::optional<Seconds> time_limit;
  Placement placement;
  std::shared_ptr<const Workload> workload;
};

}  // namespace clustersim
