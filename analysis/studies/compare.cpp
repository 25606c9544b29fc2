#include "analysis/studies/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/results/mean_estimate.h"
#include "analysis/verdict/verdict.h"
#include "scenarios/accuracy.h"
#include "scenarios/language/layers.h"
#include "scenarios/sweep.h"
#include "sim/cores.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

// The donor's layers, without the keys that the design has.
Layers lent_layers(const Layers& donor, const Layers& design) {
  Layers lent;
  for (const TreePtr& layer : donor) {
    std::vector<Tree::Entry> entries = layer->entries;
    std::erase_if(entries, [&](const Tree::Entry& entry) {
      return entry.key == "name" || entry.key == "cluster" || entry.key == "base" ||
             !layers_of(design, entry.key).empty();
    });
    lent.push_back(make_map(std::move(entries), layer->place));
  }
  return lent;
}

// One number of one run.
struct Reading {
  std::string job;  // empty for the whole design
  std::string key;
  double value;
  Metric metric;
  std::optional<double> model_error;
};

std::optional<double> model_error_of(const Job& job, std::string_view evidence) {
  const std::vector<MeasuredError> errors = measured_errors(job.workload->kind().evidence);
  const auto own = evidence.empty() ? errors.begin() : std::ranges::find(errors, evidence, &MeasuredError::name);
  return own == errors.end() ? std::nullopt : std::optional(own->left_out);
}

// Those of the `listing` that are declared to be compared, from a run's `figures` of the job.
void read_compared(const Job& job, const Figures& listing, const Figures& figures, std::vector<Reading>& readings) {
  for (const auto& [key, value, metric] : listing) {
    if (const auto* parts = std::get_if<Figures>(&value))
      read_compared(job, *parts, figures_under(figures, key), readings);
    if (metric.compared.heading.empty()) continue;
    readings.push_back({job.name, metric.compared.key.empty() ? key : std::string(metric.compared.key),
                        known(figures, key) ? number_at(figures, key) : not_known, metric,
                        model_error_of(job, metric.compared.evidence)});
  }
}

std::vector<Reading> readings_of(const Scenario& scenario, const Result& result, const std::string& lead) {
  const Accounts& accounts = result.accounts;
  const double power = accounts.mean_power().value;
  std::vector<Reading> readings{{"", "makespan_s", result.makespan.value, {Unit::seconds}},
                                {"", "power_w", power, {Unit::watts}},
                                {"", "energy_j", accounts.energy().value, {Unit::joules}},
                                {"", "capital", accounts.capital().value, {Unit::money}},
                                {"", "total_cost", accounts.total().value, {Unit::money}},
                                {"", "idle_share", accounts.idle_cost() / accounts.run_cost(), {Unit::share}}};
  for (std::size_t i = 0; i < scenario.jobs.size(); ++i) {
    const Job& job = scenario.jobs[i];
    const auto& [name, outcome, achieved, bill] = result.by_job[i];
    const double rate = achieved.rate.value_or(not_known);
    const std::optional<double> error = achieved.follows_arrivals ? std::nullopt : model_error_of(job, "");
    readings.push_back(
        {name, "performance", rate, {achieved.unit == "B/s" ? Unit::bytes_per_second : Unit::number}, error});
    readings.push_back({name, "cost_per_million_tokens", bill.cost_per_million_tokens.value, {Unit::money}, error});
    if (name == lead) {
      readings.push_back({"", "performance_per_cost", rate / accounts.total().value, {Unit::number}, error});
      // What rented GPUs draw is not known.
      readings.push_back(
          {"", "performance_per_watt", accounts.used_cloud() ? not_known : rate / power, {Unit::number}, error});
    }
    // Its kind's figures come before those of every job.
    Metrics own(true);
    job.workload->report(own, {});
    read_compared(job, joined(own.take(), listed_job()), std::get<Figures>(result.jobs[i].value), readings);
  }
  return readings;
}

// Under ECMP, the mean of each over the hashings that have it.
std::vector<Reading> expected_readings(const Scenario& scenario, const Result& result, const std::string& lead) {
  std::vector<Reading> readings = readings_of(scenario, result, lead);
  if (result.hashings.empty()) return readings;
  std::vector<std::vector<double>> values(readings.size());
  for (const Result& hashing : result.hashings) {
    const std::vector<Reading> own = readings_of(scenario, hashing, lead);
    for (std::size_t i = 0; i < own.size(); ++i) values[i].push_back(own[i].value);
  }
  for (std::size_t i = 0; i < readings.size(); ++i) readings[i].value = estimate_mean(values[i]).mean;
  return readings;
}

// A design's runs. One that cannot run has a reason, and no readings.
struct DesignRuns {
  Scenario scenario;
  std::string reason;
  Result result;  // this and the next are of the first replication
  Figures summary;
  std::vector<std::vector<Reading>> readings;  // these two are by replication
  std::vector<Contender> contenders;

  std::vector<double> samples(const Reading& which) const {
    std::vector<double> values;
    for (const std::vector<Reading>& run : readings) {
      const auto own =
          std::ranges::find_if(run, [&](const Reading& one) { return one.job == which.job && one.key == which.key; });
      values.push_back(own != run.end() && std::isfinite(own->value) ? own->value : not_known);
    }
    return values;
  }
};

// Without the differences and the scatter that rounding alone makes in numbers of this size.
MeanEstimate without_rounding(MeanEstimate estimate, double size) {
  for (double* number : {&estimate.mean, &estimate.half_width}) {
    if (std::abs(*number) < 1e-9 * std::abs(size)) *number = 0;
  }
  return estimate;
}

// Empty when no replication has the reading.
Figures estimate_against(const DesignRuns& own, const DesignRuns& first, const Reading& reading, bool calibrated) {
  std::vector<double> samples = own.samples(reading);
  MeanEstimate mean = estimate_mean(samples);
  mean = without_rounding(mean, mean.mean);
  if (mean.count == 0) return {};
  Figures estimate{{"mean", mean.mean}, figure("half_width", mean.half_width)};
  if (&own == &first) return estimate;

  const std::vector<double> base = first.samples(reading);
  std::ranges::transform(samples, base, samples.begin(), std::minus());
  const MeanEstimate paired = without_rounding(estimate_mean(samples), mean.mean);
  const double relative = paired.mean == 0 ? 0 : paired.mean / estimate_mean(base).mean;
  const std::optional<double> error = calibrated ? reading.model_error : std::nullopt;
  return joined(
      std::move(estimate),
      {figure("difference", paired.mean), figure("difference_half_width", paired.half_width),
       figure("relative_difference", relative),
       figure("within_noise", when(paired.count > 1, std::abs(paired.mean) < paired.half_width)),
       figure("model_error", error),
       figure("within_model_error", when(error && paired.count > 0, std::abs(relative) < error.value_or(0)))});
}

Figures comparison_of(const DesignRuns& own, const DesignRuns& first, bool calibrated) {
  Figures whole;
  Figures jobs;
  for (const JobResult& job : own.result.by_job)
    jobs.push_back({job.name, Figures{figure("performance_unit", job.achieved.unit)}});
  for (const Reading& reading : own.readings.front()) {
    Figures estimate = estimate_against(own, first, reading, calibrated);
    if (estimate.empty()) continue;
    Figures& into = reading.job.empty() ? whole : std::get<Figures>(find_figure(jobs, reading.job)->value);
    into.push_back({reading.key, std::move(estimate), reading.metric});
  }
  whole.push_back({"jobs", std::move(jobs)});
  return whole;
}

std::vector<DesignRuns> run_designs(const std::vector<ComparedDesign>& designs, const std::string& lead,
                                    int replications, const StudyProgress& progress) {
  std::vector<DesignRuns> all = results_on_cores(designs.size(), [&](std::size_t i) {
    DesignRuns runs{designs[i].loaded.scenario};
    try {
      size_scenario(runs.scenario);
    } catch (const InputError& error) {
      runs.reason = error.what();
    }
    return runs;
  });
  const std::vector<DesignRuns> sized = all;
  const std::size_t count = all.size() * replications;
  run_on_cores(count, [&](std::size_t i) -> Delivery {
    const std::size_t design = i % sized.size();
    const auto replication = static_cast<std::int64_t>(i / sized.size());
    if (!sized[design].reason.empty()) return [] {};
    Scenario scenario = sized[design].scenario;
    scenario.seed = Sweep{.seed = scenario.seed}.seed_of(0, replication);
    try {
      Result run = simulate(scenario);
      Figures figures = summary_of(scenario, run);
      return [&, i, design, summary = std::move(figures), result = std::move(run)] {
        if (all[design].readings.empty()) std::tie(all[design].result, all[design].summary) = std::tie(result, summary);
        all[design].contenders.push_back(contender_of("", summary));
        all[design].readings.push_back(expected_readings(sized[design].scenario, result, lead));
        progress(static_cast<double>(i + 1) / static_cast<double>(count));
      };
    } catch (const InputError& error) {
      return [&all, design, error] { all[design].reason = error.what(); };
    }
  });
  return all;
}

}  // namespace

std::vector<ComparedDesign> load_designs(const std::vector<std::string>& files, const std::string& workload,
                                         Overrides overrides,
                                         const std::function<ScenarioSource(const std::string&)>& read) {
  overrides.sizing = false;
  // They come after the layers that are lent, which they may change.
  Layers sets;
  for (const std::string& set : std::exchange(overrides.sets, {}))
    sets.push_back(parse_override(set, "--set " + set, overrides.rules));
  Layers donor = workload.empty() ? Layers{} : read(workload).layers();
  std::vector<ComparedDesign> designs;
  for (const std::string& file : files) {
    const ScenarioSource source = read(file);
    const Layers own = source.layers();
    const bool borrows = !workload.empty() || layers_of(own, "jobs").empty();
    overrides.layers = borrows ? lent_layers(donor, own) : Layers{};
    overrides.layers.insert(overrides.layers.end(), sets.begin(), sets.end());
    designs.push_back({file, source.load(overrides)});
    overrides.seed = designs.front().loaded.scenario.seed;
    if (donor.empty()) donor = own;
  }
  return designs;
}

Figures compare(const std::vector<ComparedDesign>& designs, const std::string& job, int replications,
                const StudyProgress& progress, const DesignLimits& limits) {
  const Scenario& leading = designs.front().loaded.scenario;
  const std::string lead =
      job_to_study(leading, job.empty() && !leading.jobs.empty() ? leading.jobs.front().name : job, "").name;
  const std::vector<DesignRuns> all = run_designs(designs, lead, replications, progress);
  const auto first = std::ranges::find(all, "", &DesignRuns::reason);
  std::vector<NamedFile> names(designs.size());
  std::ranges::transform(designs, names.begin(),
                         [](const ComparedDesign& one) { return NamedFile{one.loaded.scenario.name, one.file}; });
  const std::vector<std::string> labels = design_labels(names);
  std::vector<std::string> of_runs;
  std::vector<Figures> rows;
  std::vector<Contender> contenders;
  std::string currency;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const LoadedScenario& loaded = designs[i].loaded;
    const Figures identity{{"design", labels[i]}, {"file", designs[i].file}};
    if (!all[i].reason.empty()) {
      rows.push_back(infeasible_row(joined({{"format", 1}, {"name", loaded.scenario.name}}, identity), all[i].reason));
      contenders.push_back({labels[i], Objection{"infeasible", all[i].reason}});
      continue;
    }
    if (!currency.empty() && currency != loaded.currency) {
      throw LocatedError(
          loaded.written->place,
          fmt::format("this design's prices are in {}, and those before it are in {}", loaded.currency, currency));
    }
    currency = loaded.currency;
    contenders.emplace_back(mean_contender(all[i].contenders)).name = labels[i];
    rows.push_back(
        joined(joined(all[i].summary, identity),
               {{"status", "ok"}, {"comparison", comparison_of(all[i], *first, loaded.calibration != "none")}}));
    for (const std::string& warning : all[i].result.warnings)
      of_runs.push_back(fmt::format("{}: {}", labels[i], warning));
  }
  const bool with_speed = std::ranges::any_of(all, has_speed, &DesignRuns::scenario);
  std::vector<std::string> warnings = fixed_duration_caveats(leading.jobs, with_speed);
  std::ranges::copy(unlike_warnings(contenders), std::back_inserter(warnings));
  std::ranges::copy(of_runs, std::back_inserter(warnings));
  return {{"format", 1},
          {"job", lead},
          {"baseline", first == all.end() ? Figure::Value() : labels[first - all.begin()]},
          {"replications", replications},
          {"verdict", verdict_figures(judge(std::move(contenders), {limits, job}))},
          {"designs", std::move(rows)},
          {"warnings", std::move(warnings)}};
}

}  // namespace clustersim
