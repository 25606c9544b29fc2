#include "analysis/studies/capacity.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/kinds/serving/search/replicas.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

// A run of a service at a rate, where its traffic has one.
struct RateTrial {
  const ServiceResults& results() const { return outcome.results<ServiceResults>(); }

  Figures row(const ServingWorkload& service, const Figures& more = {}) const {
    return joined(
        joined({figure("rate_per_s", rate)}, joined(more, {{"sustained", results().serves_well()}})),
        picked_figures(service, outcome,
                       {"completed", "rejected", "requests_per_s", "output_tokens_per_s", "ttft_s", "tpot_s", "itl_s",
                        "latency_s", "slo_attainment", "goodput_requests_per_s", "offered_load", "overloaded"}));
  }

  std::optional<Frequency> rate;
  Outcome outcome;
};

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
      return [&, rate, trial = run_at(rate)] {
        rows.push_back((tried_[rate] = trial).row(service_));
        progress(0.6 * static_cast<double>(rows.size()) / points);
      };
    });
    return rows;
  }

  // After `curve`: within 1%, by bisection above the highest of its rates that is served well.
  std::optional<RateTrial> highest() {
    constexpr int most_steps = 12;
    double good = 0;
    for (const auto& [rate, trial] : tried_) good = trial.results().serves_well() ? rate : good;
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
    return tried_[good];
  }

 private:
  RateTrial run_at(double rate) const {
    try {
      const Job job = with_workload(job_, at_rate(service_, Frequency{rate}));
      return {Frequency{rate}, run_alone(alone_in(setting_, job))};
    } catch (const InputError& error) {
      throw error.path().empty() || error.path().front() == "requests" ? error.under({"jobs", job_.name}) : error;
    }
  }

  bool sustains(double rate) { return (tried_[rate] = run_at(rate)).results().serves_well(); }

  // The offered load is an estimate that gets better nearer to 1.
  double saturating_rate() const {
    const std::optional<Frequency> own = load_of(service_.requests).arrival->mean_rate();
    double rate = (own ? own : run_alone(setting_).results<ServiceResults>().requests).value_or(Frequency{}).value;
    for (int pass = 0; pass < 2; ++pass) {
      const double load = rate > 0 ? run_at(rate).results().loads.highest().value_or(0) : 0;
      if (load <= 0) {
        throw InputError(
            "no request was served, so there is nothing to measure. Give it more requests, or shorter ones",
            {"jobs", job_.name, "requests"});
      }
      rate /= load;
    }
    return rate;
  }

  Scenario setting_;
  const Job& job_;
  const ServingWorkload& service_;
  std::map<double, RateTrial> tried_;
};

// Why the run behind an answer may not stand for a service that goes on.
std::optional<std::string> doubt_about(const RateTrial& answer, const Slo& slo, std::string_view outcome) {
  const ServiceResults& results = answer.results();
  if (!answer.rate || !results.latency) return std::nullopt;
  const double rate = answer.rate->value;
  const Seconds latency{results.latency->mean};
  const auto completed = static_cast<double>(results.completed);
  const double requests = completed + static_cast<double>(results.rejected);
  const Seconds span{requests / rate};
  if (const Seconds settling = 20 * latency; span < settling) {
    return fmt::format(
        "{}: at {} requests/s they all come within {}, and one takes {}, so the queue has no time to settle. Give it "
        "a 'duration' of {} or more",
        outcome, human(rate), human(span), human(latency), human(settling));
  }
  const double came_at = results.requests.value().value * requests / completed;
  if (came_at < rate * (0.9 - 3 / std::sqrt(requests))) {
    return fmt::format(
        "{}: the run sees only a quiet part of the traffic, {} requests/s where the mean is {}. Make it longer, or "
        "move a daily 'peak_at' into it",
        outcome, human(came_at), human(rate));
  }
  if (slo.any() && slo.attainment < 1 && completed * (1 - slo.attainment) < 10) {
    return fmt::format("{}: only {} requests judge the SLO, so it depends on the seed. Give it more", outcome,
                       completed);
  }
  return std::nullopt;
}

}  // namespace

Figures capacity(const Scenario& scenario, Job job, std::optional<Frequency> rate, const StudyProgress& progress) {
  run_under({"jobs", job.name}, [&] {
    if (rate) job = with_workload(job, at_rate(workload_as<ServingWorkload>(job), *rate));
  });
  job = sized_job(scenario, job);
  const ServingWorkload& service = workload_as<ServingWorkload>(job);
  RateSearcher searcher(scenario, job);
  std::vector<Figures> curve = searcher.curve(progress);
  const std::optional<RateTrial> highest = searcher.highest();
  progress(0.85);
  std::vector<std::string> warnings;
  const auto check = [&](const RateTrial& answer, std::string_view outcome) {
    if (const auto doubt = doubt_about(answer, service.slo, outcome)) warnings.push_back(*doubt);
  };
  if (highest) check(*highest, "the highest rate may be too high");
  rate = load_of(service.requests).arrival->mean_rate();
  Figures fewest;
  try {
    const auto [sized, outcome] = fewest_replicas(scenario, job);
    fewest =
        RateTrial{rate, outcome}.row(sized, {{"status", "ok"}, {"replicas", sized.replicas}, {"gpus", outcome.gpus}});
    check({rate, outcome}, "the replicas may be too few");
  } catch (const InputError& error) {
    fewest = infeasible_row({figure("rate_per_s", rate)}, error.what());
  }
  return {{"format", 1},
          {"name", scenario.name},
          {"job", job.name},
          {"replicas", service.replicas},
          {"gpus", service.request().gpus},
          {"has_slo", service.slo.any()},
          {"highest_rate", highest ? highest->row(service) : Figure::Value()},
          {"fewest_replicas", fewest},
          {"curve", std::move(curve)},
          {"warnings", std::move(warnings)}};
}

}  // namespace clustersim
