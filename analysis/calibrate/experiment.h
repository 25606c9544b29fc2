#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/importers/nccl_tests.h"
#include "scenarios/importers/vllm_bench.h"
#include "scenarios/load.h"

namespace clustersim {

// Something that was measured, and how to simulate it: a table of a log, a row of a table of jobs, or a
// serving benchmark.
struct Experiment {
  struct Point {
    std::string figure;  // its key in the job's summary
    double measured = 0;
    std::optional<Bytes> size;  // of a collective
    Unit unit = Unit::seconds;  // or per second
  };

  std::string place;                          // FILE:LINE
  std::string title;                          // "all-reduce on 16 GPUs, 8 a node"
  std::string kind;                           // of its job
  Overrides overrides;                        // that leave the scenario with that job alone
  std::vector<Point> points;                  // a collective's in order of size; a job's with its speed first
  std::shared_ptr<const RequestLog> lengths;  // of a service's requests, where each is known
  // What to look for if it is far slower than predicted.
  const char* usual_faults = "a wrong unit, a slow GPU, slow input, or settings that are not the scenario's";
};

// What the user says about nccl-tests logs that do not record it.
struct LogOptions {
  NcclHints hints;
  std::string algorithm;
  std::string group;
  std::optional<int> gpus_per_node;
};

// From an nccl-tests log, the results of `vllm bench serve`, or a table of step times and serving rates. Any other
// file is skipped with a warning, since a run that failed may have left anything. Throws InputError.
std::vector<Experiment> read_experiments(const std::string& path, const ScenarioSource& scenario,
                                         const Overrides& overrides, const LogOptions& options,
                                         std::vector<std::string>& warnings);
std::vector<Experiment> read_job_table(const InputFile& file, const ScenarioSource& scenario,
                                       const Overrides& overrides, std::vector<std::string>& warnings);
std::vector<Experiment> experiments_of_benchmarks(const InputFile& file, const std::vector<ServingBenchmark>& runs,
                                                  const ScenarioSource& scenario, const Overrides& overrides,
                                                  std::vector<std::string>& warnings);

// The job that is `named`, or else the only one of the kind. `naming` is how a file names one. Throws InputError.
const Job& measured_job(const std::vector<Job>& jobs, const std::string& kind, const std::string& named,
                        std::string_view naming);
// One that runs `job` without the others, and has no points yet.
Experiment experiment_of_job(const std::vector<Job>& jobs, const Job& job, const Overrides& overrides);
void set_job_key(Experiment& experiment, const Job& job, const std::string& setting);  // KEY=VALUE

// All take the calibration's path, or nothing for the scenario's own, and throw InputError with the experiment's
// place.
LoadedScenario load_experiment(const ScenarioSource& scenario, const Experiment& experiment,
                               const std::string& calibration = "");
std::vector<double> predict_points(const ScenarioSource& scenario, const Experiment& experiment,
                                   const std::string& calibration = "");
std::optional<Features> features_of(const ScenarioSource& scenario, Experiment experiment,
                                    const Experiment::Point& point, const std::string& calibration);

}  // namespace clustersim
