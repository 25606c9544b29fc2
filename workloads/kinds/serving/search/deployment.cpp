#include "workloads/kinds/serving/search/deployment.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <tuple>

#include "workloads/kinds/serving/search/candidates.h"
#include "workloads/kinds/serving/search/layouts.h"

namespace clustersim {
namespace {

using ReplicaCounts = ReplicaSearcher::Counts;
// A layout for the pool that decodes, and one for the pool that prefills if there is one.
using PoolLayouts = std::array<PoolCandidate*, 2>;
constexpr std::size_t decoding = ReplicaSearcher::decode, prefilling = ReplicaSearcher::prefill;

struct Deployment {
  bool operator==(const Deployment&) const = default;

  int gpus_of(std::size_t pool) const {
    return layouts[pool] != nullptr ? counts[pool] * layouts[pool]->layout.gpus() : 0;
  }
  int gpus() const { return gpus_of(decoding) + gpus_of(prefilling); }
  bool is_split() const { return layouts[prefilling] != nullptr; }
  // Lower is better, for both.
  std::pair<bool, int> intricacy() const {
    return {is_split(),
            complexity(layouts[decoding]->layout) + (is_split() ? complexity(layouts[prefilling]->layout) : 0)};
  }
  auto rank() const { return std::pair(gpus(), intricacy()); }

  PoolLayouts layouts;
  ReplicaCounts counts;
};

// The deployments with one pool, or those with two.
struct DeploymentFamily {
  std::deque<PoolCandidates> pools;
  Job job;
  std::optional<Deployment> best;
};

// Where nothing bounds the wait for a first token, a pool that prefills too slowly would win by holding back the
// clients.
bool may_add_prefill(const ServingWorkload& service) {
  const bool bounded = load_of(service.requests).arrival->mean_rate() || service.slo.ttft || service.slo.latency;
  return !service.prefill && !service.one_pool && service.open_replicas && bounded && generates_tokens(service.model) &&
         !service.batching.value.whole_batches;
}

// Of trials that failed; lower is nearer.
auto distance_from_slo(const SteadyTrial& trial) {
  const ServiceResults& results = trial.results();
  return std::tuple(results.loads.overloaded(), -results.slo_attainment.value_or(0),
                    results.latency ? results.latency->mean : INFINITY);
}

// Estimates choose each family's first deployment. A rival then gets one short trial, on the most GPUs with which it
// would be better, unless its estimate rules that out. Only a winner gets a verdict.
class DeploymentSearcher {
 public:
  DeploymentSearcher(const Scenario& setting, const Job& job, double effort)
      : setting_(setting),
        traffic_(workload_as<ServingWorkload>(job), RandomStream(setting.seed, job.name)),
        allowance_(effort) {
    add_family(job);
    if (ServingWorkload service = workload_as<ServingWorkload>(job); may_add_prefill(service)) {
      service.prefill.emplace();
      service.open_prefill = service.open_prefill_parallel = true;
      add_family(with_workload(job, service));
    }
  }

  SizedService run() {
    while (const std::optional<Deployment> next = best_ ? best_ : first_deployment()) {
      if (!most_effort_) most_effort_ = effort() + allowance_ * std::max(1.0, 2 * effort() / usual_serving_effort);
      Deployment favourite = *next;
      while (const std::optional<Deployment> better = challenger(favourite)) favourite = *better;
      if (favourite == best_) return finished(favourite);
      confirm(favourite);
    }
    return nearest();
  }

 private:
  void add_family(const Job& job) {
    DeploymentFamily& family = families_.emplace_back(DeploymentFamily{.job = job});
    for (int pool = workload_as<ServingWorkload>(job).prefill ? 1 : 0; pool >= 0; --pool) {
      family.pools.emplace_back(setting_, job, traffic_, pool);
    }
  }

  DeploymentFamily& family_of(const PoolLayouts& layouts) {
    return layouts[prefilling] != nullptr ? families_.back() : families_.front();
  }

  ReplicaSearcher& searcher(const PoolLayouts& layouts) {
    const auto known = std::ranges::find(searchers_, layouts, &std::pair<PoolLayouts, ReplicaSearcher>::first);
    if (known != searchers_.end()) return known->second;
    const Job& job = family_of(layouts).job;
    ServingWorkload service = workload_as<ServingWorkload>(job);
    service.open_parallel = service.open_prefill_parallel = false;
    service.parallel = layouts[decoding]->layout;
    ReplicaSearcher::UnitLoads loads{layouts[decoding]->estimate.load};
    if (service.prefill) {
      service.prefill->parallel = layouts[prefilling]->layout;
      loads[prefilling] = layouts[prefilling]->estimate.load;
    }
    return searchers_.emplace_back(layouts, ReplicaSearcher(setting_, with_workload(job, service), loads)).second;
  }

  double effort() const {
    double sum = 0;
    for (const auto& [layouts, one] : searchers_) sum += one.effort();
    return sum;
  }

  int too_few_to_decode(const PoolLayouts& layouts) const {
    int most = 0;
    for (const auto& [tried, one] : searchers_) {
      if (tried[decoding] == layouts[decoding]) most = std::max(most, one.too_few_to_decode());
    }
    return most;
  }

  std::optional<Deployment> fewest(const Deployment& start, TrialAim aim,
                                   int most_gpus = std::numeric_limits<int>::max()) {
    try {
      ReplicaSearcher& own = searcher(start.layouts);
      own.set_too_few_to_decode(too_few_to_decode(start.layouts));
      const std::optional<ReplicaCounts> counts = own.fewest(start.counts, aim, most_gpus);
      if (counts) return Deployment{start.layouts, *counts};
    } catch (const InputError& error) {
      if (!refusal_) refusal_ = error;
    }
    return std::nullopt;
  }

  // The most promising deployment of a family that is still to be sized.
  struct Lead {
    Deployment start{};
    double likely_gpus = 0, fewest_gpus = 0;
  };

  std::optional<Lead> lead_of(DeploymentFamily& family) {
    Lead lead;
    bool is_new = false;
    try {
      for (std::size_t pool = 0; pool < family.pools.size(); ++pool) {
        PoolCandidates& candidates = family.pools[pool];
        PoolCandidate& leader = candidates.leader();
        lead.start.layouts[pool] = &leader;
        lead.start.counts[pool] = candidates.likely_replicas(leader);
        lead.likely_gpus += candidates.likely_gpus(leader);
        lead.fewest_gpus += candidates.fewest_gpus(leader);
        is_new = is_new || !leader.led;
      }
    } catch (const InputError& error) {
      if (!refusal_) refusal_ = error;
      return std::nullopt;
    }
    return when(is_new, lead);
  }

  void follow(const Lead& lead, int most_gpus) {
    for (PoolCandidate* candidate : lead.start.layouts) {
      if (candidate != nullptr) candidate->led = true;
    }
    family_of(lead.start.layouts).best = fewest(lead.start, TrialAim::hint, most_gpus);
  }

  // A few that seem unable to serve are tried all the same, since a trial has the last word.
  std::optional<Deployment> first_deployment() {
    for (int long_shots = 3; long_shots > 0;) {
      std::optional<Lead> first;
      for (DeploymentFamily& family : families_) {
        if (family.best) return family.best;
        const std::optional<Lead> lead = lead_of(family);
        if (lead && (!first || lead->likely_gpus < first->likely_gpus)) first = lead;
      }
      if (!first) break;
      if (std::isinf(first->fewest_gpus) || effort() > usual_serving_effort) --long_shots;
      follow(*first, std::numeric_limits<int>::max());
      if (const std::optional<Deployment>& found = family_of(first->start.layouts).best) return found;
    }
    return std::nullopt;
  }

  // Whether the effort allows another trial, of a deployment that is likely to need so many GPUs.
  bool may_try(double likely_gpus) {
    if (effort() < most_effort_) return true;
    untried_gpus_ = std::min(untried_gpus_, likely_gpus);
    return false;
  }

  // The same deployment, but with fewer GPUs or a simpler layout in one pool, so that it is better than `to_beat`.
  std::optional<Deployment> with_better_pool(const Deployment& base, std::size_t pool, const Deployment& to_beat) {
    PoolCandidates& candidates = family_of(base.layouts).pools[pool];
    const int others = base.gpus() - base.gpus_of(pool);
    for (PoolCandidate* candidate : candidates.up_to(to_beat.gpus() - others)) {
      Deployment rival = base;
      rival.layouts[pool] = candidate;
      // A simpler one wins a tie. A saving of under 2% is within the noise of a trial.
      const int saving = rival.intricacy() < to_beat.intricacy() ? 0 : divided_up(to_beat.gpus(), 50);
      rival.counts[pool] = candidates.replicas_within(*candidate, to_beat.gpus() - others - saving);
      if (rival.gpus_of(pool) < candidates.fewest_gpus(*candidate)) continue;
      if (!may_try(others + candidates.likely_gpus(*candidate))) continue;
      if (rival.counts[decoding] > too_few_to_decode(rival.layouts) &&
          searcher(rival.layouts).passes(rival.counts, TrialAim::hint))
        return fewest(rival, TrialAim::hint);
      candidate->too_few = rival.counts[pool];
    }
    return std::nullopt;
  }

  static double fewest_gpus(DeploymentFamily& family, int most_gpus) {
    double sum = 0;
    for (PoolCandidates& candidates : family.pools) {
      double fewest = INFINITY;
      for (const PoolCandidate* one : candidates.up_to(most_gpus))
        fewest = std::min(fewest, candidates.fewest_gpus(*one));
      sum += fewest;
    }
    return sum;
  }

  // Two pools are improved one at a time, so their best is kept up even while one pool does better.
  void improve_split(DeploymentFamily& family, const Deployment& favourite) {
    const int most_gpus = favourite.gpus() - (favourite.is_split() ? 0 : 1);
    while (!family.best) {
      const std::optional<Lead> lead = fewest_gpus(family, most_gpus) <= most_gpus ? lead_of(family) : std::nullopt;
      if (!lead || lead->fewest_gpus > 1.25 * most_gpus || !may_try(lead->likely_gpus)) return;
      follow(*lead, most_gpus + most_gpus / 4);
    }
    for (const std::size_t pool : {prefilling, decoding}) {
      while (fewest_gpus(family, most_gpus) <= most_gpus) {
        const std::optional<Deployment> better = with_better_pool(*family.best, pool, *family.best);
        if (!better) break;
        family.best = better;
      }
    }
  }

  std::optional<Deployment> challenger(const Deployment& favourite) {
    if (favourite.is_split()) improve_split(families_.back(), favourite);
    if (DeploymentFamily& single = families_.front(); single.pools.size() == 1) {
      const Deployment empty{};
      if (const std::optional<Deployment> better = with_better_pool(empty, decoding, favourite)) single.best = better;
    }
    for (DeploymentFamily& family : families_) {
      if (family.pools.size() == 2 && !favourite.is_split()) improve_split(family, favourite);
      if (family.best && family.best->rank() < favourite.rank()) return family.best;
    }
    return std::nullopt;
  }

  // One that fails grows by hints and meets its rivals again, until that has misled too often.
  void confirm(const Deployment& favourite) {
    ReplicaSearcher& own = searcher(favourite.layouts);
    if (!own.passes(favourite.counts, TrialAim::verdict) && own.failed_verdicts() == 1) {
      family_of(favourite.layouts).best = fewest(favourite, TrialAim::hint);
      return;
    }
    const std::optional<Deployment> confirmed = fewest(favourite, TrialAim::verdict);
    family_of(favourite.layouts).best = confirmed;
    if (confirmed && (!best_ || confirmed->rank() < best_->rank())) best_ = confirmed;
  }

  SizedService finished(const Deployment& best) {
    constexpr double least_gap = 0.05;
    SizedService sized = searcher(best.layouts).finished(best.counts);
    if (const double gap = 1 - untried_gpus_ / best.gpus(); gap >= least_gap) {
      sized.service.search_gap = fmt::format(
          "the search for its deployment stopped early, and an untried one may need {:.0f}% fewer GPUs: about {} and "
          "not {}. Give 'parallel' to try a layout of your own",
          100 * gap, untried_gpus_, best.gpus());
    }
    return sized;
  }

  SizedService nearest() const {
    const auto& service = workload_as<ServingWorkload>(families_.front().job);
    std::optional<SizedService> nearest;
    std::optional<InputError> refusal = refusal_;
    for (const auto& [layouts, one] : searchers_) {
      if (!refusal) refusal = one.refusal();
      for (const auto& [counts, trial] : one.trials()) {
        if (!nearest || distance_from_slo(trial) < distance_from_slo(nearest->trial))
          nearest = {one.with(counts), trial};
      }
    }
    if (!nearest || service.open_replicas || service.open_prefill) throw refusal.value_or(InputError(""));
    return *nearest;
  }

  const Scenario& setting_;
  TrafficSample traffic_;
  double allowance_;
  std::deque<DeploymentFamily> families_;  // the one with one pool is first
  std::deque<std::pair<PoolLayouts, ReplicaSearcher>> searchers_;
  std::optional<Deployment> best_;  // that has passed a verdict
  std::optional<InputError> refusal_;
  std::optional<double> most_effort_;
  double untried_gpus_ = INFINITY;
};

}  // namespace

SizedService best_deployment(const Scenario& setting, const Job& job, double effort) {
  ServingWorkload service = workload_as<ServingWorkload>(job);
  const bool has_layouts = std::holds_alternative<Transformer>(service.model.shape);
  if (has_layouts && (service.open_parallel || service.open_prefill_parallel)) {
    return DeploymentSearcher(setting, job, effort).run();
  }
  service.open_parallel = false;
  if (!service.open_replicas && !service.open_prefill) return {service, {}};
  return fewest_replicas(setting, with_workload(job, service));
}

WorkloadPtr ServingWorkload::sized(const Scenario& setting, const Job& job) const {
  if (!open_replicas && !open_prefill && !open_parallel && !open_prefill_parallel) return nullptr;
  return std::make_shared<ServingWorkload>(best_deployment(setting, job).service);
}

}  // namespace clustersim
