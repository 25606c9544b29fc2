#include "analysis/studies/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/results/summary.h"
#include "scenarios/language/layers.h"
#include "workloads/kinds/serving/serving.h"
#include "workloads/kinds/stream.h"

namespace clustersim {
namespace {

bool ignores_hardware(const Job& job) {
  const auto* stream = workload_as<StreamWorkload>(job);
  if (stream == nullptr) return job.kind == "fixed" || job.kind == "replay";
  return std::ranges::any_of(
      stream->mix, [](const JobTemplate& entry) { return entry.draw(RandomStream(0, "trial")).kind == "fixed"; });
}

}  // namespace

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

void open_training_layouts(const ScenarioSource& source, bool all, Overrides& overrides) {
  const Layers jobs = layers_of(source.layers(overrides), "jobs");
  for (const TreePtr& layer : jobs) {
    for (const auto& [name, job, place] : layer->entries) {
      const Layers own = layers_of(jobs, name);
      const Layers kind = layers_of(own, "kind");
      if (kind.empty() || kind.back()->text != "training" || (!all && !layers_of(own, "parallel").empty())) continue;
      overrides.layers.push_back(layer_at({"jobs", name, "parallel"}, make_scalar("auto", place), place));
    }
  }
}

std::vector<std::string> fixed_duration_caveats(const std::vector<Job>& jobs) {
  std::vector<std::string> caveats;
  for (const Job& job : jobs) {
    if (!ignores_hardware(job)) continue;
    caveats.push_back(fmt::format(
        "'{}' has fixed durations, which are the same on any hardware: only its waits can differ", job.name));
  }
  return caveats;
}

Figures run_to_summary(const Scenario& scenario) { return summary_of(scenario, run_unrecorded(scenario)); }

const Figures& jobs_of(const Figures& summary) { return std::get<Figures>(figure_at(summary, "jobs")); }

const Figures& job_named(const Figures& summary, const std::string& name) {
  return std::get<Figures>(std::ranges::find(jobs_of(summary), name, &Figure::key)->value);
}

Figure::Value figure_or_null(std::optional<double> number) {
  return number && std::isfinite(*number) ? Figure::Value(*number) : Figure::Value();
}

Figures joined(Figures first, const Figures& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Figures infeasible_row(Figures identity, const std::string& reason) {
  return joined(std::move(identity), {{"status", "infeasible"}, {"reason", reason}});
}

Performance performance_of(const Job& job, const Figures& summary) {
  const Figures& results = job_named(summary, job.name);
  const auto known = [&](std::string_view path) { return number_if_known(results, path); };
  if (const std::optional<double> samples = known("samples_per_s")) {
    // A job that was cut short in mid-step has a goodput that says little.
    const double useful = known("progress") == 1.0 ? known("goodput").value_or(1) : 1;
    const std::optional<double> tokens = known("tokens_per_s");
    return {tokens.value_or(*samples) * useful, tokens ? "tokens/s" : "samples/s"};
  }
  if (const auto* service = workload_as<ServingWorkload>(job)) {
    const bool judged = service->slo.any();
    std::optional<double> rate = known(judged ? "goodput_requests_per_s" : "requests_per_s");
    // Those rates count the wait for the last answers, which makes a slower service that keeps up seem to serve less.
    const std::optional<Frequency> offered = load_of(service->requests).arrival->mean_rate();
    if (offered && known("offered_load") && !is_true(results, "overloaded")) {
      const double served = number_at(results, "completed");
      rate = offered->value * known("slo_attainment").value_or(served / (served + number_at(results, "rejected")));
    }
    return {rate, judged ? "good requests/s" : "requests/s"};
  }
  if (known("bus_bandwidth_bytes_per_s")) return {known("bus_bandwidth_bytes_per_s"), "B/s"};
  const double elapsed = known("end_s").value_or(number_at(summary, "makespan_s")) - known("submit_s").value_or(0);
  if (!known("start_s") || elapsed <= 0) return {};
  if (known("bytes")) return {*known("bytes") / elapsed, "B/s"};
  return {known("completed").value_or(number_at(results, "progress")) / elapsed, "jobs/s"};
}

std::optional<double> user_time(const Figures& job, Seconds makespan) {
  const auto known = [&](std::string_view path) { return number_if_known(job, path); };
  if (known("submitted")) {
    if (!known("job_run_s.mean")) return std::nullopt;
    return known("job_wait_s.mean").value_or(0) + *known("job_run_s.mean");
  }
  if (known("replicas")) return known("latency_s.mean");
  if (known("flows")) return known("duration_s.mean");
  const double work = number_at(job, "progress") * known("steps").value_or(1) * known("global_batch").value_or(1);
  const double elapsed = known("end_s").value_or(makespan.value) - known("submit_s").value_or(0);
  return work > 0 ? std::optional(elapsed / work) : std::nullopt;
}

std::optional<double> user_time(const Figures& summary, const std::string& job) {
  double logs = 0;
  int count = 0;
  for (const auto& [name, figures] : jobs_of(summary)) {
    if (!job.empty() && name != job) continue;
    const std::optional<double> time = user_time(std::get<Figures>(figures), Seconds{number_at(summary, "makespan_s")});
    if (!time) return std::nullopt;
    if (*time <= 0) continue;
    logs += std::log(*time);
    ++count;
  }
  return count > 0 ? std::optional(std::exp(logs / count)) : std::nullopt;
}

}  // namespace clustersim
