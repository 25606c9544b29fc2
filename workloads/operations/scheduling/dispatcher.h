#pragma once

#include <functional>
#include <map>
#include <tuple>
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
  void release(const JobRecord& record, Time start, Time now);
  // Exchanges the GPUs of a running job's block for a place that fits the footprint, ahead of the queue. The place may
  // include the block's own working GPUs. Returns its GPUs, or none when there is no such place.
  std::vector<GpuId> replace(const JobRecord& record, Time start, const RankBlock& block, const Footprint& footprint);
  void withdraw(JobRecord& record);
  void fail(GpuId gpu, Time now, Time until);
  void repair(GpuId gpu);

 private:
  // (priority, minus the start, minus the id): the order of preemption.
  using RunningKey = std::tuple<int, std::int64_t, std::int64_t>;
  struct Running {
    const JobRecord* record;
    Assignment assignment;
  };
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
  bool could_start(std::size_t place) override { return find_candidate(*queue_.at(place)); }
  bool try_start(std::size_t place) override { return start(*queue_.at(place)); }
  void reserve(std::size_t place) override;
  void cancel_reservations() override;

  static RunningKey key_of(const JobRecord& record, Time start) {
    return {record.job->priority, -start.ns(), -record.key.id};
  }
  void freed();
  void check_reservations();
  bool find_candidate(const JobRecord& record);
  bool find_shared_candidate(const JobRecord& record, Time end);
  bool start(JobRecord& record);
  std::vector<const Running*> victims_for(const JobRecord& record);
  void preempt();

  const SchedulerSpec& spec_;
  Listener listener_;
  Allocator allocator_;
  Plan plan_;
  Queue queue_;
  std::map<RunningKey, Running> running_;
  std::vector<JobRecord*> reserved_;  // the front of the queue
  std::vector<Refusal> refusals_;     // by footprint
  std::uint64_t releases_ = 1;
  Candidate candidate_;  // the last one found, while it is valid
  Time now_;
};

}  // namespace clustersim
