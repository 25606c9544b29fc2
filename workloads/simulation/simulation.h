#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/results/recorder.h"
#include "sim/warnings.h"
#include "workloads/simulation/accounts.h"

namespace clustersim {

struct JobResult {
  std::string name;
  Outcome outcome;  // a stream's charges are those of its jobs
  Achievement achieved;
  JobBill bill;
};

struct Result {
  Seconds makespan;
  // For output.
  Figures cluster;
  Figures jobs;                       // by name, each a Figures
  std::vector<std::string> warnings;  // the lines of `raised`
  Figures site, cost;
  Figures cloud;  // empty unless jobs may burst
  // For studies.
  std::vector<JobResult> by_job;  // in the scenario's order
  Accounts accounts;
  Warnings raised;
  // Under ECMP, the run with each hashing that was tried, if more than one. This one is then typical of them, but the
  // rates and times in `achieved` are their means.
  std::vector<Result> hashings;
};

// Called now and then with the simulated time and the share of the work that is done. It may throw to end the run.
using Progress = std::function<void(Time now, double done)>;

// Both throw InputError, with a path from the top of the scenario. `check` finds what can be found without running,
// and returns the warnings.
std::vector<std::string> check(const Scenario& scenario);
Result simulate(const Scenario& scenario, Recorder& recorder, const Progress& progress = {});
Result simulate(const Scenario& scenario);  // without a trace

// What becomes of the one job of a scenario from `alone_in` or `with_room_for`.
Outcome run_alone(const Scenario& alone);

// With every figure that a run without jobs can have, for their metrics.
Result listed_result();

}  // namespace clustersim
