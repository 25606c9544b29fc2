#include "analysis/calibrate/experiment.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/language/catalog.h"
#include "scenarios/text/input_file.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {
namespace {

std::string as_yaml_text(const std::string& text) { return std::string(trimmed(to_yaml(*make_text(text)))); }

std::string path_of_job(const std::string& name) {
  return fmt::format("jobs.{0}{1}{0}", name.find('"') == std::string::npos ? '"' : '\'', name);
}

[[noreturn]] void refuse_experiment(const Experiment& experiment, const InputError& error) {
  throw InputError(
      fmt::format("{}: the scenario cannot run this {}: {}", experiment.place, experiment.title, error.problem()));
}

// NCCL_ALGO applies to the operations that have that algorithm. Lists and exclusions leave NCCL a choice.
std::string algorithm_of_table(const NcclTable& table, const LogOptions& options) {
  if (table.op == CollectiveOp::all_to_all || table.op == CollectiveOp::send_recv) return "auto";
  if (!options.algorithm.empty()) return options.algorithm;
  if (table.algorithm == "ring") return "ring";
  if (table.op != CollectiveOp::all_reduce) return "auto";
  if (table.algorithm == "tree" || table.algorithm == "nvls") return table.algorithm;
  if (table.algorithm == "collnetdirect" || table.algorithm == "collnetchain") return "sharp";
  return table.algorithm == "nvlstree" ? "nvls-tree" : "auto";
}

Experiment experiment_of_table(const InputFile& file, const NcclTable& table, const Overrides& overrides,
                               const LogOptions& options) {
  Experiment experiment{.place = file_and_line(file, table.offset),
                        .title = fmt::format("{} on {} GPUs", name_of(table.op), table.ranks),
                        .kind = "collective",
                        .overrides = overrides,
                        .usual_faults =
                            "a NIC that is down or unused, GPUDirect RDMA or peer-to-peer off, PCIe ACS on, a bad "
                            "cable, or too few NCCL channels"};
  std::vector<std::string> sizes;
  for (const NcclTable::Row& row : table.rows) {
    experiment.points.push_back({"time_s", row.time.value, row.size});
    sizes.push_back(fmt::format("{:.0f} B", row.size.value));
  }
  const std::string algorithm = algorithm_of_table(table, options);
  std::vector<std::string>& sets = experiment.overrides.sets;
  sets.insert(sets.end(), {"jobs=null", "simulation.until=null",
                           fmt::format("jobs.nccl-tests={{kind: collective, op: {}, gpus: {}, size: [{}]}}",
                                       name_of(table.op), table.ranks, fmt::join(sizes, ", ")),
                           "jobs.nccl-tests.algorithm=" + as_yaml_text(algorithm)});
  if (!options.group.empty()) sets.push_back("jobs.nccl-tests.placement.group=" + as_yaml_text(options.group));
  if (const std::optional<int> per_node = options.gpus_per_node ? options.gpus_per_node : table.ranks_per_node) {
    sets.push_back(fmt::format("jobs.nccl-tests.placement.gpus_per_node={}", *per_node));
    if (*per_node < table.ranks) experiment.title += fmt::format(", {} a node", *per_node);
  }
  if (algorithm != "auto") experiment.title += ", " + algorithm;
  return experiment;
}

// Whether the driver's name for the GPU has the model of one of the scenario's: "h100" for h100-sxm.
bool has_gpu_like(const ClusterSpec& cluster, const std::string& driver_name) {
  const std::vector<std::string> known = catalog_names("gpus");
  return driver_name.empty() || std::ranges::any_of(cluster.nodes, [&](const Named<NodeGroup>& group) {
           const std::string& name = group.value.server.gpu.name;
           return std::ranges::find(known, name) == known.end() ||
                  lower_case(driver_name).find(name.substr(0, name.find('-'))) != std::string::npos;
         });
}

}  // namespace

std::vector<Experiment> read_experiments(const std::string& path, const ScenarioSource& scenario,
                                         const Overrides& overrides, const LogOptions& options,
                                         std::vector<std::string>& warnings) {
  constexpr Bytes launch_bound_below{64 << 20};
  const InputFile file = read_input_file(path, most_table_bytes);
  if (trimmed(file.text).empty()) {
    warnings.push_back(file.name + ": skipped, since it is empty. Did the run fail?");
    return {};
  }
  if (const std::optional<ServingBenchmarks> benchmarks = read_vllm_bench(file)) {
    warnings.insert(warnings.end(), benchmarks->warnings.begin(), benchmarks->warnings.end());
    return experiments_of_benchmarks(file, benchmarks->runs, scenario, overrides, warnings);
  }
  std::optional<NcclLog> log = read_nccl_tests(file, options.hints);
  if (!log) return read_job_table(file, scenario, overrides, warnings);

  warnings.insert(warnings.end(), log->warnings.begin(), log->warnings.end());
  std::vector<Experiment> experiments;
  for (NcclTable& table : log->tables) {
    const std::string place = file_and_line(file, table.offset);
    std::ranges::stable_sort(table.rows, {}, &NcclTable::Row::size);
    if (table.gpus_per_thread > 1 && table.rows.front().size < launch_bound_below) {
      const std::size_t rows = table.rows.size();
      const auto small = std::erase_if(table.rows, [&](const auto& row) { return row.size < launch_bound_below; });
      warnings.push_back(fmt::format(
          "{}: {} of {} rows, those below 64 MiB, are not used: one thread launched the work of {} GPUs in turn, and "
          "they time that. To fit latency, run one process for each GPU, or use -t {} -g 1",
          place, small, rows, table.gpus_per_thread, table.gpus_per_thread));
      if (table.rows.empty()) continue;
    }
    experiments.push_back(experiment_of_table(file, table, overrides, options));
    if (!has_gpu_like(load_experiment(scenario, experiments.back()).scenario.cluster, table.gpu)) {
      warnings.push_back(
          fmt::format("{}: this ran on {}, and the scenario has no such GPU", place, in_quotes(table.gpu)));
    }
  }
  return experiments;
}

const Job& measured_job(const std::vector<Job>& jobs, const std::string& kind, const std::string& named,
                        std::string_view naming) {
  std::vector<std::string> names;
  for (const Job& job : jobs) {
    if (job.kind == kind) names.push_back(job.name);
  }
  if (names.empty()) throw InputError(fmt::format("this is a result of {0}, and the scenario has no {0} job", kind));
  if (named.empty() && names.size() > 1) {
    throw InputError(fmt::format("{} must say which this is: {}", naming, fmt::join(names, " or ")));
  }
  if (!named.empty() && std::ranges::find(names, named) == names.end()) {
    throw InputError(fmt::format("the scenario has no {} job {}.{}", kind, in_quotes(named), suggest(named, names)));
  }
  return *std::ranges::find(jobs, named.empty() ? names.front() : named, &Job::name);
}

Experiment experiment_of_job(const std::vector<Job>& jobs, const Job& job, const Overrides& overrides) {
  Experiment experiment{.title = job.name, .kind = job.kind, .overrides = overrides};
  for (const Job& other : jobs) {
    if (&other != &job) experiment.overrides.sets.push_back(path_of_job(other.name) + "=null");
  }
  set_job_key(experiment, job, "submit=0");
  return experiment;
}

void set_job_key(Experiment& experiment, const Job& job, const std::string& setting) {
  experiment.overrides.sets.push_back(path_of_job(job.name) + "." + setting);
}

LoadedScenario load_experiment(const ScenarioSource& scenario, const Experiment& experiment,
                               const std::string& calibration) {
  Overrides overrides = experiment.overrides;
  if (!calibration.empty()) overrides.sets.push_back("simulation.calibration=" + as_yaml_text(calibration));
  try {
    LoadedScenario loaded = scenario.load(overrides);
    if (experiment.lengths) {
      Job& job = loaded.scenario.jobs.front();
      ServingWorkload service = workload_as<ServingWorkload>(job);
      service.requests.log = experiment.lengths;
      job = with_workload(job, std::move(service));
    }
    return loaded;
  } catch (const LocatedError& error) {
    // An error in an override that we made up is reported at the measurement, which the user did write.
    const std::string_view what = error.what();
    if (!what.starts_with("--set jobs.") && (calibration.empty() || !what.starts_with("--set simulation.cal"))) throw;
    refuse_experiment(experiment, error);
  }
}

std::vector<double> predict_points(const ScenarioSource& scenario, const Experiment& experiment,
                                   const std::string& calibration) {
  const LoadedScenario loaded = load_experiment(scenario, experiment, calibration);
  try {
    const Result result = simulate(loaded.scenario);
    const auto& job = std::get<Figures>(result.jobs.front().value);
    const std::vector<Figures>& sizes = list_at(job, "sizes");
    std::vector<double> predicted;
    for (const Experiment::Point& point : experiment.points) {
      const Figures& figures = sizes.empty() ? job : sizes[predicted.size()];
      const std::string mean = point.figure + ".mean";
      if (predicted.emplace_back(number_or_zero(figures, known(figures, mean) ? mean : point.figure)) <= 0) {
        throw InputError(fmt::format("it gives no {}. {}", point.figure, fmt::join(result.warnings, " ")));
      }
    }
    return predicted;
  } catch (const InputError& error) {
    refuse_experiment(experiment, error);
  }
}

std::optional<Features> features_of(const ScenarioSource& scenario, Experiment experiment,
                                    const Experiment::Point& point, const std::string& calibration) {
  if (point.size) experiment.overrides.sets.push_back(fmt::format("jobs.nccl-tests.size={:.0f} B", point.size->value));
  const Scenario alone = load_experiment(scenario, experiment, calibration).scenario;
  return alone.jobs.front().workload->features(run_alone(alone));
}

}  // namespace clustersim
