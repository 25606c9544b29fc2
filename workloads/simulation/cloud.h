#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "sim/error.h"
#include "sim/event_queue.h"
#include "workloads/job/outcome.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

struct World;

// Rented servers, like the cluster's own, for jobs that have waited too long. Each job has them to itself.
class Cloud {
 public:
  // A waiting job. All that it refers to lasts until it is withdrawn or released.
  struct Tenant {
    const Job* job;
    Outcome* outcome;
    const Gpu* gpu;  // whose rent it pays
    KeyPath path;
    std::uint64_t seed;  // added to the scenario's, so that the jobs of a stream differ
    std::function<void()> leave_queue;
    std::function<void(JobStatus)> end;
  };

  Cloud(World& world, const Scenario& scenario) : world_(world), scenario_(scenario) {}

  bool would_take(const Job& job, double gpus) const;
  // The job goes to the cloud unless it is released within `burst_after`.
  void watch(std::int64_t id, Tenant tenant);
  // The job has started on the cluster, or has ended. If it was in the cloud, its outcome gets the bill.
  void release(std::int64_t id);

 private:
  struct Lease : Tenant {
    EventId event;
    Time from = Time::never();
    Time start, finish;  // of its work
    JobStatus status = JobStatus::completed;
    double progress = 1;  // at the finish
    Figures figures;
  };

  void plan_pass();
  void begin(Lease& lease);
  Seconds rehearse(Lease& lease);

  World& world_;
  const Scenario& scenario_;
  std::map<std::int64_t, Lease> leases_;
  std::map<std::pair<Time, std::int64_t>, Lease*> overdue_;  // by submission
  double rented_ = 0;
};

}  // namespace clustersim
