#include "analysis/studies/choose.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "scenarios/accuracy.h"
#include "scenarios/language/layers.h"
#include "sim/cores.h"
#include "workloads/kinds/serving/search/replicas.h"
#include "workloads/kinds/training/search/layouts.h"
#include "workloads/operations/site/equipment.h"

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
    shares = shares || (gpus && gpus->text.ends_with('%')) || job.kind == "stream" || job.kind == "replay";
    if (job.kind == "training" || job.kind == "serving") set({"jobs", job.name, "parallel"}, "auto");
    if (const auto* service = workload_as<ServingWorkload>(job)) {
      const bool sized_by_traffic = service->slo.any() || load_of(service->requests).arrival->mean_rate();
      if (sized_by_traffic) set({"jobs", job.name, "replicas"}, "auto");
    }
  }
  if (jobs.size() > 1 || jobs.front().kind != "training") return shares;
  if (!shares) set({"jobs", jobs.front().name, "gpus"}, "100%");
  return true;
}

std::optional<double> capital_of(const Scenario& scenario) {
  const Cluster cluster(scenario.cluster, scenario.seed);
  const std::optional<Money> capital = equipment_of(cluster, scenario.site, scenario.currency).capital();
  return capital ? std::optional(capital->value) : std::nullopt;
}

struct Contender {
  Design design;
  Figures identity;
  std::string status;  // empty until it is decided
  std::string reason;
  double capital = unbounded;
  double time = unbounded;  // `user_time`
  Figures summary;
  std::string yaml;

  void decide(std::string new_status, std::string why) {
    std::tie(status, reason) = std::pair(std::move(new_status), std::move(why));
  }
};

Figures design_identity(const Scenario& scenario) {
  const NodeGroup& group = scenario.cluster.nodes.front().value;
  const Fabric& fabric = scenario.cluster.fabric;
  const auto when = [](bool known, Figure::Value value) { return known ? std::move(value) : Figure::Value(); };
  const bool has_fabric =
      group.count == 0 || (group.count > 1 && std::int64_t{group.count} * group.server.gpus > group.nvlink_domain);
  return {{"server", group.server.name},
          {"gpu", group.server.gpu.name},
          {"nodes", when(group.count > 0, group.count)},
          {"gpus", when(group.count > 0, std::int64_t{group.count} * group.server.gpus)},
          {"fabric", when(has_fabric, Figures{{"kind", fabric.kind.name},
                                              {"technology", fabric.technology.name},
                                              {"oversubscription", fabric.oversubscription}})}};
}

std::string missed_target(const std::string& name, const Figures& job, const DesignLimits& limits) {
  const auto known = [&](std::string_view path) { return number_if_known(job, path); };
  const auto& kind = std::get<std::string>(figure_at(job, "kind"));
  const auto& status = std::get<std::string>(figure_at(job, "status"));
  if (status == "failed" || (status == "timed-out" && kind == "training"))
    return fmt::format("'{}' ends as {}", name, status);
  if (kind == "serving" && !serves_well(job))
    return fmt::format("'{}' is not served within its SLO and capacity", name);
  if (known("rejected") > 0.0 && kind != "serving")
    return fmt::format("{} jobs of '{}' can never run", *known("rejected"), name);
  const Seconds wait{known("job_wait_s.p99").value_or(known("wait_s").value_or(unbounded))};
  if (limits.wait && wait > *limits.wait)
    return fmt::format("'{}' waits for {}", name, std::isinf(wait.value) ? "ever" : human(wait));
  if (kind != "training" || !limits.training_time) return "";
  const Seconds time{known("progress") == 1.0 ? number_at(job, "end_s") - number_at(job, "submit_s")
                                              : known("time_to_train_s").value_or(unbounded)};
  if (std::isinf(time.value)) return fmt::format("'{}' finishes no step", name);
  return time > *limits.training_time ? fmt::format("'{}' takes {}", name, human(time)) : "";
}

std::string exceeded_limit(const Figures& summary, const SiteSpec& site, const DesignLimits& limits) {
  const auto known = [&](std::string_view path) { return number_if_known(summary, path).value_or(unbounded); };
  for (const auto& [limit, path, what] : {std::tuple{limits.power, "cluster.peak_power_w", ""},
                                          {site.power_limit, "site.peak_power_w", " with its cooling"}}) {
    if (!limit || known(path) <= limit->value * (1 + 1e-6)) continue;
    return std::isinf(known(path)) ? "its power is not known"
                                   : fmt::format("it draws up to {}{}", human(Power{known(path)}), what);
  }
  return site.racks && known("site.racks") > *site.racks ? fmt::format("it needs {} racks", known("site.racks")) : "";
}

class Chooser {
 public:
  Chooser(const ScenarioSource& workload, Overrides overrides, const Choosing& choosing, std::string currency)
      : workload_(workload), overrides_(std::move(overrides)), choosing_(choosing), currency_(std::move(currency)) {}

  // Cheapest first, so that each design has to be faster than the best so far.
  std::vector<Contender> all(const std::vector<Design>& designs, const StudyProgress& progress) const {
    constexpr std::size_t round = 4;  // fixed, so that the search goes the same way on any machine
    std::vector<Contender> field = results_on_cores(designs.size(), [&](std::size_t i) { return entered(designs[i]); });
    std::ranges::stable_sort(field, {}, &Contender::capital);
    double best = unbounded;
    for (std::size_t first = 0; first < field.size(); first += round) {
      run_on_cores(std::min(round, field.size() - first), [&, to_beat = best](std::size_t i) -> Delivery {
        Contender& contender = field[first + i];
        judge(contender, to_beat);
        return [&] { best = std::min(best, contender.status == "ok" ? contender.time : unbounded); };
      });
      progress(static_cast<double>(first) / static_cast<double>(field.size()));
    }
    return field;
  }

  // Of each family the first that will do, or else the last.
  std::vector<Contender> smallest(const std::vector<Design>& designs) const {
    return results_on_cores(designs.back().family + 1, [&](std::size_t family) {
      Contender last;
      for (const Design& design : designs) {
        if (design.family != family || last.status == "ok" || last.status == "over-limit") continue;
        last = entered(design);
        judge(last, unbounded);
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

  static void guarded(Contender& contender, const std::function<void()>& work) {
    try {
      work();
    } catch (const LocatedError& error) {
      contender.decide("infeasible", error.problem());
    } catch (const InputError& error) {
      contender.decide("infeasible", error.what());
    }
  }

  // With what is known before a simulation.
  Contender entered(const Design& design) const {
    Contender contender{design};
    guarded(contender, [&] {
      Overrides hardware = design.laid_over(overrides_);
      hardware.layers.push_back(parse_override("jobs=null", "choose"));
      hardware.jobs_optional = true;
      hardware.sizing = false;
      const Scenario scenario = workload_.load(hardware).scenario;
      contender.identity = design_identity(scenario);
      if (choosing_.limits.ecc && !scenario.cluster.nodes.front().value.server.gpu.ecc) {
        contender.decide("over-limit", "its GPU's memory has no ECC");
      } else if (design.nodes) {
        set_capital(contender, capital_of(scenario));
      }
    });
    return contender;
  }

  void set_capital(Contender& contender, std::optional<double> capital) const {
    const std::optional<Money>& budget = choosing_.limits.budget;
    if (capital > 0.0) contender.capital = *capital;
    if (std::isinf(contender.capital) && (budget || !choosing_.smallest)) {
      contender.decide("unpriced", "it has no price. Give it one, as in --server '{base: NAME, price: 250000 USD}'");
    } else if (budget && contender.capital > budget->value) {
      contender.decide("over-limit", fmt::format("it costs {} {}", human(contender.capital), currency_));
    }
  }

  // A lone training job has a bound on its speed, which saves tuning it.
  void rule_out(Contender& contender, double to_beat) const {
    const Scenario open = load(contender.design, false).scenario;
    const auto* job = workload_as<TrainingWorkload>(open.jobs.front());
    if (job == nullptr || open.jobs.size() > 1) return;
    const std::optional<Seconds> least = least_sample_time(open, open.jobs.front(), {.kept = kept_keys(*job)});
    if (!least) return;
    const auto count = [](std::optional<std::int64_t> given) { return static_cast<double>(given.value_or(0)); };
    const double samples = count(job->samples) + count(job->tokens) / job->seq_len.value_or(1) +
                           count(job->steps) * count(job->global_batch);
    if (*least * samples > choosing_.limits.training_time.value_or(Seconds{unbounded})) {
      contender.decide("misses-target",
                       fmt::format("'{}' takes at least {}", open.jobs.front().name, human(*least * samples)));
    } else if (least->value >= to_beat) {
      contender.decide("beaten", "no layout could make it faster than a cheaper design");
    }
  }

  void simulate_design(Contender& contender) const {
    const LoadedScenario loaded = load(contender.design, true);
    contender.identity = design_identity(loaded.scenario);
    contender.summary = run_to_summary(loaded.scenario);
    contender.yaml = loaded.resolved;
    contender.time = user_time(contender.summary, choosing_.job).value_or(unbounded);
    contender.status = "ok";
    if (std::isinf(contender.time)) contender.decide("misses-target", "a job gets nothing done");
    for (const auto& [name, job] : jobs_of(contender.summary)) {
      const std::string missed = missed_target(name, std::get<Figures>(job), choosing_.limits);
      if (!missed.empty()) contender.decide("misses-target", missed);
    }
    const std::string exceeded = exceeded_limit(contender.summary, loaded.scenario.site, choosing_.limits);
    if (!exceeded.empty()) contender.decide("over-limit", exceeded);
    if (!contender.design.nodes && number_at(contender.identity, "gpus") > choosing_.space.most_gpus) {
      contender.decide("over-limit", "it needs more GPUs than --max-gpus");
    }
    set_capital(contender, number_if_known(contender.summary, "cost.capital"));
  }

  void judge(Contender& contender, double to_beat) const {
    guarded(contender, [&] {
      if (contender.status.empty() && !choosing_.exhaustive && !choosing_.smallest) rule_out(contender, to_beat);
      if (contender.status.empty()) simulate_design(contender);
    });
  }

  const ScenarioSource& workload_;
  Overrides overrides_;
  const Choosing& choosing_;
  std::string currency_;
};

Figures contender_row(const Contender& contender, const Job& lead) {
  Figures row = joined(contender.identity, {{"status", contender.status},
                                            {"reason", contender.reason.empty() ? Figure::Value() : contender.reason},
                                            {"capital", figure_or_null(contender.capital)}});
  const Figures& summary = contender.summary;
  if (summary.empty()) return row;
  const auto [rate, unit] = performance_of(lead, summary);
  return joined(std::move(row), {{"total_cost", figure_or_null(number_if_known(summary, "cost.total"))},
                                 {"peak_power_w", figure_or_null(number_if_known(summary, "cluster.peak_power_w"))},
                                 {"performance", figure_or_null(rate)},
                                 {"performance_unit", unit}});
}

// What the ranking cannot see, and what the runs of the chosen designs warned of.
std::vector<std::string> choice_warnings(const LoadedScenario& loaded, const std::vector<Figures>& chosen) {
  std::vector<std::string> warnings = fixed_duration_caveats(loaded.scenario.jobs);
  if (loaded.scenario.cloud.burst_after) {
    warnings.emplace_back(
        "jobs may burst to the cloud, whose bill is no part of the capital that designs are ranked by. "
        "The total cost includes it");
  }
  std::map<std::string, std::vector<std::size_t>> designs_by_warning;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    for (const std::string& warning : std::get<std::vector<std::string>>(figure_at(chosen[i], "summary.warnings"))) {
      designs_by_warning[warning].push_back(i + 1);
    }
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
  open_training_layouts(workload, true, probing);
  LoadedScenario loaded = workload.load(probing);
  if (loaded.scenario.jobs.empty())
    throw loaded.locate(InputError("there is no workload: give 'jobs' at least one", {"jobs"}));
  return loaded;
}

Choice choose(const ScenarioSource& workload, Overrides overrides, const Choosing& choosing,
              const StudyProgress& progress) {
  const LoadedScenario loaded = load_workload(workload, overrides);
  Job lead = loaded.scenario.jobs.front();
  try {
    if (!choosing.job.empty()) lead = job_to_study(loaded.scenario, choosing.job, "");
  } catch (const InputError& error) {
    throw loaded.locate(error);
  }
  const bool growing = open_up(loaded, overrides) || choosing.smallest;
  const std::vector<Design> designs = designs_in(choosing.space, growing);
  if (designs.empty()) throw InputError("No server has as few GPUs as --max-gpus.");
  const Chooser chooser(workload, overrides, choosing, loaded.currency);
  std::vector<Contender> field = choosing.smallest ? chooser.smallest(designs) : chooser.all(designs, progress);
  std::erase_if(field, [](const Contender& contender) { return contender.status.empty(); });
  std::ranges::stable_sort(field, {}, [](const Contender& one) { return std::pair(one.capital, one.time); });

  Choice choice{.inputs = loaded.inputs};
  std::vector<Figures> chosen;
  std::vector<Figures> others;
  double best = unbounded;
  double cheapest_time = 0;
  double clearly_best = unbounded;  // the last time that beat the one before by more than the model's error
  const std::vector<MeasuredError> errors = measured_errors(lead.kind);
  const double error = errors.empty() || loaded.calibration == "none" ? 0 : errors.front().left_out;
  for (Contender& contender : field) {
    const bool unbeaten = contender.status == "ok" && contender.time < best * (1 - 1e-6);
    if (unbeaten) best = contender.time;
    if (contender.status == "ok" && !unbeaten && !choosing.smallest)
      contender.decide("beaten", "a design that costs no more is as fast");
    if (contender.status != "ok") {
      others.push_back(contender_row(contender, lead));
      continue;
    }
    if (chosen.empty()) cheapest_time = contender.time;
    const bool marginal = unbeaten && clearly_best < contender.time * (1 + error);
    if (unbeaten && !marginal) clearly_best = contender.time;
    chosen.push_back(joined(contender_row(contender, lead), {{"speed", cheapest_time / contender.time},
                                                             {"unbeaten", unbeaten},
                                                             {"within_model_error", marginal},
                                                             {"summary", contender.summary}}));
    choice.scenarios.push_back(std::move(contender.yaml));
  }
  std::vector<std::string> warnings = choice_warnings(loaded, chosen);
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
