#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/results/summary.h"
#include "scenarios/load.h"
#include "workloads/sizing/alone.h"

// A study answers a question with many runs. It takes a scenario that was loaded without sizing, and gives what its
// command prints with --json. Its InputErrors have paths from the top of the scenario.
namespace clustersim {

// Told the share of the work that is done, on the calling thread.
using StudyProgress = std::function<void(double done)>;

// The job with this name, or for no name the only one of its kind. An empty kind is any.
const Job& job_to_study(const Scenario& scenario, const std::string& name, std::string_view kind);

// Makes `parallel` auto in the source's jobs that can spread over any GPUs, so that they load without a valid layout:
// in those that give none, or in `all`.
void open_layouts(const ScenarioSource& source, bool all, Overrides& overrides);

bool has_speed(const Scenario& scenario);  // on some node group
// A warning for each job that faster hardware cannot speed up by itself.
std::vector<std::string> fixed_duration_caveats(const std::vector<Job>& jobs, bool with_speed);

// Some of the figures of a job's kind, for a study's output.
Figures picked_figures(const Workload& workload, const Outcome& outcome, std::initializer_list<std::string_view> keys);
// A trial's `evidence`, and the `interval` of some of its figures.
Figures picked_trust(const Scenario& scenario, const Job& job, const Outcome& outcome,
                     std::initializer_list<std::string_view> keys);
// The row of a case that cannot run.
Figures infeasible_row(Figures identity, const std::string& reason);

// The named job's `user_time`, or the geometric mean of all jobs'. Nothing when one got nothing done.
std::optional<double> user_time(const Result& result, const std::string& job);

}  // namespace clustersim
