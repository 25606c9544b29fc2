#pragma once

#include <memory>
#include <string>

#include "sim/results/metrics.h"
#include "sim/results/recorder.h"
#include "sim/results/wording.h"
#include "sim/warnings.h"
#include "workloads/job/features.h"
#include "workloads/job/nvlink_groups.h"
#include "workloads/job/repair.h"
#include "workloads/job/run.h"

namespace clustersim {

struct JobBill;
struct Outcome;
struct Slowdown;
struct Scenario;
struct SubmittedExample;
struct Workload;
using WorkloadPtr = std::shared_ptr<const Workload>;

struct GpuRequest {
  // GPUs for one purpose, such as a service's prefill.
  struct Pool {
    int gpus = 0;
    int together = 1;
    std::optional<std::string> group;  // in place of the job's `placement.group`
    std::vector<NvlinkGroup> nvlink_groups;
  };

  // `pools`, or else the one that the other members describe. A pool that names no groups has its blocks as groups.
  std::vector<Pool> all_pools() const;

  int gpus = 0;
  int together = 1;          // each block of this many ranks shares a node or an NVLink domain, if the hardware allows
  bool independent = false;  // blocks are replicas, which may fill the gaps on any nodes
  std::vector<Pool> pools;   // in place of `gpus` and `together`; the allocation lists their GPUs in this order
  double fraction = 1;       // of each GPU; other jobs may have the rest
  bool preemptible = true;
  bool resumable = false;                  // its Run goes on from `Allocation::resume_from`
  bool communicates = false;               // all its ranks run collectives together, and not only those of a block
  GpuId highest_named = -1;                // of the GPUs that it uses by number, without holding them
  std::vector<NvlinkGroup> nvlink_groups;  // where not all can be kept whole, the earlier ones are
};

// What holds for every job of a kind, whatever its keys.
struct KindTraits {
  // What it gains from more nodes than it needs.
  enum class Growth : std::uint8_t {
    none,
    shorter_queue,  // the jobs that it submits wait less
    wider_layout    // it spreads over any number of `gpus`, given `parallel: auto`
  };

  bool spreads() const { return growth == Growth::wider_layout; }

  Growth growth = Growth::none;
  std::string_view evidence;        // its record in the catalog's `accuracy`, if measurements check it
  std::vector<TableSchema> tables;  // every trace has them, so that readers need not ask
  // The figures and scenario keys that say how much a job has to do. The report warns when they differ between runs.
  std::vector<std::string_view> work_keys;
  bool ignores_hardware = false;
};

// What studies need to know of one job before it runs.
struct JobTraits {
  std::string work;                   // in any words: jobs of a kind with the same words are fair to compare
  bool ignores_hardware = false;      // it takes as long on any, but for a node group's `pace`
  std::vector<std::string> searched;  // the keys that `choose` makes `auto`, to suit each design
  std::string blind_spot;             // why an upgrade may do less for it than it could; follows its name
};

// What a job got done, in terms that every kind shares.
struct Achievement {
  // To this much work in the time since the job's submission, if it has started.
  void set_rate(const Outcome& outcome, double work, std::string_view work_unit);

  std::optional<double> rate;     // of its work, a second
  std::string unit;               // "tokens/s"
  bool follows_arrivals = false;  // the rate is that of the demand, so the model's error does not bear on it
  // How long its user waits for a piece of work. Only its ratio between two runs means anything.
  std::optional<Seconds> user_time;
  std::optional<double> tokens;           // for the cost and energy of one
  double token_power = 1;                 // its mean power while it makes them, over that of its whole run
  std::optional<Seconds> queue_wait;      // none: it was still waiting at the end
  std::optional<Seconds> time_to_finish;  // of a job that may be given a deadline; infinite if it gets nowhere
  std::optional<double> gpus_offered;     // the mean that its jobs ask for, if they keep coming whatever is done
  std::string failing;                    // why no design on which it runs like this will do
  std::string unconfirmed;                // what it did, if it has a record that this run does not bear out
};

// What no layout of a job can beat on some cluster.
struct SpeedLimit {
  Seconds user_time, time_to_finish;
};

// A line for each of a job's figures that is of its kind.
JobBlock plain_block(const Figures& job);

struct MemoryShortfall {
  std::string advice;   // by how much the job overflows, and what would help
  bool narrow = false;  // it may run all the same, so it is not refused
};

// What a job does. Each `kind` is a struct of its scenario keys that derives from this, and answers for itself. It must
// say what it needs and how it starts; the rest has defaults. InputErrors from it have paths below the job.
struct Workload {
  virtual ~Workload() = default;

  // For the scheduler.
  virtual GpuRequest request() const = 0;
  virtual std::unique_ptr<Run> start(const Allocation& allocation) const = 0;
  // Nothing when the job fits in `usable` bytes of this GPU's memory. Throws InputError when it cannot run on this GPU
  // at all.
  virtual std::optional<MemoryShortfall> memory_shortfall(const Gpu& /*gpu*/, Bytes /*usable*/, int /*pool*/) const {
    return std::nullopt;
  }
  // How long it runs on GPUs of this `NodeGroup::pace`, where that is known beforehand. The scheduler plans on it
  // when the job has no time limit.
  virtual std::optional<Seconds> run_time(double /*pace*/) const { return std::nullopt; }

  // For output. `kind`, `describe` and the `report` of a listing are asked of a Workload whose keys were never read.
  virtual KindTraits kind() const { return {}; }
  // Declares the figures of its kind, for a job that has run.
  virtual void report(Metrics& /*metrics*/, const Outcome& /*outcome*/) const {}
  virtual JobBlock describe(const Figures& job) const { return plain_block(job); }

  // For its interval and its evidence. A job has neither if it has no features, as when its time is given.
  virtual std::optional<Features> features(const Outcome& /*outcome*/) const { return std::nullopt; }
  // A job that submits others has no features of its own. These stand for those of its jobs that have some.
  virtual std::vector<SubmittedExample> examples(const Outcome& outcome) const;
  // Declares, under their own keys, the figures that would differ if it really ran so much slower, or faster.
  virtual void report_if_slower(Metrics& /*metrics*/, const Outcome& /*outcome*/, const JobBill& /*bill*/,
                                const Slowdown& /*slowdown*/) const {}

  // For studies.
  virtual JobTraits traits() const { return {.ignores_hardware = kind().ignores_hardware}; }
  // By default, the job is one piece of work, which its user waits for from its submission.
  virtual Achievement achieved(const Job& job, const Outcome& outcome) const;
  // A warning, if the job would not do as well in a longer run. It may simulate one to find out.
  virtual std::optional<Warning> doubt(const Scenario& /*setting*/, const Job& /*job*/,
                                       const Outcome& /*outcome*/) const {
    return std::nullopt;
  }
  // The same job where CPUs take this share of the time, and on this many times the nodes. Null when nothing changes.
  virtual WorkloadPtr on_faster_hosts(double /*time*/) const { return nullptr; }
  virtual WorkloadPtr on_more_nodes(int /*times*/) const { return nullptr; }
  // Changes to its own keys that `explain` is to try before any hardware.
  virtual std::vector<JobRepair> repairs() const { return {}; }
  // The same work with the best layout that a short search finds, if its own is written by hand.
  virtual WorkloadPtr with_better_layout(const Scenario& /*setting*/, const Job& /*job*/) const { return nullptr; }

  // For `auto`. These give null when nothing is left open, and their errors have paths from the top of the scenario.
  virtual WorkloadPtr sized(const Scenario& /*setting*/, const Job& /*job*/) const { return nullptr; }
  // For the many jobs like this one that a stream draws, which may share their searches.
  virtual std::function<WorkloadPtr(const Job&)> sizer_of_draws(const Scenario& /*setting*/) const { return nullptr; }
  // Found without a search, which it may save.
  virtual std::optional<SpeedLimit> speed_limit(const Scenario& /*setting*/, const Job& /*job*/) const {
    return std::nullopt;
  }
  // Of the jobs that it submits, those that may need the most room.
  virtual std::vector<Job> largest_submitted() const;
};

}  // namespace clustersim
