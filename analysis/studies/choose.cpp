#include "analysis/studies/choose.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>

#include "scenarios/accuracy.h"
#include "scenarios/language/layers.h"
#include "sim/cores.h"
#include "workloads/operations/site/equipment.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

// Leaves to the search what depends on the design. Returns whether the workload gains from nodes that it does not need.
bool open_up(const LoadedScenario& loaded, Overrides& overrides) {
  const std::vector<Job>& jobs = loaded.scenario.jobs;
  bool shares = false;
  const auto set = [&](KeyPath path, const char* value) {
    const Place& place = loaded.written->place;
    overrides.layers.push_back(layer_at(std::move(path), make_scalar(value, place), place));
  };
  set({"simulation", "memory_check"}, "error");
  for (const Job& job : jobs) {
    const TreePtr gpus = loaded.written->find("jobs")->find(job.name)->find("gpus");
    shares = shares || (gpus && gpus->text.ends_with('%')) ||
             job.workload->kind().growth == KindTraits::Growth::shorter_queue;
    for (const std::string& key : job.workload->traits().searched) {
      KeyPath path{"jobs", job.name};
      for (const auto part : std::views::split(key, '.')) path.emplace_back(part.begin(), part.end());
      set(std::move(path), "auto");
    }
  }
  if (jobs.size() > 1 || !jobs.front().workload->kind().spreads()) return shares;
  if (!shares) set({"jobs", jobs.front().name, "gpus"}, "100%");
  return true;
}

Money capital_of(const Scenario& scenario) {
  const Cluster cluster(scenario.cluster, scenario.seed);
  return equipment_of(cluster, scenario.site, scenario.currency).capital().value_or(Money{not_known});
}

struct Candidate {
  Design design;
  Figures identity;
  std::string status;  // empty until it is decided
  std::string reason;
  double capital = unbounded;
  double time = unbounded;  // `user_time`
  std::optional<Result> result;
  Figures summary;
  std::string yaml;

  void decide(std::string new_status, std::string why) {
    std::tie(status, reason) = std::pair(std::move(new_status), std::move(why));
  }
};

Figures design_identity(const Scenario& scenario) {
  const NodeGroup& group = scenario.cluster.nodes.front().value;
  const Fabric& fabric = scenario.cluster.fabric;
  const bool has_fabric =
      group.count == 0 || (group.count > 1 && std::int64_t{group.count} * group.server.gpus > group.nvlink_domain);
  return {{"server", group.server.name},
          {"gpu", group.server.gpu.name},
          figure("nodes", when(group.count > 0, group.count)),
          figure("gpus", when(group.count > 0, std::int64_t{group.count} * group.server.gpus)),
          figure("fabric", when(has_fabric, Figures{{"kind", fabric.kind.name},
                                                    {"technology", fabric.technology.name},
                                                    {"oversubscription", fabric.oversubscription}}))};
}

std::string missed_target(const JobResult& job, const DesignLimits& limits) {
  if (!job.achieved.failing.empty()) return job.achieved.failing;
  const std::optional<Seconds> wait = job.achieved.queue_wait;
  if (limits.wait && !wait) return fmt::format("'{}' is still waiting when the run ends", job.name);
  if (limits.wait && wait > limits.wait) return fmt::format("'{}' waits for {}", job.name, human(*wait));
  const std::optional<Seconds> time = job.achieved.time_to_finish;
  if (!limits.training_time || time <= limits.training_time) return "";
  return std::isinf(time->value) ? fmt::format("'{}' finishes no step", job.name)
                                 : fmt::format("'{}' takes {}", job.name, human(*time));
}

std::string exceeded_limit(const Accounts& accounts, const SiteSpec& site, const DesignLimits& limits) {
  for (const auto& [limit, peak, what] :
       {std::tuple{limits.power, accounts.peak_power(), ""},
        {site.power_limit, accounts.peak_power_with_cooling(), " with its cooling"}}) {
    if (!limit || peak <= *limit * (1 + 1e-6)) continue;
    return std::isnan(peak.value) ? "its power is not known" : fmt::format("it draws up to {}{}", human(peak), what);
  }
  return site.racks && accounts.racks() > *site.racks ? fmt::format("it needs {} racks", accounts.racks()) : "";
}

class Chooser {
 public:
  Chooser(const ScenarioSource& workload, Overrides overrides, const Choosing& choosing, std::string currency)
      : workload_(workload), overrides_(std::move(overrides)), choosing_(choosing), currency_(std::move(currency)) {}

  // Cheapest first, so that each design has to be faster than the best so far.
  std::vector<Candidate> all(const std::vector<Design>& designs, const StudyProgress& progress) const {
    constexpr std::size_t round = 4;  // fixed, so that the search goes the same way on any machine
    std::vector<Candidate> candidates =
        results_on_cores(designs.size(), [&](std::size_t i) { return candidate_for(designs[i]); });
    std::ranges::stable_sort(candidates, {}, &Candidate::capital);
    double best = unbounded;
    for (std::size_t first = 0; first < candidates.size(); first += round) {
      run_on_cores(std::min(round, candidates.size() - first), [&, to_beat = best](std::size_t i) -> Delivery {
        Candidate& candidate = candidates[first + i];
        evaluate(candidate, to_beat);
        return [&] { best = std::min(best, candidate.status == "ok" ? candidate.time : unbounded); };
      });
      progress(static_cast<double>(first) / static_cast<double>(candidates.size()));
    }
    return candidates;
  }

  // Of each family the first that will do, or else the last.
  std::vector<Candidate> smallest(const std::vector<Design>& designs) const {
    return results_on_cores(designs.back().family + 1, [&](std::size_t family) {
      Candidate last;
      for (const Design& design : designs) {
        if (design.family != family || last.status == "ok" || last.status == "over-limit") continue;
        last = candidate_for(design);
        evaluate(last, unbounded);
      }
      return last;
    });
  }

 private:
  LoadedScenario load(const Design& design, bool sizing) const {
    Overrides overrides = design.laid_over(overrides_);
    overrides.sizing = sizing;
    return workload_.load(overrides);
  }

  static void guarded(Candidate& candidate, const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError& error) {
      candidate.decide("infeasible", error.problem());
    }
  }

  // With what is known before a simulation.
  Candidate candidate_for(const Design& design) const {
    Candidate candidate{design};
    guarded(candidate, [&] {
      Overrides hardware = design.laid_over(overrides_);
      hardware.layers.push_back(parse_override("jobs=null", "choose"));
      hardware.jobs_optional = true;
      hardware.sizing = false;
      const Scenario scenario = workload_.load(hardware).scenario;
      candidate.identity = design_identity(scenario);
      if (choosing_.limits.ecc && !scenario.cluster.nodes.front().value.server.gpu.ecc) {
        candidate.decide("over-limit", "its GPU's memory has no ECC");
      } else if (design.nodes) {
        set_capital(candidate, capital_of(scenario));
      }
    });
    return candidate;
  }

  void set_capital(Candidate& candidate, Money capital) const {
    const std::optional<Money>& budget = choosing_.limits.budget;
    if (capital > Money{}) candidate.capital = capital.value;
    if (std::isinf(candidate.capital) && (budget || !choosing_.smallest)) {
      candidate.decide("unpriced", "it has no price. Give it one, as in --server '{base: NAME, price: 250000 USD}'");
    } else if (budget && candidate.capital > budget->value) {
      candidate.decide("over-limit", fmt::format("it costs {} {}", human(candidate.capital), currency_));
    }
  }

  // A lone job may have a limit to its speed, which saves tuning it.
  void rule_out(Candidate& candidate, double to_beat) const {
    const Scenario open = load(candidate.design, false).scenario;
    const Job& job = open.jobs.front();
    const std::optional<SpeedLimit> limit = open.jobs.size() > 1 ? std::nullopt : job.workload->speed_limit(open, job);
    if (!limit) return;
    if (limit->time_to_finish > choosing_.limits.training_time.value_or(Seconds{unbounded})) {
      candidate.decide("misses-target", fmt::format("'{}' takes at least {}", job.name, human(limit->time_to_finish)));
    } else if (limit->user_time.value >= to_beat) {
      candidate.decide("beaten", "no layout could make it faster than a cheaper design");
    }
  }

  void simulate_design(Candidate& candidate) const {
    const LoadedScenario loaded = load(candidate.design, true);
    candidate.identity = design_identity(loaded.scenario);
    const Result& result = candidate.result.emplace(simulate(loaded.scenario));
    candidate.summary = summary_of(loaded.scenario, result);
    candidate.yaml = loaded.resolved;
    candidate.time = user_time(result, choosing_.job).value_or(unbounded);
    candidate.status = "ok";
    if (std::isinf(candidate.time)) candidate.decide("misses-target", "a job gets nothing done");
    for (const JobResult& job : result.by_job) {
      const std::string missed = missed_target(job, choosing_.limits);
      if (!missed.empty()) candidate.decide("misses-target", missed);
    }
    const std::string exceeded = exceeded_limit(result.accounts, loaded.scenario.site, choosing_.limits);
    if (!exceeded.empty()) candidate.decide("over-limit", exceeded);
    if (!candidate.design.nodes && known_gpus(loaded.scenario) > choosing_.space.most_gpus) {
      candidate.decide("over-limit", "it needs more GPUs than --max-gpus");
    }
    set_capital(candidate, result.accounts.capital());
  }

  void evaluate(Candidate& candidate, double to_beat) const {
    guarded(candidate, [&] {
      if (candidate.status.empty() && !choosing_.exhaustive && !choosing_.smallest) rule_out(candidate, to_beat);
      if (candidate.status.empty()) simulate_design(candidate);
    });
  }

  const ScenarioSource& workload_;
  Overrides overrides_;
  const Choosing& choosing_;
  std::string currency_;
};

Figures candidate_row(const Candidate& candidate, const Job& lead) {
  Figures row = joined(candidate.identity, {{"status", candidate.status},
                                            figure("reason", when(!candidate.reason.empty(), candidate.reason)),
                                            figure("capital", Money{candidate.capital})});
  if (!candidate.result) return row;
  const Accounts& accounts = candidate.result->accounts;
  const Achievement& achieved = std::ranges::find(candidate.result->by_job, lead.name, &JobResult::name)->achieved;
  return joined(std::move(row), {figure("total_cost", accounts.total()), figure("peak_power_w", accounts.peak_power()),
                                 figure("performance", achieved.rate), figure("performance_unit", achieved.unit)});
}

// What the ranking cannot see, and what the runs of the chosen designs warned of.
std::vector<std::string> choice_warnings(const LoadedScenario& loaded, const std::vector<Candidate>& candidates) {
  std::vector<std::string> warnings = fixed_duration_caveats(loaded.scenario.jobs);
  if (loaded.scenario.cloud.burst_after) {
    warnings.emplace_back(
        "jobs may burst to the cloud, whose bill is no part of the capital that designs are ranked by. "
        "The total cost includes it");
  }
  std::map<std::string, std::vector<std::size_t>> designs_by_warning;
  std::size_t chosen = 0;
  for (const Candidate& candidate : candidates) {
    if (candidate.status != "ok") continue;
    ++chosen;
    for (const std::string& warning : candidate.result->warnings) designs_by_warning[warning].push_back(chosen);
  }
  for (const auto& [warning, designs] : designs_by_warning) {
    warnings.push_back(
        fmt::format("design{} {}: {}", designs.size() > 1 ? "s" : "", fmt::join(designs, ", "), warning));
  }
  warnings.insert(warnings.begin(), loaded.warnings.begin(), loaded.warnings.end());
  return warnings;
}

}  // namespace

LoadedScenario load_workload(const ScenarioSource& workload, const Overrides& overrides) {
  // Large, for shares of the cluster, and with the layouts open, since they are for another cluster.
  Overrides probing = Design{0, "dgx-h100", 1024}.laid_over(overrides);
  probing.sizing = false;
  open_layouts(workload, true, probing);
  LoadedScenario loaded = workload.load(probing);
  if (loaded.scenario.jobs.empty())
    throw loaded.locate(InputError("there is no workload: give 'jobs' at least one", {"jobs"}));
  return loaded;
}

Choice choose(const ScenarioSource& workload, Overrides overrides, const Choosing& choosing,
              const StudyProgress& progress) {
  const LoadedScenario loaded = load_workload(workload, overrides);
  const Job lead = run_at(*loaded.written, [&] {
    return choosing.job.empty() ? loaded.scenario.jobs.front() : job_to_study(loaded.scenario, choosing.job, "");
  });
  const bool growing = open_up(loaded, overrides) || choosing.smallest;
  const std::vector<Design> designs = designs_in(choosing.space, growing);
  if (designs.empty()) throw InputError("No server has as few GPUs as --max-gpus.");
  const Chooser chooser(workload, overrides, choosing, loaded.currency);
  std::vector<Candidate> candidates = choosing.smallest ? chooser.smallest(designs) : chooser.all(designs, progress);
  std::erase_if(candidates, [](const Candidate& candidate) { return candidate.status.empty(); });
  std::ranges::stable_sort(candidates, {}, [](const Candidate& one) { return std::pair(one.capital, one.time); });

  Choice choice{.inputs = loaded.inputs};
  std::vector<Figures> chosen;
  std::vector<Figures> others;
  double best = unbounded;
  double cheapest_time = 0;
  double clearly_best = unbounded;  // the last time that beat the one before by more than the model's error
  const std::vector<MeasuredError> errors = measured_errors(lead.workload->kind().evidence);
  const double error = errors.empty() || loaded.calibration == "none" ? 0 : errors.front().left_out;
  for (Candidate& candidate : candidates) {
    const bool unbeaten = candidate.status == "ok" && candidate.time < best * (1 - 1e-6);
    if (unbeaten) best = candidate.time;
    if (candidate.status == "ok" && !unbeaten && !choosing.smallest)
      candidate.decide("beaten", "a design that costs no more is as fast");
    if (candidate.status != "ok") {
      others.push_back(candidate_row(candidate, lead));
      continue;
    }
    if (chosen.empty()) cheapest_time = candidate.time;
    const bool marginal = unbeaten && clearly_best < candidate.time * (1 + error);
    if (unbeaten && !marginal) clearly_best = candidate.time;
    chosen.push_back(joined(candidate_row(candidate, lead), {{"speed", cheapest_time / candidate.time},
                                                             {"unbeaten", unbeaten},
                                                             {"within_model_error", marginal},
                                                             {"summary", candidate.summary}}));
    choice.scenarios.push_back(std::move(candidate.yaml));
  }
  std::vector<std::string> warnings = choice_warnings(loaded, candidates);
  choice.study = {{"format", 1},
                  {"name", loaded.scenario.name},
                  {"job", lead.name},
                  {"currency", loaded.currency},
                  {"smallest", choosing.smallest},
                  {"designs", std::move(chosen)},
                  {"others", std::move(others)},
                  {"warnings", std::move(warnings)}};
  return choice;
}

}  // namespace clustersim
