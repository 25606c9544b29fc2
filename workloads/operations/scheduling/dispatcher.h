#pragma once

#include <functional>
#include <vector>

#include "workloads/operations/scheduling/queue.h"

namespace clustersim {

// Decides which waiting jobs get which GPUs, and when.
class Dispatcher : JobQueue {
 public:
  // Told of each decision. `preempt` must release the job's GPUs, and may queue it again.
  struct Listener {
    std::function<void(std::int64_t job, const Assignment&)> start;
    std::function<void(std::int64_t job)> preempt;
  };

  Dispatcher(const Cluster& cluster, const SchedulerSpec& spec, int spares, Listener listener);

  const Allocator& allocator() const { return allocator_; }
  Queue& queue() { return queue_; }
  const Queue& queue() const { return queue_; }
  bool has_running() const { return !running_.empty(); }
  std::vector<std::int64_t> jobs_with_gpus_down() const;

  void dispatch(Time now);
  void release(const JobRecord& record, Time now);
  // Exchanges the GPUs of a running job's block for a place that fits the footprint, ahead of the queue. The place may
  // include the block's own working GPUs. Returns its GPUs, or none when there is no such place.
  std::vector<GpuId> replace(JobRecord& record, const RankBlock& block, const Footprint& footprint);
  void withdraw(JobRecord& record);
  void fail(GpuId gpu, Time now, Time until);
  void repair(GpuId gpu);

 private:
  // A cached failure to place a footprint: until GPUs are next released, no such job that ends after this time fits.
  struct Refusal {
    std::uint64_t releases = 0;
    Time ends_after;
  };
  // Where a job can start now.
  struct Candidate {
    const JobRecord* record = nullptr;
    std::vector<Piece> pieces;
    GpuId shared = -1;  // in place of pieces
  };

  const Job* at(std::size_t place) override;
  std::size_t backfill_depth() const override { return spec_.backfill_depth; }
  bool cluster_is_full() const override { return allocator_.is_full(); }
  bool could_start(std::size_t place) override;
  bool try_start(std::size_t place) override { return start(*queue_.at(place)); }
  void reserve(std::size_t place) override;
  void cancel_reservations() override;

  void freed();
  void check_reservations();
  bool has_candidate(const JobRecord& record);
  bool is_refused(const JobRecord& record) const;
  bool find_candidate(const JobRecord& record);
  bool find_shared_candidate(const JobRecord& record, Time end);
  bool could_change_candidate(const JobRecord& reserved) const;
  bool start(JobRecord& record);
  std::vector<const JobRecord*> victims_for(const JobRecord& record);
  void preempt();

  const SchedulerSpec& spec_;
  Listener listener_;
  Allocator allocator_;
  Plan plan_;
  Queue queue_;
  RunningJobs running_;
  std::vector<JobRecord*> reserved_;  // the front of the queue
  std::vector<Refusal> refusals_;     // by footprint
  std::uint64_t releases_ = 1;
  Candidate candidate_;  // the last one found, while it is valid
  Time now_;
};

}  // namespace clustersim
