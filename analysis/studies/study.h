#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/load.h"
#include "workloads/sizing/alone.h"

// A study answers a question with many runs. It takes a scenario that was loaded without sizing, and gives what its
// command prints with --json. Its InputErrors have paths from the top of the scenario.
namespace clustersim {

// Told the share of the work that is done, on the calling thread.
using StudyProgress = std::function<void(double done)>;

// The job with this name, or for no name the only one of its kind. An empty kind is any.
const Job& job_to_study(const Scenario& scenario, const std::string& name, std::string_view kind);

// Makes `parallel` auto in the source's training jobs, so that they load without a valid layout: in those that give
// none, or in `all`.
void open_training_layouts(const ScenarioSource& source, bool all, Overrides& overrides);

// A warning for each job that faster hardware cannot speed up.
std::vector<std::string> fixed_duration_caveats(const std::vector<Job>& jobs);

// The summary of a run of a sized scenario.
Figures run_to_summary(const Scenario& scenario);
const Figures& jobs_of(const Figures& summary);
const Figures& job_named(const Figures& summary, const std::string& name);

Figure::Value figure_or_null(std::optional<double> number);
Figures joined(Figures first, const Figures& second);
// The row of a case that cannot run.
Figures infeasible_row(Figures identity, const std::string& reason);

// What a job gets done in a second.
struct Performance {
  std::optional<double> rate;
  std::string unit;  // "tokens/s"
};
Performance performance_of(const Job& job, const Figures& summary);

// How long a job's user waits: for a sample to be trained on, a request or one of a stream's jobs to be done, or the
// job to end. Only its ratio between two runs means anything. Nothing when the job got nothing done.
std::optional<double> user_time(const Figures& job, Seconds makespan);
// The geometric mean over all jobs, or that of the named one.
std::optional<double> user_time(const Figures& summary, const std::string& job);

}  // namespace clustersim
