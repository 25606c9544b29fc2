#include "analysis/studies/capacity.h"

#include <map>

#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/kinds/serving/search/deployment.h"
#include "workloads/kinds/serving/search/layouts.h"
#include "workloads/sizing/alone.h"

namespace clustersim {
namespace {

// A service's steady state, after the rates of its traffic.
Figures capacity_row(const ServingWorkload& service, const SteadyTrial& trial, const Figures& more = {}) {
  const Figures rates{figure("rate_per_s", load_of(service.requests).arrival->mean_rate()),
                      figure("peak_rate_per_s", held_peak(service.requests))};
  return joined(joined(rates, joined(more, {{"sustained", trial.sustains}})),
                picked_figures(service, trial.outcome,
                               {"completed", "rejected", "requests_per_s", "output_tokens_per_s", "ttft_s", "tpot_s",
                                "itl_s", "latency_s", "slo_attainment", "meets_slo", "goodput_requests_per_s",
                                "offered_load", "overloaded"}));
}

// One service at many rates.
class RateSearcher {
 public:
  RateSearcher(const Scenario& scenario, const Job& job)
      : setting_(with_room_for(scenario, job)), job_(job), service_(workload_as<ServingWorkload>(job)) {}

  // At tenths of the rate that saturates it.
  std::vector<Figures> curve(const StudyProgress& progress) {
    constexpr std::size_t points = 11;
    const double tenth = saturating_rate() / 10;
    std::vector<Figures> rows;
    run_on_cores(points, [&](std::size_t i) -> Delivery {
      const double rate = tenth * static_cast<double>(i + 1);
      return [&, rate, trial = run_at(rate, TrialAim::figures)] {
        tried_[rate] = trial;
        rows.push_back(row_at(rate));
        progress(0.6 * static_cast<double>(rows.size()) / points);
      };
    });
    return rows;
  }

  // After `curve`: within 1%, by bisection above the highest of its rates that is sustained.
  std::optional<Figures> highest() {
    constexpr int most_steps = 12;
    double good = 0;
    for (const auto& [rate, trial] : tried_) good = trial.sustains ? rate : good;
    for (int step = 0; good == 0; ++step) {
      const auto& [lowest, trial] = *tried_.begin();
      if (step == most_steps || trial.results().completed == 0) return std::nullopt;
      if (const double rate = lowest / 2; sustains(rate)) good = rate;
    }
    for (int step = 0; step < 2 * most_steps; ++step) {
      const auto bad = tried_.upper_bound(good);
      if (bad != tried_.end() && bad->first <= good * 1.01) break;
      const double rate = bad == tried_.end() ? good * 1.25 : (good + bad->first) / 2;
      if (sustains(rate)) good = rate;
    }
    return row_at(good);
  }

 private:
  Figures row_at(double rate) const { return capacity_row(at_rate(service_, Frequency{rate}), tried_.at(rate)); }

  SteadyTrial run_at(double rate, TrialAim aim) const {
    try {
      const Job job = with_workload(job_, at_rate(service_, Frequency{rate}));
      return run_steady(alone_in(setting_, job), aim);
    } catch (const InputError& error) {
      throw error.path().empty() || error.path().front() == "requests" ? error.under({"jobs", job_.name}) : error;
    }
  }

  bool sustains(double rate) { return (tried_[rate] = run_at(rate, TrialAim::verdict)).sustains; }

  // The offered load is an estimate that gets better nearer to 1.
  double saturating_rate() const {
    const std::optional<Frequency> own = load_of(service_.requests).arrival->mean_rate();
    double rate = (own ? own : run_steady(setting_, TrialAim::load).results().requests).value_or(Frequency{}).value;
    for (int pass = 0; pass < 2; ++pass) {
      const double load = rate > 0 ? run_at(rate, TrialAim::load).results().loads.highest().value_or(0) : 0;
      if (load <= 0) {
        throw InputError("no request was served, so there is nothing to measure. Give it shorter ones",
                         {"jobs", job_.name, "requests"});
      }
      rate /= load;
    }
    return rate;
  }

  Scenario setting_;
  const Job& job_;
  const ServingWorkload& service_;
  std::map<double, SteadyTrial> tried_;
};

// `job` is as it was written. A pool that prefills keeps its replicas, unless they are `auto`.
Figures fewest_row(const Scenario& scenario, const Job& job, const SizedService& deployed) {
  const auto& written = workload_as<ServingWorkload>(job);
  ServingWorkload service = deployed.service;
  service.open_replicas = true;
  service.open_prefill = written.open_prefill;
  try {
    const auto [sized, trial] =
        written.open_replicas ? deployed : fewest_replicas(scenario, with_workload(job, service));
    Figures counts{{"status", "ok"}, {"replicas", sized.replicas}, {"gpus", trial.outcome.gpus}};
    if (sized.prefill) counts.push_back({"prefill_replicas", sized.prefill->replicas});
    return joined(capacity_row(sized, trial, counts),
                  picked_trust(scenario, with_workload(job, sized), trial.outcome, {"replicas"}));
  } catch (const InputError& error) {
    return infeasible_row({figure("rate_per_s", load_of(service.requests).arrival->mean_rate())}, error.what());
  }
}

}  // namespace

Figures capacity(const Scenario& scenario, Job job, std::optional<Frequency> rate, const StudyProgress& progress) {
  run_under({"jobs", job.name}, [&] {
    if (rate) job = with_workload(job, at_rate(workload_as<ServingWorkload>(job), *rate));
  });
  const SizedService deployed = best_deployment(scenario, job);
  const ServingWorkload& service = deployed.service;
  const Job sized = with_workload(job, service);
  Warnings warnings;
  if (service.search_gap) warnings.add(job_warning(job.name, *service.search_gap));
  RateSearcher searcher(scenario, sized);
  std::vector<Figures> curve = searcher.curve(progress);
  const std::optional<Figures> highest = searcher.highest();
  progress(0.85);
  return {{"format", 1},
          {"name", scenario.name},
          {"job", job.name},
          {"replicas", service.replicas},
          {"gpus", service.request().gpus},
          {"deployment", deployment_of(service)},
          {"has_slo", service.slo.any()},
          {"highest_rate", highest ? *highest : Figure::Value()},
          {"fewest_replicas", fewest_row(scenario, job, deployed)},
          {"curve", std::move(curve)},
          {"warnings", warnings.lines()}};
}

}  // namespace clustersim
