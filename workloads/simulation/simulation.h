#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sim/results/figures.h"
#include "sim/results/recorder.h"
#include "workloads/job/job.h"
#include "workloads/job/settings.h"
#include "workloads/operations/failures/spec.h"
#include "workloads/operations/scheduling/policy.h"
#include "workloads/operations/site/spec.h"
#include "workloads/performance/collectives/library.h"

namespace clustersim {

// A question to simulate, with every name resolved and every file read.
struct Scenario {
  std::string name;
  std::uint64_t seed = 1;
  ClusterSpec cluster;
  CollectiveLibrary collectives;
  std::vector<Job> jobs;
  SchedulerSpec scheduler;
  FailureSpec failures;
  Settings simulation;
  SiteSpec site;
  CloudSpec cloud;
  std::string currency = "USD";
};

struct Result {
  Seconds makespan;
  Figures cluster;
  Figures jobs;  // by name, each a Figures
  std::vector<std::string> warnings;
  Figures site, cost;
  Figures cloud;  // empty unless jobs may burst
};

// Called now and then with the simulated time and the share of the work that is done. It may throw to end the run.
using Progress = std::function<void(Time now, double done)>;

// Both throw InputError, with a path from the top of the scenario. `check` finds what can be found without running,
// and returns the warnings.
std::vector<std::string> check(const Scenario& scenario);
Result simulate(const Scenario& scenario, Recorder& recorder, const Progress& progress = {});

}  // namespace clustersim
