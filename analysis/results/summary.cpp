#include "analysis/results/summary.h"

#include <algorithm>

#include "scenarios/accuracy.h"

namespace clustersim {
namespace {

// By kind of job. The textbook machine, whose collectives are not tuned, was never measured.
Figures accuracy_figures(const Scenario& scenario) {
  Figures kinds;
  if (!scenario.collectives.tuned) return kinds;
  for (const Job& job : scenario.jobs) {
    if (std::ranges::find(kinds, job.kind, &Figure::key) != kinds.end()) continue;
    Figures errors;
    for (const MeasuredError& error : measured_errors(job.kind)) {
      errors.push_back({error.figure, Figures{{"meaning", error.meaning},
                                              {"fitted", error.fitted},
                                              {"left_out", error.left_out},
                                              {"rows", std::int64_t{error.rows}},
                                              {"sources", std::int64_t{error.sources}}}});
    }
    if (!errors.empty()) kinds.push_back({job.kind, std::move(errors)});
  }
  return kinds;
}

}  // namespace

Figures summary_of(const Scenario& scenario, const Result& result) {
  return {{"format", std::int64_t{1}},
          {"name", scenario.name},
          {"seed", static_cast<std::int64_t>(scenario.seed)},
          {"makespan_s", result.makespan.value},
          {"cluster", result.cluster},
          {"jobs", result.jobs},
          {"site", result.site},
          {"cost", result.cost},
          {"cloud", result.cloud.empty() ? Figure::Value() : result.cloud},
          {"accuracy", accuracy_figures(scenario)},
          {"warnings", result.warnings}};
}

}  // namespace clustersim
