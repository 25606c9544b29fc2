#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/event_queue.h"
#include "workloads/job/outcome.h"
#include "workloads/job/usage.h"
#include "workloads/operations/scheduling/allocator.h"
#include "workloads/operations/scheduling/saved_work.h"

namespace clustersim {

// A job's time from getting its GPUs to giving them back: perhaps a restart, and then a Run. It enters all that time
// in the outcome.
class Attempt : NonCopyable {
 public:
  Attempt(World& world, Host& host, const Job& job, Outcome& outcome, SavedWork& saved, std::int64_t id,
          std::vector<GpuId> gpus, double fraction, const RandomStream& random);
  ~Attempt();

  // Schedules an event that is cancelled when the attempt ends.
  void at(Time time, EventQueue::Action action, Phase phase = Phase::happen);
  // Until `begin_work`, its time is lost to a failure unless this says otherwise.
  void set_delay_cause(GpuTime cause) { delay_cause_ = cause; }
  // From the outcome's progress. `completed` is called from an event of its own.
  void begin_work(EventQueue::Action completed);
  // Tells the Run which of its GPUs have failed or been repaired, and returns whether it survives.
  bool goes_on_with(const Allocator& allocator);
  void notice_failure() {
    if (run_) run_->notice_failure();
  }
  std::vector<RankBlock> broken_blocks() const { return finished_ ? std::vector<RankBlock>{} : run_->broken_blocks(); }
  // The block gives back its GPUs, and restarts on these.
  void move(const RankBlock& block, std::span<const GpuId> gpus, Seconds restart);
  // With a `loss`, that is where the time since the last checkpoint goes.
  void end(std::optional<GpuTime> loss);

  std::span<const GpuId> gpus() const { return allocation_.gpus; }
  bool finished() const { return finished_; }
  bool took_checkpoint() const { return ledger_.checkpoints > 0; }
  double progress() const { return run_ ? run_->progress() : outcome_.progress; }

 private:
  void count_down_time();
  double give_back(int first_rank, int count);
  Seconds book_work(Time kept_until, double whole_gpus);

  Ledger ledger_;
  Allocation allocation_;
  Outcome& outcome_;
  SavedWork& saved_;
  double fraction_;
  Time start_;
  Time work_start_ = Time::never();
  GpuTime delay_cause_ = GpuTime::lost_to_failure;
  std::unique_ptr<Run> run_;
  EventQueue::Action completed_;
  std::vector<EventId> events_;
  bool finished_ = false;
  std::vector<GpuId> down_;  // that the Run does without
  Time down_counted_until_;
  double down_time_ = 0, computing_ = 0;  // in seconds of whole GPUs
  std::vector<Time> held_since_;          // by rank; empty until a block moves
};

}  // namespace clustersim
