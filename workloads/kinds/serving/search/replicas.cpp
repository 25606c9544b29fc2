#include "workloads/kinds/serving/search/replicas.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "sim/error.h"
#include "workloads/sizing/alone.h"

namespace clustersim {
namespace {

// A sample of its requests, each of which finds the service idle.
ServingWorkload one_request_at_a_time(ServingWorkload service, std::int64_t sample) {
  Requests& requests = service.requests;
  const Load load = load_of(requests);
  const bool goes_on = load.arrival->mean_rate() || load.arrival->most_in_flight();
  requests.load = {
      std::make_shared<ClosedArrival>(), goes_on ? sample : std::min(sample, load.count.value_or(sample)), {}};
  if (!requests.is_replay()) return service;
  RequestLog spaced = *requests.log;
  spaced.requests.resize(std::min(sample, std::ssize(spaced.requests)));
  Seconds arrival;
  for (LoggedRequest& request : spaced.requests) request.arrival = std::exchange(arrival, arrival + Seconds{3600});
  requests.log = std::make_shared<const RequestLog>(std::move(spaced));
  return service;
}

// Lone requests are slow to simulate, so a few come first, and more only if those leave a doubt.
ServiceResults run_idle(Scenario alone) {
  alone.simulation.warm_up = {};
  Job& job = alone.jobs.front();
  alone.simulation.until = job.time_limit = std::nullopt;
  const ServingWorkload service = workload_as<ServingWorkload>(job);
  const auto run = [&](std::int64_t sample) {
    job = with_workload(job, one_request_at_a_time(service, sample));
    return run_alone(alone).results<ServiceResults>();
  };
  const ServiceResults few = run(320);
  const double margin = std::abs(few.slo_attainment.value_or(0) - service.slo.attainment);
  return margin > 3 * few.attainment_error ? few : run(10'000);
}

std::string slo_shortfall(const Slo& slo, const ServiceResults& results, const std::string& how) {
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

// About how many requests the run that was asked for has, if they come at this rate.
double own_requests(const Scenario& setting, const Job& job, const Load& load, Frequency rate) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  const Seconds time = std::min({load.duration.value_or(Seconds{endless}), job.time_limit.value_or(Seconds{endless}),
                                 setting.simulation.until.value_or(Seconds{endless})});
  return std::min(load.count ? static_cast<double>(*load.count) : endless, rate * time);
}

}  // namespace

ServingWorkload at_rate(ServingWorkload service, Frequency rate) {
  Requests& requests = service.requests;
  if (requests.is_replay()) {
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

ReplicaSearcher::ReplicaSearcher(const Scenario& setting, const Job& job, UnitLoads estimated)
    : setting_(setting),
      job_(job),
      service_(workload_as<ServingWorkload>(job)),
      load_(load_of(service_.requests)),
      estimated_(estimated) {
  if (std::exchange(service_.open_replicas, false)) open_.push_back(decode);
  if (std::exchange(service_.open_prefill, false)) open_.push_back(prefill);
  if (!open_.empty()) job_.placement.node_ids.clear();
}

ServingWorkload ReplicaSearcher::with(const Counts& counts) const {
  ServingWorkload service = service_;
  service.replicas = counts[decode];
  if (service.prefill) service.prefill->replicas = counts[prefill];
  return service;
}

int ReplicaSearcher::gpus(const Counts& counts) const {
  return counts[decode] * service_.parallel.gpus() +
         (service_.prefill ? counts[prefill] * service_.prefill->parallel.gpus() : 0);
}

// Replicas that are given must fit in the cluster as it is.
Scenario ReplicaSearcher::room_for(ServingWorkload service) const {
  const Job job = with_workload(job_, std::move(service));
  return open_.empty() ? alone_in(setting_, job) : with_room_for(setting_, job);
}

bool ReplicaSearcher::is_open(std::size_t pool) const { return std::ranges::count(open_, pool) > 0; }

// Of a long closed loop, only the start is run.
bool ReplicaSearcher::serves_own_run(const Counts& counts) {
  ServingWorkload service = with(counts);
  if (const std::optional<std::int64_t> clients = load_.arrival->most_in_flight()) {
    const double most = std::max(most_trial_requests, fewest_cycles * static_cast<double>(*clients));
    const Frequency rate = trials_.at(counts).results().requests.value_or(Frequency{});
    if (own_requests(setting_, job_, load_, rate) > most)
      service.requests.load = {load_.arrival, std::llround(most), {}};
  }
  return run_alone(room_for(std::move(service))).results<ServiceResults>().serves_well();
}

// Measuring a load can cost more than a hint. So a hint takes one as known where that cannot make it fail.
SteadyTrial ReplicaSearcher::run_trial(const Counts& counts, TrialAim aim) {
  constexpr double surely_below_one = 0.7;
  ServingWorkload service = with(counts);
  const auto known = [&](std::size_t pool) -> std::optional<double> {
    const std::optional<double> unit = measured_[pool] ? measured_[pool] : estimated_[pool];
    const double load = unit.value_or(INFINITY) / counts[pool];
    return when(aim == TrialAim::hint && load <= (measured_[pool] ? 1 : surely_below_one), load);
  };
  const KnownLoads assumed = service.known_loads = {.prefill = known(prefill), .decode = known(decode)};
  const auto earlier = trials_.find(counts);
  const SteadyTrial trial =
      run_steady(room_for(std::move(service)), aim, earlier == trials_.end() ? nullptr : &earlier->second);
  const OfferedLoads& loads = trial.results().loads;
  if (loads.decode && !assumed.decode) measured_[decode] = *loads.decode * counts[decode];
  if (loads.prefill && !assumed.prefill) measured_[prefill] = *loads.prefill * counts[prefill];
  effort_ += trial.effort;
  return trial;
}

// Also true when the cluster cannot grow that far, so that the search looks below.
bool ReplicaSearcher::is_enough(const Counts& counts, TrialAim aim) {
  if (aim == TrialAim::verdict && !is_enough(counts, TrialAim::hint)) return false;
  const auto tried = trials_.find(counts);
  if (tried != trials_.end() && (tried->second.fails || tried->second.aim >= aim)) return !tried->second.fails;
  try {
    SteadyTrial& trial = trials_[counts] = run_trial(counts, aim);
    // A closed loop's clients all start at once, which is part of its traffic.
    if (!trial.fails && load_.arrival->most_in_flight() && !open_.empty() && !serves_own_run(counts)) {
      trial.sustains = false;
      trial.fails = true;
    }
    return !trial.fails;
  } catch (const InputError& error) {
    trials_.erase(counts);
    refusal_ = error;
    return true;
  }
}

ReplicaSearcher::Counts ReplicaSearcher::by_load() {
  Counts counts{service_.replicas, service_.prefill ? service_.prefill->replicas : 0};
  for (const std::size_t pool : open_) counts[pool] = 1;
  run_trial(counts, TrialAim::load);
  for (const std::size_t pool : open_) {
    counts[pool] = static_cast<int>(std::clamp(std::ceil(measured_[pool].value_or(0)), 1.0, 1e5));
  }
  return counts;
}

bool ReplicaSearcher::decodes_too_slowly(const ServiceResults& results) const {
  const Slo of_decoding{.tpot = service_.slo.tpot, .itl = service_.slo.itl};
  return !results.loads.overloaded() && share_of_slo_used(of_decoding, results) > 1;
}

// With a pool that prefills, no change to that pool mends slow answers.
int ReplicaSearcher::too_few_to_decode() const {
  int most = too_few_to_decode_;
  for (const auto& [counts, trial] : trials_) {
    const bool prompt =
        share_of_slo_used({.ttft = service_.slo.ttft, .latency = service_.slo.latency}, trial.worst()) <= 1;
    if (service_.prefill && trial.fails && prompt && decodes_too_slowly(trial.worst()))
      most = std::max(most, counts[decode]);
  }
  return most;
}

std::size_t ReplicaSearcher::pool_at_fault(const ServiceResults& results) const {
  if (open_.size() == 1) return open_.front();
  const OfferedLoads& loads = results.loads;
  if (decodes_too_slowly(results)) return decode;
  return loads.highest() && loads.highest() == loads.decode ? decode : prefill;
}

// Counts that are enough, in steps that double. A verdict starts from those of a hint, which are nearly right.
std::optional<ReplicaSearcher::Counts> ReplicaSearcher::grown(const Counts& start, TrialAim aim, int most_gpus) {
  const std::int64_t at_once = load_.arrival->most_in_flight().value_or(load_.count.value_or(1));
  const int parts = aim == TrialAim::hint ? 8 : 32;
  Counts counts = start;
  Counts steps{1, 1};
  for (int failures = 1; !is_enough(counts, aim); ++failures) {
    if (gpus(counts) >= most_gpus) return std::nullopt;
    const std::size_t pool = pool_at_fault(trials_.at(counts).worst());
    const std::int64_t most =
        load_.arrival->mean_rate() ? 64 * std::int64_t{start[pool]} : std::min<std::int64_t>(at_once, 10'000);
    refuse_if_more_cannot_help(counts, failures == 3, counts[pool] >= most);
    // That is only a guess, so if it has not helped, both grow.
    for (const std::size_t grown : failures > 3 ? open_ : std::vector{pool}) {
      counts[grown] += divided_up(start[grown], parts) * std::exchange(steps[grown], 2 * steps[grown]);
    }
  }
  return counts;
}

// Each pool in turn, by bisection.
ReplicaSearcher::Counts ReplicaSearcher::shrunk(Counts counts, TrialAim aim) {
  for (const std::size_t pool : open_) {
    int too_few = pool == decode ? too_few_to_decode() : 0;
    for (const auto& [tried, trial] : trials_) {
      if (trial.fails && tried[pool] < counts[pool] && tried[1 - pool] >= counts[1 - pool])
        too_few = std::max(too_few, tried[pool]);
    }
    for (int step = divided_up(counts[pool], 32); counts[pool] - too_few > 1; step *= 2) {
      Counts next = counts;
      next[pool] = too_few > 0 ? (too_few + counts[pool]) / 2 : std::max(1, counts[pool] - step);
      (is_enough(next, aim) ? counts[pool] : too_few) = next[pool];
    }
  }
  return counts;
}

// The pools share the time to the first token, so more of one may save more GPUs of the other.
std::optional<ReplicaSearcher::Counts> ReplicaSearcher::traded(const Counts& counts, TrialAim aim) {
  if (open_.size() < 2) return std::nullopt;
  const Counts each{service_.parallel.gpus(), service_.prefill.value().parallel.gpus()};
  for (const std::size_t pool : open_) {
    const std::size_t other = 1 - pool;
    const int removed = each[pool] / each[other] + 1;
    Counts next = counts;
    next[other] -= removed;
    next[pool] += (removed * each[other] - 1) / each[pool];
    if (next[prefill] > 0 && next[decode] > too_few_to_decode() && passes(next, aim)) return next;
  }
  return std::nullopt;
}

std::optional<ReplicaSearcher::Counts> ReplicaSearcher::fewest(Counts start, TrialAim aim, int most_gpus) {
  if (open_.empty()) return when(passes(start, aim), start);
  const std::optional<Counts> enough = grown(start, aim, most_gpus);
  if (!enough) return std::nullopt;
  Counts counts = shrunk(*enough, aim);
  while (const std::optional<Counts> cheaper = traded(counts, aim)) counts = shrunk(*cheaper, aim);
  if (trials_.contains(counts)) return counts;
  const InputError refusal = refusal_.value_or(InputError(""));
  throw InputError(fmt::format("'{}' needs at least {} replicas, which cannot run: {}", job_.name,
                               counts[open_.front()], refusal.what()),
                   refusal.path());
}

// The run that was asked for is one more sample. If it misses, up to a tenth more replicas are worth its passing.
std::optional<ReplicaSearcher::Counts> ReplicaSearcher::with_own_run_served(const Counts& fewest) {
  constexpr int most_steps = 3;
  std::vector<Counts> tries{fewest};
  for (const std::size_t pool : open_) {
    for (int step = 1; step <= std::min(most_steps, divided_up(fewest[pool], 10)); ++step) {
      tries.emplace_back(fewest)[pool] += step * divided_up(fewest[pool], 30);
    }
  }
  std::ranges::stable_sort(tries, {}, [&](const Counts& counts) { return gpus(counts); });
  try {
    for (const Counts& counts : tries) {
      if (serves_own_run(counts) && passes(counts, TrialAim::verdict)) return counts;
    }
  } catch (const InputError&) {
    return std::nullopt;  // the cluster cannot grow, or the run itself will say what is wrong
  }
  return std::nullopt;
}

// A run that is longer than any trial is no unlucky sample, and is not tried.
SizedService ReplicaSearcher::finished(Counts counts) {
  const std::optional<Frequency> rate = load_.arrival->mean_rate();
  const bool is_sample = !open_.empty() && rate && own_requests(setting_, job_, load_, *rate) <= most_trial_requests;
  const std::optional<Counts> served = is_sample ? with_own_run_served(counts) : counts;
  counts = served.value_or(counts);
  ServingWorkload service = with(counts);
  service.sizing = served ? ReplicaSizing::sustains : ReplicaSizing::sustains_but_run_misses;
  return {std::move(service), trials_.at(counts)};
}

void ReplicaSearcher::refuse_if_more_cannot_help(const Counts& counts, bool is_far, bool is_last) const {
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
  if ((is_far || is_last) && service_.slo.any()) {
    const ServiceResults idle = run_idle(room_for(with(counts)));
    if (idle.slo_attainment < service_.slo.attainment)
      refuse(slo_shortfall(service_.slo, idle, "one at a time"), "slo");
  }
  if (is_last && results.loads.network > 1.0) {
    refuse("the network cannot carry the KV caches. Use faster links, or more replicas that prefill", "prefill");
  }
  if (is_last)
    refuse(slo_shortfall(service_.slo, results, fmt::format("on {} replicas", counts[open_.front()])), "slo");
}

int ReplicaSearcher::failed_verdicts() const {
  return static_cast<int>(std::ranges::count_if(
      trials_, [](const auto& tried) { return tried.second.fails && tried.second.aim == TrialAim::verdict; }));
}

SizedService fewest_replicas(const Scenario& setting, const Job& job) {
  ReplicaSearcher searcher(setting, job);
  const ReplicaSearcher::Counts likely = searcher.fewest(searcher.by_load(), TrialAim::hint).value();
  return searcher.finished(searcher.fewest(likely, TrialAim::verdict).value());
}

}  // namespace clustersim
