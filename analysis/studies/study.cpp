#include "analysis/studies/study.h"

#include <fmt/format.h>

#include <cmath>

#include "analysis/trust/trust.h"
#include "scenarios/keys/registries.h"
#include "scenarios/language/layers.h"

namespace clustersim {

const Job& job_to_study(const Scenario& scenario, const std::string& name, std::string_view kind) {
  std::vector<std::string> names;
  const Job* found = nullptr;
  for (const Job& job : scenario.jobs) {
    if (!kind.empty() && job.kind != kind) continue;
    names.push_back(job.name);
    if (name.empty() || job.name == name) found = &job;
  }
  const std::string what = kind.empty() ? "job" : fmt::format("{} job", kind);
  if (names.empty()) throw InputError(fmt::format("this command needs a {}, and there is none", what), {"jobs"});
  if (found == nullptr)
    throw InputError(fmt::format("no {} is named '{}'.{}", what, name, suggest(name, names)), {"jobs"});
  if (name.empty() && names.size() > 1) {
    throw InputError(fmt::format("there is more than one {}. Name one with --job: {}", what, fmt::join(names, ", ")),
                     {"jobs"});
  }
  return *found;
}

void open_layouts(const ScenarioSource& source, bool all, Overrides& overrides) {
  const Layers jobs = layers_of(source.layers(overrides), "jobs");
  for (const TreePtr& layer : jobs) {
    for (const auto& [name, job, place] : layer->entries) {
      const Layers own = layers_of(jobs, name);
      const Layers kind = layers_of(own, "kind");
      const WorkloadPtr blank = blank_workload(source.registries().job_kinds, kind.empty() ? "" : kind.back()->text);
      if (!blank || !blank->kind().spreads() || (!all && !layers_of(own, "parallel").empty())) continue;
      overrides.layers.push_back(layer_at({"jobs", name, "parallel"}, make_scalar("auto", place), place));
    }
  }
}

bool has_speed(const Scenario& scenario) {
  return std::ranges::any_of(scenario.cluster.nodes, [](const auto& group) { return group.value.speed.has_value(); });
}

std::vector<std::string> fixed_duration_caveats(const std::vector<Job>& jobs, bool with_speed) {
  std::vector<std::string> caveats;
  for (const Job& job : jobs) {
    if (!job.workload->traits().ignores_hardware) continue;
    caveats.push_back(fmt::format(
        "'{}' has fixed durations, which {}", job.name,
        with_speed
            ? "follow each node group's 'speed' and power cap, and nothing else of the hardware"
            : "are the same on any hardware without a power cap or a node group's 'speed': only its waits can differ"));
  }
  return caveats;
}

Figures picked_figures(const Workload& workload, const Outcome& outcome, std::initializer_list<std::string_view> keys) {
  Metrics metrics;
  workload.report(metrics, outcome);
  const Figures all = metrics.take();
  Figures picked;
  for (const std::string_view key : keys) picked.push_back(*find_figure(all, key));
  return picked;
}

Figures picked_trust(const Scenario& scenario, const Job& job, const Outcome& outcome,
                     std::initializer_list<std::string_view> keys) {
  Metrics metrics;
  if (const std::optional<Trust> trust = trust_in(scenario, job, outcome))
    report_trust(metrics, job.workload.get(), {.outcome = outcome}, *trust);
  Figures figures = metrics.take();
  for (const std::string_view end : {"interval.low", "interval.high"}) {
    if (Figure* bounds = find_figure(figures, end))
      std::erase_if(std::get<Figures>(bounds->value),
                    [&](const Figure& one) { return std::ranges::count(keys, one.key) == 0; });
  }
  return figures;
}

Figures infeasible_row(Figures identity, const std::string& reason) {
  return joined(std::move(identity), {{"status", "infeasible"}, {"reason", reason}});
}

std::optional<double> user_time(const Result& result, const std::string& job) {
  double logs = 0;
  int count = 0;
  for (const JobResult& one : result.by_job) {
    if (!job.empty() && one.name != job) continue;
    const std::optional<Seconds> time = one.achieved.user_time;
    if (!time) return std::nullopt;
    if (*time <= Seconds{}) continue;
    logs += std::log(time->value);
    ++count;
  }
  return when(count > 0, std::exp(logs / count));
}

}  // namespace clustersim
