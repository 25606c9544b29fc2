#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/verdict/contender.h"

namespace clustersim {

// What is asked of a design.
struct Criteria {
  DesignLimits limits;
  std::string job;  // the only one whose speed counts, if any
};

// In a run, a training job may have the GPUs of a service that waits for it or has ended. This slows it to the GPUs
// that services and queues would leave for good. False if they leave none.
bool leave_room_for_services(Contender& design);

// The one figure by which designs for a workload are ranked. docs/models/verdict.md has the rules.
class Merit {
 public:
  // `design` is any that runs the workload.
  Merit(const Contender& design, Criteria criteria);

  // Whether the best design is the cheapest that keeps to the limits, and not the one that does most for the money.
  bool by_cost_alone() const { return by_cost_alone_; }
  // Whether services and queues keep their GPUs, and training gets the rest.
  bool mixed() const { return mixed_; }
  // The places of the jobs whose speed counts.
  const std::vector<std::size_t>& judged() const { return judged_; }

  // The design's jobs are in the order of the first design's. `slowdowns` has a factor for each, or none.
  double speed(const Contender& design, std::span<const double> slowdowns = {}) const;
  // Of designs at this cost, the best has the highest. It is 0 for one that would miss the deadline.
  double score(const Contender& design, Money cost, std::span<const double> slowdowns = {}) const;
  double gpus_for_training(const Contender& design, std::span<const double> slowdowns = {}) const;
  // The share of GPU time that jobs hold once training has the rest.
  double utilization(const Contender& design) const;
  // The time that stands for `speed`, where there is one, and its heading.
  std::optional<Seconds> time(const Contender& design) const;
  std::string time_heading() const;

 private:
  Criteria criteria_;
  bool by_cost_alone_ = false, mixed_ = false, all_training_ = false, one_queue_ = false;
  std::vector<std::size_t> judged_;
  std::vector<double> samples_;  // of each training job
};

}  // namespace clustersim
