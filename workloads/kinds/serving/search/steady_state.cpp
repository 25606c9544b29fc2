#include "workloads/kinds/serving/search/steady_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "workloads/sizing/alone.h"

namespace clustersim {
namespace {

constexpr double fewest_trial_requests = 2000;
constexpr double warm_up_share = 0.25;

bool has_steady_state(const Requests& requests) {
  constexpr std::size_t fewest_logged = 30;  // fewer say too little of a rate
  if (requests.is_replay() && requests.log->requests.size() < fewest_logged) return false;
  const Load load = load_of(requests);
  return load.arrival->mean_rate() || load.arrival->most_in_flight();
}

// The log played again and again. Each copy has prompts of its own, so it hits the cache no more often than the first.
RequestLog repeated(const RequestLog& log, Frequency rate, std::int64_t copies) {
  const Seconds period = static_cast<double>(log.requests.size()) / rate;
  RequestLog longer = log;
  longer.requests.clear();
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    for (LoggedRequest request : log.requests) {
      request.arrival += period * static_cast<double>(copy);
      for (std::int64_t& block : request.prefix_blocks) block = static_cast<std::int64_t>(mix(block, copy));
      longer.requests.push_back(std::move(request));
    }
  }
  return longer;
}

// About `count` requests of the same traffic at its busiest.
Requests kept_up(Requests requests, double count) {
  constexpr Seconds within_the_clock{50 * 365 * 86400.0};
  const std::optional<Frequency> rate = load_of(requests).arrival->mean_rate();
  if (rate) count = std::clamp(*rate * within_the_clock, 1.0, count);
  if (requests.is_replay()) {
    const auto logged = std::ssize(requests.log->requests);
    const auto copies = std::llround(std::ceil(count / static_cast<double>(logged)));
    if (copies > 1) requests.log = std::make_shared<const RequestLog>(repeated(*requests.log, rate.value(), copies));
    requests.warm_up = std::llround(warm_up_share * static_cast<double>(copies)) * logged;
    return requests;
  }
  if (const std::optional<Frequency> peak = held_peak(requests))
    requests.load.arrival = PoissonArrival().at_rate(*peak);
  requests.warm_up = std::llround(warm_up_share * count);
  std::int64_t measured = std::llround(count) - requests.warm_up;
  // Whole passes over a log of lengths, which may be sorted.
  if (const std::int64_t rows = requests.log ? std::ssize(requests.log->requests) : 0; rows > 0) {
    measured = divided_up(measured, rows) * rows;
  }
  requests.load = {requests.load.arrival, requests.warm_up + measured, {}};
  return requests;
}

double correlated_requests(const Requests& requests) {
  return requests.is_replay() || held_peak(requests) ? 1 : requests.load.arrival->correlated_arrivals();
}

// The fewest requests that are a fair sample, as far as is known before a run.
double sample_size(const ServingWorkload& service) {
  const Requests& requests = service.requests;
  const double logged = requests.log ? static_cast<double>(requests.log->requests.size()) : 0;
  if (requests.is_replay()) return std::max(fewest_trial_requests, logged);
  const auto clients = static_cast<double>(requests.load.arrival->most_in_flight().value_or(0));
  // Each replica must see each prefix once before its cache is warm.
  const double prefixes = requests.shared_prefix
                              ? static_cast<double>(requests.shared_prefix->groups) * service.pools().front().replicas
                              : 0;
  return std::max({fewest_trial_requests, logged, fewest_cycles * correlated_requests(requests),
                   fewest_cycles * clients, std::min(fewest_cycles * prefixes, most_trial_requests)});
}

// Answers of one length that start together end together, and a router that follows the load refills their replica all
// at once. Such clumps grow over hundreds of latencies, and hold up first tokens.
bool may_clump(const ServingWorkload& service) {
  const Requests& requests = service.requests;
  const Slo& slo = service.slo;
  if (!generates_tokens(service.model) || service.replicas == 1 || service.routing.name == "round-robin" ||
      !(slo.ttft || slo.itl || slo.latency))
    return false;
  if (!requests.log) return std::holds_alternative<double>(requests.output_tokens.value().law);
  const std::vector<LoggedRequest>& logged = requests.log->requests;
  return std::ranges::adjacent_find(logged, std::not_equal_to(), &LoggedRequest::output_tokens) == logged.end();
}

double in_flight_at_peak(const ServingWorkload& service, const ServiceResults& results) {
  const std::optional<Frequency> peak = held_peak(service.requests);
  const std::optional<Frequency> rate = peak ? peak : load_of(service.requests).arrival->mean_rate();
  return rate && results.latency ? *rate * Seconds{results.latency->mean} : 0;
}

// Enough for its batches to grow, which takes several latencies, since a fuller batch keeps its requests for longer.
double quick_size(const ServingWorkload& service, const ServiceResults& results) {
  return std::max(10 * in_flight_at_peak(service, results), sample_size(service));
}

// Enough for fifty to miss the SLO.
double enough_to_miss(const Slo& slo) { return std::min(50 / (1 - slo.attainment), most_trial_requests); }

// How many requests it takes for a service that ran like this to settle, and to show how often it misses its SLO.
double settled_size(const ServingWorkload& service, const ServiceResults& results) {
  const double in_flight = in_flight_at_peak(service, results);
  double wanted = 32 * in_flight;
  const bool meets_slo = service.slo.any() && results.serves_well();
  if (meets_slo) {
    // A queue forgets its past in about 1 / (1 - load)^2 independent arrivals (Whitt, "Planning queueing simulations",
    // 1989). Take a hundred such spans.
    const double spare = 1 - results.loads.highest().value_or(0);
    wanted =
        std::max({wanted, 100 * correlated_requests(service.requests) / (spare * spare), enough_to_miss(service.slo)});
  }
  const double to_clump = meets_slo && may_clump(service) ? std::min(256 * in_flight, 3 * most_trial_requests) : 0;
  return std::max({std::min(wanted, most_trial_requests), to_clump, quick_size(service, results)});
}

// Whether the attainment is within two standard errors of the target. A log is the traffic itself, and no sample.
bool is_too_close(const ServingWorkload& service, const ServiceResults& results) {
  return !service.requests.is_replay() && !results.loads.overloaded() && results.slo_attainment &&
         std::abs(*results.slo_attainment - service.slo.attainment) < 2 * results.attainment_error;
}

// How long the run after this one must be.
double next_size(const ServingWorkload& service, const SteadyTrial& trial, TrialAim aim) {
  const ServiceResults& results = trial.results();
  const bool too_close = is_too_close(service, results);
  // A sample that is this long and misses the target is unlikely to pass it by two standard errors later.
  const double fair = std::max(quick_size(service, results), too_close ? enough_to_miss(service.slo) : 0);
  if (aim == TrialAim::hint || (aim == TrialAim::verdict && !results.serves_well())) return fair;
  return std::max(settled_size(service, results), too_close ? std::min(4 * trial.requests, most_trial_requests) : 0);
}

// A pipeline has an event for each stage of each iteration, and so has a replica whose links carry KV caches too. About
// ten of those take as long as a request.
double effort_of(const ServingWorkload& service, const ServiceResults& results) {
  const double stages = service.parallel.pipeline;
  const double tokens =
      results.requests > Frequency{} ? results.output_tokens.value_or(Frequency{}) / *results.requests : 0;
  const bool has_events = stages > 1 || (service.prefill && service.parallel.gpus() > 1);
  const double events = has_events ? tokens * stages * stages / std::max(stages, results.batch_size.value_or(0)) : 0;
  return static_cast<double>(results.completed) * (1 + events / 10);
}

// Each run says how long the next must be. One that is too short flatters a service, so a clear failure is final.
SteadyTrial run_until_settled(Scenario alone, TrialAim aim, const SteadyTrial* earlier) {
  constexpr int most_runs = 4;
  Job& job = alone.jobs.front();
  ServingWorkload service = workload_as<ServingWorkload>(job);
  SteadyTrial trial{.aim = aim,
                    .requests = earlier != nullptr ? next_size(service, *earlier, aim) : sample_size(service)};
  for (int run = 1;; ++run) {
    ServingWorkload longer = service;
    longer.requests = kept_up(service.requests, trial.requests);
    job = with_workload(job, std::move(longer));
    trial.outcome = run_alone(alone);
    const ServiceResults& results = trial.results();
    const bool too_close = is_too_close(service, results);
    const bool clearly_fails = !results.serves_well() && !too_close;
    trial.sustains = results.serves_well() && !too_close;
    trial.fails = aim == TrialAim::hint ? !results.serves_well() : !trial.sustains;
    trial.effort += effort_of(service, results);
    if (aim == TrialAim::load || run == most_runs || (clearly_fails && (aim != TrialAim::figures || run > 1)))
      return trial;
    const double wanted = next_size(service, trial, aim);
    if (wanted < 1.5 * trial.requests) return trial;
    trial.requests = wanted;
    if (aim == TrialAim::hint) service.known_loads = {results.loads.prefill, results.loads.decode};
  }
}

// The requests in flight are late together, in a swell of the traffic. A trial that lasts under 3 / (1 - attainment)
// latencies may have met no such swell although they are too common, and its standard error then knows nothing of them.
// One that waited for clumps is long enough.
bool may_have_missed_swells(const ServingWorkload& service, const SteadyTrial& trial) {
  constexpr double near_the_limit = 0.8;
  const ServiceResults& results = trial.results();
  return !service.requests.is_replay() && !may_clump(service) &&
         share_of_slo_used(service.slo, results) > near_the_limit &&
         trial.requests * (1 - service.slo.attainment) < 3 * in_flight_at_peak(service, results);
}

// With other requests, and more of them a second: by two standard errors of the swell that the trial saw. From n
// independent arrivals, its 99th percentile has a relative error of sqrt((1 + 2.33^2 / 2) / n), or about 2 / sqrt(n).
void try_in_a_swell(Scenario alone, SteadyTrial& trial) {
  Job& job = alone.jobs.front();
  ServingWorkload service = workload_as<ServingWorkload>(job);
  const double swell = 4 / std::sqrt(trial.requests);
  service.requests = kept_up(service.requests, trial.requests);
  std::shared_ptr<const Arrival>& arrival = service.requests.load.arrival;
  arrival = arrival->at_rate(arrival->mean_rate().value() * (1 + swell));
  service.known_loads = {trial.results().loads.prefill, trial.results().loads.decode};
  job = with_workload(job, service);
  alone.seed = mix(alone.seed, 1);
  const ServiceResults results = run_alone(alone).results<ServiceResults>();
  trial.effort += effort_of(service, results);
  // Misses that come in a few clusters are known only to within a factor, so their error counts on a log scale.
  const double missed = 1 - results.slo_attainment.value_or(0);
  trial.sustains =
      missed == 0 || missed * std::exp(2 * results.attainment_error / missed) <= 1 - service.slo.attainment;
  trial.fails = !trial.sustains;
  if (trial.fails) trial.in_a_swell = results;
}

}  // namespace

SteadyTrial run_steady(Scenario alone, TrialAim aim, const SteadyTrial* earlier) {
  const ServingWorkload service = workload_as<ServingWorkload>(alone.jobs.front());
  if (!has_steady_state(service.requests)) {
    const Outcome outcome = run_alone(alone);
    const auto& results = outcome.results<ServiceResults>();
    return {outcome, aim, results.serves_well(), !results.serves_well(), 0, effort_of(service, results)};
  }
  alone.simulation.until = alone.jobs.front().time_limit = std::nullopt;
  alone.simulation.warm_up = {};
  SteadyTrial trial = run_until_settled(alone, aim, earlier);
  if (aim >= TrialAim::verdict && trial.sustains && may_have_missed_swells(service, trial))
    try_in_a_swell(alone, trial);
  return trial;
}

std::optional<Warning> ServingWorkload::doubt(const Scenario& setting, const Job& job, const Outcome& outcome) const {
  const auto& results = outcome.results<ServiceResults>();
  if (search_gap) return job_warning(job.name, *search_gap);
  if (sizing == ReplicaSizing::sustains_but_run_misses && results.meets_slo == false) {
    return job_warning(job.name,
                       "it misses its SLO in this short sample of its requests, but its replicas were sized to meet it "
                       "in the long run",
                       Severity::note);
  }
  const OfferedLoads& loads = results.loads;
  const bool warned = loads.overloaded() || loads.peak > 1.0;
  if (sizing != ReplicaSizing::given || results.meets_slo != true || warned || !has_steady_state(requests)) {
    return std::nullopt;
  }
  const std::optional<Frequency> peak = held_peak(requests);
  if (!peak && static_cast<double>(results.completed) >= quick_size(*this, results)) return std::nullopt;
  // Latency grows at most as 1 / (1 - load) from that of an empty service.
  if (const auto load = std::max(loads.peak, loads.highest()); load && share_of_slo_used(slo, results) < 1 - *load)
    return std::nullopt;
  try {
    const SteadyTrial trial = run_steady(alone_in(setting, job), TrialAim::hint);
    const ServiceResults& steady = trial.results();
    if (steady.meets_slo != false) return std::nullopt;
    std::string text =
        fmt::format("it meets its SLO {}, at most {:.1f}% of requests are within it. 'replicas: auto' sizes for that",
                    peak ? fmt::format("in this run, but not at its peak of {} requests/s. There", human(peak->value))
                         : "only because the run is short. If the same traffic is kept up",
                    std::floor(1000 * steady.slo_attainment.value_or(0)) / 10);
    return job_warning(job.name, std::move(text), Severity::serious);
  } catch (const InputError&) {
    return std::nullopt;  // it cannot run alone, as when it ran in the cloud
  }
}

}  // namespace clustersim
