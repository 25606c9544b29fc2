#pragma once

#include <any>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/registry.h"
#include "sim/time.h"

namespace clustersim {

struct Job;

// A job that waits or runs, as of now.
struct JobState {
  const Job* job;
  std::int64_t id;  // as in the trace
  int gpus;
  Time submit;
  Time first_start;                  // never() before it
  Seconds attained;                  // the time for which it has held GPUs, in seconds of whole GPUs
  std::optional<Seconds> time_left;  // as planned: by its time limit, or else by its length if that is known
  int preemptions;
  bool preemptible;
  std::optional<std::string> group;  // of its first GPU, while it runs
};

struct NodeGroupState {
  std::string name;
  std::string gpu;
  int gpus = 0, free = 0;  // without spares and those that are down
};

// The waiting jobs that are within their quotas, in the queue's order. A job keeps its place, counted from 0, until the
// policy returns, even once it has started. One that the policy stops gets a place at the end.
class JobQueue {
 public:
  virtual ~JobQueue() = default;

  virtual const Job* at(std::size_t place) = 0;  // null past the end
  virtual std::size_t backfill_depth() const = 0;
  virtual bool cluster_is_full() const = 0;

  // Whether it can be placed now, and stay for its planned time without taking GPUs that are reserved for another.
  virtual bool could_start(std::size_t place) = 0;
  virtual bool try_start(std::size_t place) = 0;
  // Promises the job GPUs at the earliest time that earlier reservations allow. Reserve in the queue's order.
  // Reservations last until the order changes or GPUs come or go other than as planned.
  virtual void reserve(std::size_t place) = 0;
  virtual void cancel_reservations() = 0;

  virtual Time now() const = 0;
  virtual JobState state_at(std::size_t place) = 0;
  virtual std::vector<JobState> running() const = 0;  // by id
  virtual std::vector<NodeGroupState> node_groups() const = 0;
  virtual std::any& state() = 0;  // the policy's own, empty at the start of each run

  virtual bool try_start(std::size_t place, const std::string& group) = 0;
  // Both send a running job back to the queue. `preempt` loses its work since the last checkpoint. `suspend` keeps it,
  // and the job holds its next GPUs for `overhead` before it goes on.
  virtual void preempt(std::int64_t id) = 0;
  virtual void suspend(std::int64_t id, Seconds overhead) = 0;
  virtual void wake_at(Time time) = 0;  // the policy is called then too
};

struct SchedulingPolicy {
  // Starts whichever waiting jobs should start now. While any wait, it is called after every instant at which
  // jobs or GPUs came or went.
  std::function<void(JobQueue&)> schedule;
  bool uses_lengths = false;    // of jobs, which their time limits give
  bool shortest_first = false;  // among jobs of one priority
};

void schedule_fifo(JobQueue& queue);

Registry<SchedulingPolicy> builtin_scheduling_policies();

struct FairShare {
  double weight = 1;
  Seconds half_life{7 * 86400.0};
  Registry<double> shares;  // by user; 1 for the others
};

// The `scheduler` key of a scenario.
struct SchedulerSpec {
  Named<SchedulingPolicy> policy{"fifo", {schedule_fifo}};
  int backfill_depth = 500;
  std::optional<Seconds> ageing;  // the wait that is worth one level of priority
  std::optional<FairShare> fair_share;
  Registry<int> quotas;  // by user
  std::optional<int> default_quota;
  bool preemption = false;
};

}  // namespace clustersim
