#include "analysis/results/summary.h"

#include <algorithm>

#include "analysis/results/standing.h"
#include "scenarios/accuracy.h"
#include "workloads/simulation/hash_luck.h"

namespace clustersim {
namespace {

// The textbook machine, whose collectives are not tuned, was never measured.
Registry<std::vector<MeasuredError>> errors_by_kind(const Scenario& scenario) {
  Registry<std::vector<MeasuredError>> kinds;
  for (const Job& job : scenario.jobs) {
    if (!scenario.collectives.tuned ||
        std::ranges::any_of(kinds, [&](const auto& kind) { return kind.name == job.kind; }))
      continue;
    std::vector<MeasuredError> errors = measured_errors(job.workload->kind().evidence);
    if (!errors.empty()) kinds.push_back({job.kind, std::move(errors)});
  }
  return kinds;
}

std::vector<std::optional<Trust>> trusts_of(const Scenario& scenario, const Result& result) {
  std::vector<std::optional<Trust>> trusts(result.jobs.size());
  for (std::size_t i = 0; i < trusts.size(); ++i)
    trusts[i] = trust_in(scenario, scenario.jobs[i], result.by_job[i].outcome, hash_luck_of(result, i));
  return trusts;
}

Figures jobs_with(const std::vector<std::optional<Trust>>& trusts, const Scenario& scenario, const Result& result) {
  Figures jobs = result.jobs;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const std::optional<Trust>& trust = trusts[i];
    if (!trust) continue;
    Metrics metrics;
    report_trust(metrics, scenario.jobs[i].workload.get(), result.by_job[i], *trust);
    auto& figures = std::get<Figures>(jobs[i].value);
    figures = joined(std::move(figures), metrics.take());
  }
  return jobs;
}

Figures summary_from(Metrics metrics, const Scenario& scenario, const Result& result) {
  const auto report_error = [&](const MeasuredError& error) {
    metrics.add("meaning", error.meaning, "What the figure is the error of.");
    metrics.add("fitted", error.fitted,
                "The mean absolute error on the measurements that the constants were fitted to.", Unit::share);
    metrics.add("left_out", error.left_out,
                "The same with each source predicted by a fit that did not see it. Judge by this one.", Unit::share);
    metrics.add("rows", error.rows, "How many measurements.");
    metrics.add("sources", error.sources, "From how many sources.");
  };
  const std::vector<std::optional<Trust>> trusts = trusts_of(scenario, result);
  const Figures jobs = jobs_with(trusts, scenario, result);
  metrics.add("format", 1, "1. Keys may be [added](compatibility.md) without raising it.");
  metrics.add("name", scenario.name, "The scenario's name.");
  metrics.add("seed", scenario.seed, "Its seed.");
  metrics.add("makespan_s", result.makespan, "From time 0 to the end of the last job, or to `simulation.until`.",
              Better::less, Headline{1, "Time until all is done"}, SweepRank{11});
  metrics.add("cluster", result.cluster, "Its use.");
  metrics.add("jobs", jobs,
              "Each job by name, in file order, with [the keys of every job](#every-job) and those of its kind.");
  metrics.add("site", result.site, "[Racks and power](models/cost.md).");
  metrics.add("cost", result.cost, "What owning and renting cost.");
  metrics.add("cloud", when(!result.cloud.empty(), result.cloud),
              "Bursts to the cloud; null without `cloud.burst_after`.");
  metrics.by_name("accuracy",
                  "The built-in constants' [error against measurements](accuracy.md), by kind of job in the scenario "
                  "and by figure, also "
                  "when a calibration file is laid over them. Empty with `calibration: none`.",
                  errors_by_kind(scenario), [&](const auto& kind) { metrics.each_by_name(kind.value, report_error); });
  metrics.group("standing", "What a [verdict](models/verdict.md) weighs, beside `cost`.",
                [&] { report_standing(metrics, standing_of(scenario, result, trusts, jobs)); });
  metrics.add("warnings", result.warnings, "A list of texts.");
  return metrics.take();
}

}  // namespace

Figures summary_of(const Scenario& scenario, const Result& result) { return summary_from(Metrics(), scenario, result); }

Figures listed_summary() { return summary_from(Metrics(true), {}, listed_result()); }

Figures listed_job(WorkloadPtr kind) {
  const Job job{.workload = std::move(kind)};
  Metrics metrics(true);
  report_job(metrics, job, {}, {});
  metrics.extend(listed_hash_luck());
  report_trust(metrics, job.workload.get(), {}, {});
  return metrics.take();
}

void attach_summary_metrics(Figures& summary, const Registry<JobKind>& kinds) {
  attach_metrics(summary, listed_summary());
  Figure* jobs = find_figure(summary, "jobs");
  if (jobs == nullptr) return;
  for (Figure& named : std::get<Figures>(jobs->value)) {
    auto& job = std::get<Figures>(named.value);
    attach_metrics(job, listed_job(blank_workload(kinds, shown(job, "kind"))));
  }
}

}  // namespace clustersim
