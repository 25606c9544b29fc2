#pragma once

#include <cstdint>
#include <map>

#include "sim/event_queue.h"
#include "workloads/operations/scenario.h"
#include "workloads/operations/scheduling/overflow.h"

namespace clustersim {

// Rented servers, like the cluster's own, for jobs that have waited too long. Each job has them to itself.
class Cloud : public Overflow {
 public:
  Cloud(World& world, const Scenario& scenario)
      : world_(world), scenario_(scenario), until_(scenario.simulation.end()) {}

  bool would_take(const Job& job, double gpus) const override;
  void offer(std::int64_t id, Offer offer) override;
  void release(std::int64_t id) override;

 private:
  struct Lease : Offer {
    EventId event;
    Time from = Time::never();
    Time start, finish = Time::never();  // of its work
    Outcome at_finish{.status = JobStatus::completed, .progress = 1};
  };

  void plan_pass();
  void begin(Lease& lease);
  Seconds run_in_advance(Lease& lease);

  World& world_;
  const Scenario& scenario_;
  Time until_;
  std::map<std::int64_t, Lease> leases_;
  std::map<std::pair<Time, std::int64_t>, Lease*> overdue_;  // by submission
  double rented_ = 0;
};

}  // namespace clustersim
