#include "workloads/kinds/serving/search/candidates.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "workloads/kinds/serving/search/layouts.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {

PoolCandidates::PoolCandidates(const Scenario& setting, const Job& job, const TrafficSample& traffic, int pool)
    : setting_(setting), job_(job), traffic_(traffic), pool_(pool) {
  const auto& service = workload_as<ServingWorkload>(job);
  const ReplicaPool own = service.pools()[pool];
  given_replicas_ = when(!(own.decodes ? service.open_replicas : service.open_prefill), own.replicas);
  const bool is_open = own.decodes ? service.open_parallel : service.open_prefill_parallel;
  unestimated_ = is_open ? serving_layouts(service, own, setting) : std::vector{own.parallel};
  // The smallest stays, to say what is wrong if the cluster has no room for any.
  const int smallest = unestimated_.front().gpus();
  if (const std::optional<std::int64_t> room = known_gpus(setting); room && given_replicas_) {
    std::erase_if(unestimated_, [&](const ServingLayout& layout) {
      return layout.gpus() > smallest && layout.gpus() > *room / own.replicas;
    });
  }
}

void PoolCandidates::estimate_next_size() {
  const auto end = std::ranges::upper_bound(unestimated_, unestimated_.front().gpus(), {}, &ServingLayout::gpus);
  try {
    for (const EstimatedLayout& one : probe_layouts(setting_, job_, traffic_, pool_, {unestimated_.begin(), end})) {
      candidates_.push_back({one});
    }
  } catch (const InputError& error) {
    if (!refusal_) refusal_ = error;
  }
  unestimated_.erase(unestimated_.begin(), end);
}

double PoolCandidates::gpus_for(const PoolCandidate& candidate, double replicas) const {
  const double whole = std::max(std::ceil(replicas), candidate.too_few + 1.0);
  if (given_replicas_ && whole > *given_replicas_) return INFINITY;
  return (given_replicas_ ? *given_replicas_ : whole) * candidate.layout.gpus();
}

int PoolCandidates::likely_replicas(const PoolCandidate& candidate) const {
  const PoolEstimate& estimate = candidate.estimate;
  const double replicas = std::isfinite(estimate.likely) ? estimate.likely : estimate.load;
  return given_replicas_.value_or(static_cast<int>(std::clamp(std::ceil(replicas), 1.0, 1e5)));
}

int PoolCandidates::replicas_within(const PoolCandidate& candidate, int gpus) const {
  return std::min(gpus / candidate.layout.gpus(), given_replicas_.value_or(gpus));
}

// Those that seem unable to serve come last, and the nearest of them first.
std::vector<PoolCandidate*> PoolCandidates::ranked() {
  std::vector<PoolCandidate*> all;
  all.reserve(candidates_.size());
  for (PoolCandidate& candidate : candidates_) all.push_back(&candidate);
  std::ranges::stable_sort(all, {}, [&](const PoolCandidate* one) {
    const PoolEstimate& estimate = one->estimate;
    const double gpus = likely_gpus(*one);
    if (std::isinf(gpus)) return std::tuple(gpus, fewest_gpus(*one), estimate.fewest, estimate.idle_latency);
    return std::tuple(gpus, 1.0 * complexity(one->layout), estimate.likely * one->layout.gpus(), estimate.idle_latency);
  });
  return all;
}

std::vector<PoolCandidate*> PoolCandidates::up_to(int gpus) {
  while (!unestimated_.empty() && unestimated_.front().gpus() <= gpus) estimate_next_size();
  std::vector<PoolCandidate*> all = ranked();
  std::erase_if(all, [&](const PoolCandidate* one) { return one->layout.gpus() > gpus; });
  return all;
}

PoolCandidate& PoolCandidates::leader() {
  for (;; estimate_next_size()) {
    const std::vector<PoolCandidate*> all = ranked();
    const auto fresh = std::ranges::find(all, false, &PoolCandidate::led);
    if (fresh != all.end() && (unestimated_.empty() || likely_gpus(**fresh) < unestimated_.front().gpus()))
      return **fresh;
    if (!unestimated_.empty()) continue;
    if (all.empty()) {
      throw refusal_.value_or(InputError("no layout can run on these GPUs", {"jobs", job_.name, "parallel"}));
    }
    return *all.front();
  }
}

}  // namespace clustersim
