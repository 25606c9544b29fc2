#pragma once

#include <deque>

#include "workloads/kinds/serving/search/probe.h"
#include "workloads/operations/scenario.h"

namespace clustersim {

// A layout for one pool, and what is known of it.
struct PoolCandidate : EstimatedLayout {
  int too_few = 0;   // the most replicas that failed a trial
  bool led = false;  // a search for replicas has started from it
};

// The layouts that one pool of a service could have. Larger ones are estimated only when they could matter.
class PoolCandidates {
 public:
  PoolCandidates(const Scenario& setting, const Job& job, const TrafficSample& traffic, int pool);

  // Those whose replica has at most so many GPUs, the most promising first.
  std::vector<PoolCandidate*> up_to(int gpus);
  // The most promising of those that have not led, or else of all. Throws InputError when no layout can run.
  PoolCandidate& leader();

  // The replicas that it is likely to need, and the most that it may have on so many GPUs.
  int likely_replicas(const PoolCandidate& candidate) const;
  int replicas_within(const PoolCandidate& candidate, int gpus) const;
  // The GPUs that it is likely to need, and the fewest that it could do with. Infinite if it cannot serve.
  double likely_gpus(const PoolCandidate& candidate) const { return gpus_for(candidate, candidate.estimate.likely); }
  double fewest_gpus(const PoolCandidate& candidate) const { return gpus_for(candidate, candidate.estimate.fewest); }

 private:
  double gpus_for(const PoolCandidate& candidate, double replicas) const;
  void estimate_next_size();
  std::vector<PoolCandidate*> ranked();

  const Scenario& setting_;
  Job job_;
  const TrafficSample& traffic_;
  int pool_;
  std::optional<int> given_replicas_;
  std::vector<ServingLayout> unestimated_;  // with the fewest GPUs first
  std::deque<PoolCandidate> candidates_;
  std::optional<InputError> refusal_;
};

}  // namespace clustersim
