#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "sim/registry.h"
#include "sim/units.h"

namespace clustersim {

struct Job;

// The waiting jobs that are within their quotas, in the queue's order. A job keeps its place, counted from 0, until the
// policy returns, even once it has started.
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
};

struct SchedulingPolicy {
  // Starts whichever waiting jobs should start now. It is called after every instant at which jobs came or went.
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
