#include "workloads/kinds/serving/search/replicas.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/sizing/alone.h"

namespace clustersim {
namespace {

// A sample of its requests, each of which finds the service idle.
ServingWorkload one_request_at_a_time(ServingWorkload service) {
  constexpr std::int64_t sample = 10'000;
  Requests& requests = service.requests;
  const Load load = load_of(requests);
  const bool goes_on = load.arrival->mean_rate() || load.arrival->most_in_flight();
  requests.load = {
      std::make_shared<ClosedArrival>(), goes_on ? sample : std::min(sample, load.count.value_or(sample)), {}};
  if (!requests.log) return service;
  RequestLog spaced = *requests.log;
  spaced.requests.resize(std::min(sample, std::ssize(spaced.requests)));
  Seconds arrival;
  for (LoggedRequest& request : spaced.requests) request.arrival = std::exchange(arrival, arrival + Seconds{3600});
  requests.log = std::make_shared<const RequestLog>(std::move(spaced));
  return service;
}

class ReplicaSearcher {
 public:
  ReplicaSearcher(const Scenario& setting, const Job& job)
      : setting_(setting), job_(job), service_(workload_as<ServingWorkload>(job)), load_(load_of(service_.requests)) {
    if (std::exchange(service_.open_replicas, false)) open_.push_back(decode);
    if (std::exchange(service_.open_prefill, false)) open_.push_back(prefill);
    job_.placement.node_ids.clear();
  }

  SizedService run() {
    Counts counts = shrunk(grown());
    while (const std::optional<Counts> cheaper = traded(counts)) counts = shrunk(*cheaper);
    if (!trials_.contains(counts)) {
      const InputError refusal = refusal_.value_or(InputError(""));
      throw InputError(fmt::format("'{}' needs at least {} replicas, which cannot run: {}", job_.name,
                                   counts[open_.front()], refusal.what()),
                       refusal.path());
    }
    const std::optional<Counts> confirmed = load_.arrival->mean_rate() ? with_own_run_served(counts) : counts;
    counts = confirmed.value_or(counts);
    service_.sizing = confirmed ? ReplicaSizing::sustains : ReplicaSizing::sustains_but_run_misses;
    return {with(counts), trials_.at(counts)};
  }

 private:
  using Counts = std::array<int, 2>;  // the replicas of each pool
  static constexpr std::size_t decode = 0, prefill = 1;

  ServingWorkload with(const Counts& counts) const {
    ServingWorkload service = service_;
    service.replicas = counts[decode];
    if (service.prefill) service.prefill->replicas = counts[prefill];
    return service;
  }

  Scenario room_for(ServingWorkload service) const {
    return with_room_for(setting_, with_workload(job_, std::move(service)));
  }

  bool is_open(std::size_t pool) const { return std::ranges::count(open_, pool) > 0; }

  bool serves_own_run(const Counts& counts) const {
    return run_alone(room_for(with(counts))).results<ServiceResults>().serves_well();
  }

  // Also true when the cluster cannot grow that far, so that the search looks below.
  bool is_enough(const Counts& counts) {
    if (const auto tried = trials_.find(counts); tried != trials_.end()) return tried->second.sustains;
    try {
      SteadyTrial trial = run_steady(room_for(with(counts)), TrialAim::verdict);
      // A closed loop's clients all start at once, which is part of its traffic.
      if (trial.sustains && load_.arrival->most_in_flight()) trial.sustains = serves_own_run(counts);
      return trials_.emplace(counts, std::move(trial)).first->second.sustains;
    } catch (const InputError& error) {
      refusal_ = error;
      return true;
    }
  }

  // Counts that are enough: from those that the loads suggest, in steps that double.
  Counts grown() {
    Counts start{service_.replicas, service_.prefill ? service_.prefill->replicas : 0};
    for (const std::size_t pool : open_) start[pool] = 1;
    const OfferedLoads loads = run_steady(room_for(with(start)), TrialAim::load).results().loads;
    for (const std::size_t pool : open_) {
      const double load = (pool == decode ? loads.decode : loads.prefill).value_or(0);
      start[pool] = static_cast<int>(std::clamp(std::ceil(load), 1.0, 1e5));
    }
    const std::size_t lead = open_.front();
    const std::int64_t at_once = load_.arrival->most_in_flight().value_or(load_.count.value_or(1));
    const std::int64_t most =
        loads.highest() ? 64 * std::int64_t{start[lead]} : std::min<std::int64_t>(at_once, 10'000);
    Counts counts = start;
    for (int step = 1; !is_enough(counts); step *= 2) {
      refuse_if_more_cannot_help(counts, step == 1, counts[lead] >= most);
      for (const std::size_t pool : open_) counts[pool] += (start[pool] + 7) / 8 * step;
    }
    return counts;
  }

  // Each pool in turn, by bisection.
  Counts shrunk(Counts counts) {
    for (const std::size_t pool : open_) {
      int too_few = 0;
      for (const auto& [tried, trial] : trials_) {
        if (!trial.sustains && tried[pool] < counts[pool] && tried[1 - pool] >= counts[1 - pool])
          too_few = std::max(too_few, tried[pool]);
      }
      for (int step = 1; counts[pool] - too_few > 1; step *= 2) {
        Counts next = counts;
        next[pool] = too_few > 0 ? (too_few + counts[pool]) / 2 : std::max(1, counts[pool] - step);
        (is_enough(next) ? counts[pool] : too_few) = next[pool];
      }
    }
    return counts;
  }

  // The pools share the time to the first token, so more of one may save more GPUs of the other.
  std::optional<Counts> traded(const Counts& counts) {
    if (open_.size() < 2) return std::nullopt;
    const Counts gpus{service_.parallel.gpus(), service_.prefill.value().parallel.gpus()};
    for (const std::size_t pool : open_) {
      const std::size_t other = 1 - pool;
      const int removed = gpus[pool] / gpus[other] + 1;
      Counts next = counts;
      next[other] -= removed;
      next[pool] += (removed * gpus[other] - 1) / gpus[pool];
      if (next[other] > 0 && is_enough(next) && trials_.contains(next)) return next;
    }
    return std::nullopt;
  }

  // The run that was asked for is one more sample. If it misses, up to a tenth more replicas are worth its passing.
  std::optional<Counts> with_own_run_served(const Counts& fewest) {
    constexpr int most_steps = 3;
    const int steps = std::min(most_steps, (fewest[open_.front()] + 9) / 10);
    try {
      for (int step = 0; step <= steps; ++step) {
        Counts counts = fewest;
        for (const std::size_t pool : open_) counts[pool] += step * ((fewest[pool] + 29) / 30);
        if (serves_own_run(counts) && is_enough(counts) && trials_.contains(counts)) return counts;
      }
    } catch (const InputError&) {
      return std::nullopt;  // the cluster cannot grow, or the run itself will say what is wrong
    }
    return std::nullopt;
  }

  ServiceResults run_idle(const Counts& counts) const {
    Scenario scenario = room_for(one_request_at_a_time(with(counts)));
    scenario.simulation.warm_up = {};
    scenario.simulation.until = scenario.jobs.front().time_limit = std::nullopt;
    return run_alone(scenario).results<ServiceResults>();
  }

  void refuse_if_more_cannot_help(const Counts& counts, bool is_first, bool is_last) const {
    const ServiceResults& results = trials_.at(counts).results();
    const auto refuse = [&](const std::string& why, const char* key) {
      throw InputError("no number of replicas is enough: " + why, {"jobs", job_.name, key});
    };
    if (results.loads.prefill > 1.0 && !is_open(prefill)) {
      refuse("the prefill pool is overloaded. Raise its 'replicas', or make them 'auto'", "prefill");
    }
    if (results.loads.decode > 1.0 && !is_open(decode)) {
      refuse("the replicas that decode are overloaded. Raise 'replicas', or make them 'auto'", "replicas");
    }
    const double may_miss = service_.slo.any() ? 1 - service_.slo.attainment : 0;
    if (static_cast<double>(results.rejected) > may_miss * static_cast<double>(results.rejected + results.completed)) {
      refuse("some requests are rejected, " + why_rejected(service_, results.rejections.begin()->first), "requests");
    }
    if (is_first && service_.slo.any()) {
      const ServiceResults idle = run_idle(counts);
      if (idle.slo_attainment < service_.slo.attainment) refuse(shortfall(idle, "one at a time"), "slo");
    }
    if (is_last && results.loads.network > 1.0) {
      refuse("the network cannot carry the KV caches. Use faster links, or more replicas that prefill", "prefill");
    }
    if (is_last) refuse(shortfall(results, fmt::format("on {} replicas", counts[open_.front()])), "slo");
  }

  std::string shortfall(const ServiceResults& results, const std::string& how) const {
    const Slo& slo = service_.slo;
    std::string times;
    for (const auto& [name, limit, time] : {std::tuple{"ttft", slo.ttft, results.ttft},
                                            {"tpot", slo.tpot, results.tpot},
                                            {"latency", slo.latency, results.latency}}) {
      if (limit && time) times += fmt::format(", p99 {} {}", name, human(Seconds{time->p99}));
    }
    if (slo.itl && results.itl) times += fmt::format(", longest itl {}", human(Seconds{results.itl->max}));
    return fmt::format(
        "even {}, only {:.1f}% of requests meet the SLO ({} rejected{}). Relax it, or use faster GPUs or more of them "
        "for each replica",
        how, 100 * results.slo_attainment.value_or(0), results.rejected, times);
  }

  const Scenario& setting_;
  Job job_;
  ServingWorkload service_;
  Load load_;
  std::vector<std::size_t> open_;  // the pools that are `auto`
  std::map<Counts, SteadyTrial> trials_;
  std::optional<InputError> refusal_;
};

// The service at this tensor degree, with the fewest stages that let it fit.
ServingWorkload with_fewest_stages(const Scenario& setting, const Job& job, int tensor) {
  constexpr int most_stages = 16;
  ServingWorkload service = workload_as<ServingWorkload>(job);
  service.open_parallel = false;
  std::optional<InputError> shortfall;
  for (int stages = 1; stages <= most_stages; stages *= 2) {
    service.parallel = {.tensor = tensor, .pipeline = stages};
    try {
      service.check();
      Scenario alone = with_room_for(setting, with_workload(job, service));
      alone.simulation.memory_check = MemoryCheck::error;
      check(alone);
      return service;
    } catch (const InputError& error) {
      if (!shortfall) shortfall = error;
    }
  }
  throw InputError(*shortfall);
}

std::vector<int> tensor_degrees(const Scenario& setting, const ServingWorkload& service) {
  const auto* shape = std::get_if<Transformer>(&service.model.shape);
  int domain = 1;
  for (const auto& [name, group] : setting.cluster.nodes) {
    domain = std::max({domain, group.server.gpus, std::min(16, group.nvlink_domain)});
  }
  std::vector<int> degrees{1};
  for (int tensor = 2; shape != nullptr && tensor <= domain; tensor *= 2) {
    if (splits_heads(*shape, tensor)) degrees.push_back(tensor);
  }
  return degrees;
}

// One trial, where a search for the fewest replicas takes many, and a deep pipeline's are slow.
bool could_match(const Scenario& setting, const Job& job, ServingWorkload service, const ServingWorkload& rival) {
  service.replicas = rival.replicas * rival.parallel.gpus() / service.parallel.gpus();
  service.prefill = rival.prefill;
  Job unpinned = with_workload(job, service);
  unpinned.placement.node_ids.clear();
  return service.replicas > 0 && run_steady(with_room_for(setting, unpinned), TrialAim::verdict).sustains;
}

// Lower is better.
auto service_rank(const SizedService& sized) {
  const ServiceResults& results = sized.trial.results();
  const double latency = results.latency ? results.latency->mean : INFINITY;
  if (sized.trial.sustains) return std::tuple(0, 1.0 * sized.service.request().gpus, latency);
  return std::tuple(results.loads.overloaded() ? 2 : 1, -results.slo_attainment.value_or(0), latency);
}

}  // namespace

ServingWorkload at_rate(ServingWorkload service, Frequency rate) {
  Requests& requests = service.requests;
  if (requests.log) {
    const std::optional<Frequency> logged = load_of(requests).arrival->mean_rate();
    if (!logged) throw InputError("this log has no rate to vary: all its requests come at once", {"requests"});
    RequestLog faster = *requests.log;
    for (LoggedRequest& request : faster.requests) request.arrival *= *logged / rate;
    requests.log = std::make_shared<const RequestLog>(std::move(faster));
    return service;
  }
  const std::shared_ptr<const Arrival> same_pattern = requests.load.arrival->at_rate(rate);
  requests.load.arrival = same_pattern ? same_pattern : PoissonArrival().at_rate(rate);
  requests.load.check();
  return service;
}

SizedService fewest_replicas(const Scenario& setting, const Job& job) { return ReplicaSearcher(setting, job).run(); }

// The fewest GPUs that sustain the traffic. If the replicas are given and no layout is enough, the one that comes
// nearest.
WorkloadPtr ServingWorkload::sized(const Scenario& setting, const Job& job) const {
  const bool open_pool = open_replicas || open_prefill;
  if (!open_parallel)
    return open_pool ? std::make_shared<ServingWorkload>(fewest_replicas(setting, job).service) : nullptr;

  const std::vector<int> degrees = tensor_degrees(setting, *this);
  std::optional<SizedService> best;
  std::optional<InputError> refusal;
  const auto attempt = [&](int tensor, const std::optional<SizedService>& rival) -> Delivery {
    try {
      const ServingWorkload service = with_fewest_stages(setting, job, tensor);
      if (open_replicas && rival && !could_match(setting, job, service, rival->service)) return [] {};
      const Job laid_out = with_workload(job, service);
      return [&best, sized = open_pool
                                 ? fewest_replicas(setting, laid_out)
                                 : SizedService{service, run_steady(alone_in(setting, laid_out), TrialAim::verdict)}] {
        if (!best || service_rank(sized) < service_rank(*best)) best = sized;
      };
    } catch (const InputError& error) {
      return [&refusal, error] { refusal = refusal.value_or(error); };
    }
  };
  attempt(degrees.back(), std::nullopt)();
  const std::optional<SizedService> widest = best;
  run_on_cores(degrees.size() - 1, [&](std::size_t i) { return attempt(degrees[i], widest); });
  if (!best) throw InputError(refusal.value_or(InputError("")));
  return std::make_shared<ServingWorkload>(best->service);
}

}  // namespace clustersim
