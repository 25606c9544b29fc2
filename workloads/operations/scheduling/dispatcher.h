#pragma once

#include <exception>
#include <functional>
#include <vector>

#include "workloads/job/link_loads.h"
#include "workloads/operations/scheduling/queue.h"
#include "workloads/operations/scheduling/wait_meter.h"

namespace clustersim {

// Decides which waiting jobs get which GPUs, and when.
class Dispatcher : JobQueue {
 public:
  // Told of each decision. `preempt` must release the job's GPUs, and may queue it again.
  struct Listener {
    std::function<void(std::int64_t job, const Assignment&)> start;
    std::function<void(std::int64_t job, std::optional<Seconds> suspended_with)> preempt;
    std::function<bool(std::int64_t job)> has_finished;  // and ends later in this instant
    std::function<const Footprint*(const JobRecord&, int group)> within_group;
    std::function<void(Time)> wake_at;
  };

  Dispatcher(const Cluster& cluster, Traffic& traffic, const SchedulerSpec& spec, int spares, Listener listener);

  const Allocator& allocator() const { return allocator_; }
  Queue& queue() { return queue_; }
  const Queue& queue() const { return queue_; }
  bool has_running() const { return !running_.empty(); }
  std::vector<std::int64_t> jobs_with_gpus_down() const;

  void dispatch(Time now);
  bool is_in_policy() const { return in_policy_; }
  // Why the last `dispatch` left jobs of this size waiting, quotas aside.
  WaitReason why_waiting(const Footprint& footprint, double fraction);
  // For a cluster on which nothing runs. Throws PolicyError if a policy keeps the first job waiting all the same.
  void blame_policy_for_stall(Time now);
  bool has_started_any() const { return started_any_; }

  void release(JobRecord& record, Time now);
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
    std::uint64_t declined_in = 0;  // the last pass in which an added placement policy made such a job wait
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
  bool try_start(std::size_t place) override;
  void reserve(std::size_t place) override;
  void cancel_reservations() override;
  Time now() const override { return now_; }
  JobState state_at(std::size_t place) override { return state_of(record_at(place)); }
  std::vector<JobState> running() const override;
  std::vector<NodeGroupState> node_groups() const override;
  std::any& state() override { return policy_state_; }
  bool try_start(std::size_t place, const std::string& group) override;
  void preempt(std::int64_t id) override { stop_for_policy(id, std::nullopt); }
  void suspend(std::int64_t id, Seconds overhead) override { stop_for_policy(id, overhead); }
  void wake_at(Time time) override;

  void run_policy();
  // Runs what the policy asked for. An error in that ends the run as it is, even if the policy catches it.
  auto for_policy(const auto& action) {
    if (fault_) std::rethrow_exception(fault_);
    try {
      return action();
    } catch (...) {
      fault_ = std::current_exception();
      throw;
    }
  }
  [[noreturn]] void blame_policy(const std::string& problem);
  JobRecord& record_at(std::size_t place) {
    JobRecord* record = queue_.at(place);
    if (record == nullptr) refuse_place(place);
    return *record;
  }
  [[noreturn]] void refuse_place(std::size_t place);
  JobState state_of(const JobRecord& record) const;
  void stop_for_policy(std::int64_t id, std::optional<Seconds> overhead);
  bool has_room(const Footprint& footprint, double fraction) const;

  void freed();
  void check_reservations();
  bool has_candidate(const JobRecord& record);
  bool is_refused(const JobRecord& record) const;
  bool find_candidate(const JobRecord& record);
  bool find_shared_candidate(const JobRecord& record, Time end);
  bool could_change_candidate(const JobRecord& reserved) const;
  bool start(JobRecord& record);
  void start_components(JobRecord& first, std::span<const Piece> pieces);
  void hand_over(JobRecord& record, std::span<const Piece> pieces, GpuId shared = -1);
  std::vector<const JobRecord*> victims_for(const JobRecord& record);
  void preempt_by_priority();

  const SchedulerSpec& spec_;
  Listener listener_;
  LinkLoads links_;
  Allocator allocator_;
  Plan plan_;
  Queue queue_;
  RunningJobs running_;
  std::vector<JobRecord*> reserved_;  // the front of the queue
  std::vector<Refusal> refusals_;     // by footprint
  std::uint64_t releases_ = 1;
  Candidate candidate_;  // the last one found, while it is valid
  Time now_;
  std::uint64_t passes_ = 0;
  std::uint64_t reserved_in_ = 0;    // the last pass that made a reservation
  std::int64_t stalled_passes_ = 0;  // in a row, which left jobs waiting on an idle cluster
  bool started_any_ = false;
  bool in_policy_ = false;
  std::any policy_state_;
  std::exception_ptr fault_;
};

}  // namespace clustersim
