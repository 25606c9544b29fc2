#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "sim/error.h"
#include "workloads/job/outcome.h"
#include "workloads/operations/scheduling/admission.h"
#include "workloads/operations/scheduling/attempt.h"
#include "workloads/operations/scheduling/dispatcher.h"
#include "workloads/operations/scheduling/overflow.h"
#include "workloads/operations/scheduling/queue_report.h"

namespace clustersim {

// How jobs come back from failures.
struct Recovery {
  Seconds restart;
  int spares = 0;
  int give_up_after = 0;
  Seconds repair;                                                      // the mean, of the hardware that fails at random
  std::function<std::optional<Seconds>(std::span<const GpuId>)> mtbf;  // none when nothing fails at random
};

// Takes jobs from submission through the queue to their end, and back to the queue when they are interrupted.
class Scheduler : public Host {
 public:
  Scheduler(World& world, const SchedulerSpec& spec, Recovery recovery, Overflow& overflow);

  void submit(Submission submission) override;
  void submit_together(std::vector<Submission> components) override;
  std::optional<Time> repair_of(GpuId gpu) const override;
  void give_up(std::int64_t job) override;

  // Returns how many jobs that interrupts.
  int fail(std::span<const GpuId> gpus, Time until);
  void repair(std::span<const GpuId> gpus);

  bool empty() const { return jobs_.empty(); }
  // Jobs wait, and none holds a GPU.
  bool is_stalled() const { return dispatcher_.queue().jobs() > 0 && !dispatcher_.has_running(); }
  // At the end of a run. Throws PolicyError if a policy has left the cluster idle for good.
  void check_for_stall();
  bool has_jobs_with_gpus_down() const { return !dispatcher_.jobs_with_gpus_down().empty(); }
  const KeyPath& path_of_first() const;
  double progress(std::int64_t job) const;
  // Ends whatever has not ended.
  void stop();
  const QueueReport& report() const { return report_; }
  // Of the jobs that have ended, by the scenario's job that they are or come from.
  std::span<const Charges> charges() const { return charges_; }

 private:
  struct Interruption {
    Time at, until = Time::never();
    bool by_failure;
    Seconds held, lost;  // by the attempt that it ended
  };
  struct Entry : Submission {
    Entry(Submission&& submission, JobRecord&& own) : Submission(std::move(submission)), record(std::move(own)) {}

    JobRecord record;
    Outcome outcome;
    std::optional<Seconds> run_time;  // as planned
    std::vector<Interruption> interruptions;
    SavedWork saved;
    std::unique_ptr<Attempt> attempt;
    int failures_in_a_row = 0;     // with no checkpoint between them
    int preemptions_in_a_row = 0;  // with no progress between them
    bool after_failure = false;
    Seconds overhead;  // of its suspension, until it works again
  };

  Entry& enter(Submission&& submission);
  void arrive(Entry& entry);
  void offer_elsewhere(Entry& entry);
  void enqueue(Entry& entry);
  Dispatcher::Listener listener();
  void plan_pass();
  void pass();
  void wake_at(Time time);
  void preempt(Entry& entry, std::optional<Seconds> suspended_with);
  void move_broken_blocks();
  bool move(Entry& entry, const RankBlock& block);
  void start(Entry& entry, std::vector<GpuId> gpus);
  void note_placement(Entry& entry);
  void begin_work(Entry& entry);
  bool lost_checkpoint(Entry& entry);
  void end_attempt(Entry& entry, std::optional<GpuTime> loss);
  bool interrupt(Entry& entry, GpuTime cause, bool keeps_work = false);
  void end(std::int64_t id, JobStatus status);
  void count_time();
  std::vector<std::int64_t> ids() const;

  World& world_;
  const SchedulerSpec& spec_;
  Recovery recovery_;
  Overflow& overflow_;
  Dispatcher dispatcher_;
  Admission admission_;
  QueueReport report_;
  WaitMeter waits_;
  std::unordered_map<std::int64_t, Entry> jobs_;  // that have not ended
  // The jobs that go on with GPUs down, and where each of their blocks may move, by its first rank.
  std::map<std::int64_t, std::map<int, Footprint>> degraded_;
  std::set<std::int64_t> without_gpus_;  // the running jobs that hold none
  std::vector<Charges> charges_;
  std::int64_t submitted_ = 0;
  Time counted_until_;
  std::optional<EventId> planned_pass_;
  bool policy_stopped_a_job_ = false;  // in this pass
  std::set<Time> wake_ups_;            // that the policy has asked for
  Time hasty_since_;
  int hasty_wake_ups_ = 0;  // within a microsecond of that
};

}  // namespace clustersim
