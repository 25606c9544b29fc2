#pragma once

#include "workloads/job/outcome.h"

namespace clustersim {

// Somewhere else for jobs that wait too long, such as a cloud.
class Overflow {
 public:
  // A waiting job. All that it refers to lasts until it is released.
  struct Offer {
    const Job* job;
    Outcome* outcome;
    const NodeGroup* group;  // whose type of GPU it waits for
    KeyPath path;
    std::uint64_t seed;  // added to the scenario's, so that the jobs of a stream differ
    std::function<void()> leave_queue;
    std::function<void(JobStatus)> end;
  };

  virtual ~Overflow() = default;

  virtual bool would_take(const Job& job, double gpus) const = 0;
  // It may take the job at any time until that is released.
  virtual void offer(std::int64_t id, Offer offer) = 0;
  // The job has started on the cluster, or has ended. If it ran elsewhere, its outcome gets the bill.
  virtual void release(std::int64_t id) = 0;
};

}  // namespace clustersim
