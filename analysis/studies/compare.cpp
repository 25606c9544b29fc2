#include "analysis/studies/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

#include "analysis/results/mean_estimate.h"
#include "scenarios/accuracy.h"
#include "scenarios/language/layers.h"
#include "scenarios/sweep.h"
#include "sim/cores.h"
#include "workloads/kinds/serving/serving.h"
#include "workloads/kinds/training/training.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

constexpr double no_reading = std::numeric_limits<double>::quiet_NaN();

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

// What a job does, as far as a design should leave it alone.
std::string work_in_words(const Job& job) {
  if (const auto* training = workload_as<TrainingWorkload>(job)) {
    return fmt::format("{} {} {} {} {} {}", parameters(training->model), training->seq_len.value_or(0),
                       training->global_batch.value_or(0), training->steps.value_or(0), training->tokens.value_or(0),
                       training->samples.value_or(0));
  }
  const auto* service = workload_as<ServingWorkload>(job);
  if (service == nullptr) return job.kind;
  return fmt::format("{} {} {}", parameters(service->model), mean_tokens(service->requests),
                     load_of(service->requests).arrival->mean_rate().value_or(Frequency{}).value);
}

std::vector<std::string> caveats_of(const std::vector<ComparedDesign>& designs) {
  const std::vector<Job>& jobs = designs.front().loaded.scenario.jobs;
  std::vector<std::string> caveats = fixed_duration_caveats(jobs);
  for (const ComparedDesign& design : designs) {
    const SiteSpec& site = design.loaded.scenario.site;
    const SiteSpec& first = designs.front().loaded.scenario.site;
    if (site.life != first.life || site.utilization != first.utilization) {
      caveats.push_back(fmt::format(
          "'{}' has another site.life or site.utilization than '{}', so their total costs do not buy the same work",
          design.file, designs.front().file));
    }
    const auto same = [](const Job& a, const Job& b) {
      return a.name == b.name && work_in_words(a) == work_in_words(b);
    };
    if (std::ranges::is_permutation(jobs, design.loaded.scenario.jobs, same)) continue;
    caveats.push_back(fmt::format("the jobs of '{}' differ from those of '{}', so more than the design is compared",
                                  design.file, designs.front().file));
  }
  return caveats;
}

// A service holds its GPUs until its last answer, which in a short run is a good part of the time.
void warn_of_short_runs(const Scenario& scenario, const Figures& summary, std::vector<std::string>& warnings) {
  for (const Job& job : scenario.jobs) {
    const auto* service = workload_as<ServingWorkload>(job);
    const Figures& results = job_named(summary, job.name);
    if (service == nullptr || is_true(results, "overloaded") || !number_if_known(results, "end_s")) continue;
    const std::optional<Seconds> duration = load_of(service->requests).duration;
    const Seconds held{number_at(results, "end_s") - number_if_known(results, "start_s").value_or(INFINITY)};
    if (!duration || held < 1.05 * *duration) continue;
    warnings.push_back(
        fmt::format("the last answers of '{}' add {:.0f}% to its run, and so to its cost for a token. A longer "
                    "'duration' shrinks that",
                    job.name, 100 * (held / *duration - 1)));
  }
}

// One number of one run.
struct Reading {
  std::string job;  // empty for the whole design
  std::string key;
  double value;
  std::optional<double> model_error;
};

std::optional<double> model_error_of(const Figures& job, std::string_view key) {
  const auto& kind = std::get<std::string>(figure_at(job, "kind"));
  // Until it is overloaded, an open service's throughput is its arrival rate.
  const bool follows_arrivals = number_if_known(job, "offered_load") && !is_true(job, "overloaded");
  if (key == "wait_s" || key == "slo_attainment" || (key == "performance" && follows_arrivals)) return std::nullopt;
  const std::vector<MeasuredError> errors = measured_errors(kind);
  if (errors.empty()) return std::nullopt;
  const auto own =
      std::ranges::find_if(errors, [&](const MeasuredError& error) { return key.starts_with(error.figure); });
  return (own != errors.end() ? *own : errors.front()).left_out;
}

std::vector<Reading> readings_of(const Scenario& scenario, const Figures& summary, const std::string& lead) {
  const auto known = [&](std::string_view path) { return number_if_known(summary, path).value_or(no_reading); };
  const double power = known("cluster.mean_power_w");
  std::vector<Reading> readings{{"", "makespan_s", known("makespan_s")},
                                {"", "power_w", power},
                                {"", "energy_j", known("cluster.energy_j")},
                                {"", "capital", known("cost.capital")},
                                {"", "total_cost", known("cost.total")}};
  for (const Job& given : scenario.jobs) {
    const std::string& name = given.name;
    const Figures& job = job_named(summary, name);
    const double rate = performance_of(given, summary).rate.value_or(no_reading);
    const std::optional<double> error = model_error_of(job, "performance");
    readings.push_back({name, "performance", rate, error});
    readings.push_back(
        {name, "cost_per_million_tokens", number_if_known(job, "cost_per_million_tokens").value_or(no_reading), error});
    if (name == lead) {
      readings.push_back({"", "performance_per_cost", rate / known("cost.total"), error});
      // What rented GPUs draw is not known.
      readings.push_back({"", "performance_per_watt", known("cloud.jobs") > 0 ? no_reading : rate / power, error});
    }
    for (const std::string_view path :
         {"step_time_s", "time_to_train_s", "time_s", "ttft_s.p99", "tpot_s.p99", "latency_s.p99", "slo_attainment",
          "job_wait_s.mean", "job_wait_s.p99", "job_run_s.mean", "duration_s.mean", "wait_s"}) {
      // "ttft_s.p99" is called "ttft_p99_s".
      std::string key(path);
      if (const std::size_t dot = key.find('.'); dot != std::string::npos) {
        key = fmt::format("{}_{}_s", path.substr(0, dot - 2), path.substr(dot + 1));
      }
      readings.push_back({name, key, number_if_known(job, path).value_or(no_reading), model_error_of(job, key)});
    }
  }
  return readings;
}

// A design's runs. One that cannot run has a reason, and no readings.
struct DesignRuns {
  Scenario scenario;
  std::string reason;
  Figures summary;                             // of the first replication
  std::vector<std::vector<Reading>> readings;  // by replication

  std::vector<double> samples(const Reading& which) const {
    std::vector<double> values;
    for (const std::vector<Reading>& run : readings) {
      const auto own =
          std::ranges::find_if(run, [&](const Reading& one) { return one.job == which.job && one.key == which.key; });
      values.push_back(own != run.end() && std::isfinite(own->value) ? own->value : no_reading);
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
  Figures estimate{{"mean", mean.mean}, {"half_width", figure_or_null(mean.half_width)}};
  if (&own == &first) return estimate;

  const std::vector<double> base = first.samples(reading);
  std::ranges::transform(samples, base, samples.begin(), std::minus());
  const MeanEstimate paired = without_rounding(estimate_mean(samples), mean.mean);
  const double relative = paired.mean == 0 ? 0 : paired.mean / estimate_mean(base).mean;
  const auto verdict = [](bool judged, bool yes) { return judged ? Figure::Value(yes) : Figure::Value(); };
  const std::optional<double> error = calibrated ? reading.model_error : std::nullopt;
  return joined(std::move(estimate),
                {{"difference", figure_or_null(paired.mean)},
                 {"difference_half_width", figure_or_null(paired.half_width)},
                 {"relative_difference", figure_or_null(relative)},
                 {"within_noise", verdict(paired.count > 1, std::abs(paired.mean) < paired.half_width)},
                 {"model_error", figure_or_null(error)},
                 {"within_model_error", verdict(error && paired.count > 0, std::abs(relative) < error.value_or(0))}});
}

Figures comparison_of(const DesignRuns& own, const DesignRuns& first, bool calibrated) {
  Figures whole;
  Figures jobs;
  for (const Job& job : own.scenario.jobs) {
    jobs.push_back({job.name, Figures{{"performance_unit", performance_of(job, own.summary).unit}}});
  }
  for (const Reading& reading : own.readings.front()) {
    Figures estimate = estimate_against(own, first, reading, calibrated);
    if (estimate.empty()) continue;
    Figures& into =
        reading.job.empty() ? whole : std::get<Figures>(std::ranges::find(jobs, reading.job, &Figure::key)->value);
    into.push_back({reading.key, std::move(estimate)});
  }
  whole.push_back({"jobs", std::move(jobs)});
  return whole;
}

// Their names, unless two share one, as they do when it comes from a common base.
std::vector<std::string> design_labels(const std::vector<ComparedDesign>& designs) {
  std::vector<std::string> labels;
  for (int choice = 0; choice < 3; ++choice) {
    labels.clear();
    for (const auto& [file, loaded] : designs) {
      labels.push_back(std::array{loaded.scenario.name, std::filesystem::path(file).stem().string(), file}[choice]);
    }
    if (std::ranges::all_of(labels, [&](const std::string& label) { return std::ranges::count(labels, label) == 1; }))
      break;
  }
  return labels;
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
      return [&, i, design, summary = run_to_summary(scenario)] {
        if (all[design].readings.empty()) all[design].summary = summary;
        all[design].readings.push_back(readings_of(sized[design].scenario, summary, lead));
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
                                         Overrides overrides) {
  overrides.sizing = false;
  // They come after the layers that are lent, which they may change.
  Layers sets;
  for (const std::string& set : std::exchange(overrides.sets, {})) sets.push_back(parse_override(set, "--set " + set));
  Layers donor = workload.empty() ? Layers{} : ScenarioSource::from_file(workload).layers();
  std::vector<ComparedDesign> designs;
  for (const std::string& file : files) {
    const ScenarioSource source = ScenarioSource::from_file(file);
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
                const StudyProgress& progress) {
  const Scenario& leading = designs.front().loaded.scenario;
  const std::string lead =
      job_to_study(leading, job.empty() && !leading.jobs.empty() ? leading.jobs.front().name : job, "").name;
  const std::vector<DesignRuns> all = run_designs(designs, lead, replications, progress);
  const auto first = std::ranges::find(all, "", &DesignRuns::reason);
  const std::vector<std::string> labels = design_labels(designs);
  std::vector<std::string> warnings = caveats_of(designs);
  std::vector<Figures> rows;
  std::string currency;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const LoadedScenario& loaded = designs[i].loaded;
    const Figures identity{{"design", labels[i]}, {"file", designs[i].file}};
    if (!all[i].reason.empty()) {
      rows.push_back(infeasible_row(joined({{"format", 1}, {"name", loaded.scenario.name}}, identity), all[i].reason));
      continue;
    }
    if (!currency.empty() && currency != loaded.currency) {
      throw LocatedError(
          loaded.written->place,
          fmt::format("this design's prices are in {}, and those before it are in {}", loaded.currency, currency));
    }
    currency = loaded.currency;
    rows.push_back(
        joined(joined(all[i].summary, identity),
               {{"status", "ok"}, {"comparison", comparison_of(all[i], *first, loaded.calibration != "none")}}));
    auto own = std::get<std::vector<std::string>>(figure_at(all[i].summary, "warnings"));
    warn_of_short_runs(all[i].scenario, all[i].summary, own);
    for (const std::string& warning : own) warnings.push_back(fmt::format("{}: {}", labels[i], warning));
  }
  return {{"format", 1},
          {"job", lead},
          {"baseline", first == all.end() ? Figure::Value() : labels[first - all.begin()]},
          {"replications", replications},
          {"designs", std::move(rows)},
          {"warnings", std::move(warnings)}};
}

}  // namespace clustersim
