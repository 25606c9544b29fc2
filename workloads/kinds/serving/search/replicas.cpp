#include "workloads/kinds/serving/search/replicas.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/sizing/alone.h"

namespace clustersim {
namespace {

double expected_requests(const Load& load) {
  if (load.count) return static_cast<double>(*load.count);
  if (const std::optional<Frequency> rate = load.arrival->mean_rate()) return *rate * load.duration.value_or(Seconds{});
  return static_cast<double>(load.arrival->most_in_flight().value_or(1));
}

// Its first requests, at most `most` of them.
ServingWorkload first_requests(ServingWorkload service, double most) {
  Requests& requests = service.requests;
  const auto count = static_cast<std::int64_t>(std::clamp(expected_requests(load_of(requests)), 1.0, most));
  requests.load = {requests.load.arrival, count, {}};
  if (!requests.log) return service;
  RequestLog start = *requests.log;
  start.requests.resize(count);
  requests.log = std::make_shared<const RequestLog>(std::move(start));
  return service;
}

ServingWorkload one_request_at_a_time(ServingWorkload service) {
  service.requests.load.arrival = std::make_shared<ClosedArrival>();
  if (!service.requests.log) return service;
  RequestLog spaced = *service.requests.log;
  Seconds arrival;
  for (LoggedRequest& request : spaced.requests) request.arrival = std::exchange(arrival, arrival + Seconds{3600});
  service.requests.log = std::make_shared<const RequestLog>(std::move(spaced));
  return service;
}

class ReplicaSearcher {
 public:
  ReplicaSearcher(const Scenario& setting, const Job& job)
      : setting_(setting), job_(job), service_(workload_as<ServingWorkload>(job)) {
    service_.replicas = 1;
    service_.open_replicas = false;
    job_.placement.node_ids.clear();
  }

  // From the count that the load suggests, in steps that double, and then by bisection.
  SizedService run() {
    constexpr double pilot_requests = 2000;
    const OfferedLoads pilot = run_sample(first_requests(service_, pilot_requests)).loads;
    const double load = (service_.prefill ? pilot.decode : pilot.highest()).value_or(0);
    const int start = static_cast<int>(std::clamp(std::ceil(load), 1.0, 1e5));
    const double most = load > 0 ? 64.0 * start : std::min(expected_requests(load_of(service_.requests)), 1e4);
    int too_few = 0;
    int enough = start;
    for (int step = (start + 7) / 8; !is_enough(enough); step *= 2) {
      refuse_if_more_cannot_help(enough, too_few == 0, enough >= most);
      too_few = std::exchange(enough, enough + step);
    }
    for (int step = 1; enough - too_few > 1; step *= 2) {
      const int next = too_few > 0 ? (too_few + enough) / 2 : std::max(1, enough - step);
      (is_enough(next) ? enough : too_few) = next;
    }
    if (!outcomes_.contains(enough)) {
      const InputError refusal = refusal_.value_or(InputError(""));
      throw InputError(
          fmt::format("'{}' needs at least {} replicas, which cannot run: {}", job_.name, enough, refusal.what()),
          refusal.path());
    }
    service_.replicas = enough;
    return {service_, outcomes_[enough]};
  }

 private:
  Scenario room_for(ServingWorkload service) const {
    return with_room_for(setting_, with_workload(job_, std::move(service)));
  }

  // A part of the traffic may end before the warm-up does.
  ServiceResults run_sample(ServingWorkload service) const {
    Scenario scenario = room_for(std::move(service));
    scenario.simulation.warm_up = {};
    return run_alone(scenario).results<ServiceResults>();
  }

  // Also true when the cluster cannot grow that far, so that the search looks below.
  bool is_enough(int replicas) {
    ServingWorkload service = service_;
    service.replicas = replicas;
    try {
      const Outcome& outcome = outcomes_.emplace(replicas, run_alone(room_for(std::move(service)))).first->second;
      return outcome.results<ServiceResults>().serves_well();
    } catch (const InputError& error) {
      refusal_ = error;
      return true;
    }
  }

  void refuse_if_more_cannot_help(int replicas, bool is_first, bool is_last) {
    const auto& results = outcomes_[replicas].results<ServiceResults>();
    const auto refuse = [&](const std::string& why, const char* key) {
      throw InputError("no number of replicas is enough: " + why, {"jobs", job_.name, key});
    };
    if (results.loads.prefill > 1.0) {
      refuse("the prefill pool is overloaded. Raise its 'replicas'", "prefill");
    }
    const double may_miss = service_.slo.any() ? 1 - service_.slo.attainment : 0;
    if (static_cast<double>(results.rejected) > may_miss * static_cast<double>(results.rejected + results.completed)) {
      refuse("some requests are rejected, " + why_rejected(service_, results.rejections.begin()->first), "requests");
    }
    if (is_first && service_.slo.any()) {
      const ServingWorkload sample = first_requests(service_, 20'000);
      const ServiceResults idle = run_sample(one_request_at_a_time(sample));
      if (idle.slo_attainment < service_.slo.attainment) refuse(shortfall(idle, "one at a time"), "slo");
    }
    if (is_last && results.loads.network > 1.0) {
      refuse("the network cannot carry the KV caches. Use faster links, or more replicas that prefill", "prefill");
    }
    if (is_last) refuse(shortfall(results, fmt::format("on {} replicas", replicas)), "slo");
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
  std::map<int, Outcome> outcomes_;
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
  service.open_replicas = false;
  Job unpinned = with_workload(job, service);
  unpinned.placement.node_ids.clear();
  return service.replicas > 0 && run_alone(with_room_for(setting, unpinned)).results<ServiceResults>().serves_well();
}

// Lower is better.
auto service_rank(const SizedService& sized) {
  const ServiceResults& results = sized.results();
  const double latency = results.latency ? results.latency->mean : INFINITY;
  if (results.serves_well()) return std::tuple(0, 1.0 * sized.service.request().gpus, latency);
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

// The fewest GPUs that serve the traffic well. If the replicas are given and no layout is enough, the one that comes
// nearest.
WorkloadPtr ServingWorkload::sized(const Scenario& setting, const Job& job) const {
  if (!open_parallel)
    return open_replicas ? std::make_shared<ServingWorkload>(fewest_replicas(setting, job).service) : nullptr;

  const std::vector<int> degrees = tensor_degrees(setting, *this);
  std::optional<SizedService> best;
  std::optional<InputError> refusal;
  const auto attempt = [&](int tensor, const std::optional<SizedService>& rival) -> Delivery {
    try {
      const ServingWorkload service = with_fewest_stages(setting, job, tensor);
      if (open_replicas && rival && !could_match(setting, job, service, rival->service)) return [] {};
      const Job laid_out = with_workload(job, service);
      return [&best, sized = open_replicas ? fewest_replicas(setting, laid_out)
                                           : SizedService{service, run_alone(alone_in(setting, laid_out))}] {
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
