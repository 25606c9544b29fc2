// A run of `vllm bench serve` is the scenario's service under the benchmark's traffic.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/calibrate/experiment.h"
#include "scenarios/language/catalog.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {
namespace {

// The clients of a run that has both a rate and a concurrency hold it back if, by Little's law, the rate needs more.
std::optional<std::int64_t> closed_loop_clients(const ServingBenchmark& run) {
  const std::int64_t clients = std::min(run.concurrency.value_or(run.requests), run.requests);
  if (!run.rate) return clients;
  const Seconds latency =
      run.latency.value_or(run.ttft.value_or(Seconds{}) + run.tpot.value_or(Seconds{}) * (run.output_tokens - 1));
  return when(clients < run.requests && *run.rate * latency >= static_cast<double>(clients), clients);
}

// At a rate, the throughput only repeats that rate.
std::vector<Experiment::Point> benchmark_points(const ServingBenchmark& run, bool is_closed) {
  std::vector<Experiment::Point> points;
  if (is_closed && run.output_throughput) {
    points.push_back({"output_tokens_per_s", *run.output_throughput, {}, Unit::per_second});
  } else if (is_closed && run.request_throughput) {
    points.push_back({"requests_per_s", *run.request_throughput, {}, Unit::per_second});
  }
  if (run.tpot) points.push_back({"tpot_s", run.tpot->value});
  if (run.latency && !run.tpot) points.push_back({"latency_s", run.latency->value});
  if (run.ttft) points.push_back({"ttft_s", run.ttft->value});
  return points;
}

// Empty if the result has no such key.
std::string recorded_text(const ServingBenchmark& run, const char* key) {
  const auto found = std::ranges::find(run.metadata, key, &Named<std::string>::name);
  return found == run.metadata.end() ? "" : found->value;
}

const Job& job_of_benchmark(const InputFile& file, const ServingBenchmark& run, const std::vector<Job>& jobs) {
  try {
    return measured_job(jobs, "serving", recorded_text(run, "job"), "a key 'job', which --metadata job=NAME writes,");
  } catch (const InputError& error) {
    throw LocatedError(file, run.offset, error.what());
  }
}

// The server's settings are in a result only if --metadata or `vllm bench sweep` put them there.
std::vector<std::string> server_settings(const ServingBenchmark& run) {
  const Registry<const char*> keys{{"tp", "parallel.tensor"},     {"tensor_parallel_size", "parallel.tensor"},
                                   {"pp", "parallel.pipeline"},   {"pipeline_parallel_size", "parallel.pipeline"},
                                   {"max_num_seqs", "max_batch"}, {"max_num_batched_tokens", "max_batch_tokens"}};
  std::vector<std::string> settings;
  for (const auto& [written, value] : run.metadata) {
    std::string name = lower_case(written);
    std::ranges::replace(name, '-', '_');
    const auto key = std::ranges::find(keys, name, &Named<const char*>::name);
    if (key != keys.end() && value != "None") settings.push_back(fmt::format("{}={}", key->value, value));
  }
  return settings;
}

Experiment experiment_of_benchmark(const InputFile& file, const ServingBenchmark& run, const std::vector<Job>& jobs,
                                   const Overrides& overrides) {
  const Job& job = job_of_benchmark(file, run, jobs);
  const std::optional<std::int64_t> clients = closed_loop_clients(run);
  Experiment experiment = experiment_of_job(jobs, job, overrides);
  experiment.place = file_and_line(file, run.offset);
  experiment.points = benchmark_points(run, clients.has_value());
  for (const std::string& setting : server_settings(run)) {
    set_job_key(experiment, job, setting);
    experiment.title += " " + setting;
  }

  const auto set = [&](const char* key, const auto& value) {
    set_job_key(experiment, job, fmt::format("requests.{}={}", key, value));
  };
  experiment.overrides.sets.emplace_back("simulation.until=null");
  set("shared_prefix", "null");
  set("count", run.requests);
  set("arrival",
      clients ? fmt::format("{{kind: closed, concurrency: {}}}", *clients)
              : fmt::format("{{kind: gamma, rate: {} /s, cv: {}}}", run.rate->value, 1 / std::sqrt(run.burstiness)));
  set("input_tokens", std::max(1LL, std::llround(run.input_tokens)));
  if (run.output_tokens > 0) set("output_tokens", std::max(1LL, std::llround(run.output_tokens)));
  if (!run.lengths.empty()) {
    experiment.lengths = std::make_shared<const RequestLog>(RequestLog{.requests = run.lengths, .has_arrivals = false});
  }
  experiment.title += fmt::format(
      "{}, {}, {:.0f} tokens in and {:.0f} out", run.model.empty() ? "" : fmt::format(" as {}", in_quotes(run.model)),
      clients ? fmt::format("{} at a time", *clients) : fmt::format("{:g} requests/s", run.rate->value),
      run.input_tokens, run.output_tokens);
  return experiment;
}

// The 8 billion of "Llama-3.1-8B". In "17B-16E" the number is only that of the active parameters.
std::optional<double> parameters_in_name(const std::vector<std::string_view>& words) {
  const auto number_before = [](std::string_view word, char suffix) {
    return word.ends_with(suffix) ? parse_number(word.substr(0, word.size() - 1)) : std::nullopt;
  };
  std::optional<double> count;
  for (const std::string_view word : words) {
    if (number_before(word, 'e')) return std::nullopt;
    if (const std::optional<double> billions = number_before(word, 'b'); billions && !count) count = *billions * 1e9;
  }
  return count;
}

// What a result shows of its server that the job does not have. The fit would blame the engine's constants for it.
std::vector<std::string> differences_from_job(const ServingBenchmark& run, const ServingWorkload& service) {
  std::vector<std::string> found;
  const std::string model = lower_case(run.model);
  const std::vector<std::string_view> words = split(model, "-_/: ");
  const double own = parameters(service.model);
  if (const std::optional<double> named = parameters_in_name(words); named && std::abs(own / *named - 1) > 0.3) {
    found.push_back(
        fmt::format("ran {}, and the job's model has {:.3g} billion parameters", in_quotes(run.model), own / 1e9));
  }
  const auto is_quantized = [](std::string_view word) {
    return std::ranges::any_of(std::array{"fp8", "fp4", "int8", "int4", "awq", "gptq", "w8a8", "w4a16"},
                               [&](const char* format) { return word.ends_with(format); });
  };
  if (std::ranges::any_of(words, is_quantized) &&
      (service.weights == Precision::bf16 || service.weights == Precision::fp16)) {
    found.push_back(fmt::format("ran {}, and the job's 'precision.weights' has 16 bits", in_quotes(run.model)));
  }
  // A backend is often only a protocol, such as "openai".
  const std::string backend = recorded_text(run, "backend");
  const std::vector<std::string> engines = catalog_names("serving-software");
  const std::string engine = backend.starts_with("sglang") ? "sglang" : backend;
  if (engine != service.software.name && std::ranges::count(engines, engine) > 0) {
    found.push_back(fmt::format("has the backend {}, and the job's software is {}", in_quotes(backend),
                                in_quotes(service.software.name)));
  }
  if (!recorded_text(run, "spec_decode_acceptance_rate").empty() && !service.speculative) {
    found.emplace_back("used speculative decoding, and the job has no 'speculative'");
  }
  if (service.open_replicas || service.open_parallel) {
    found.emplace_back("is of one deployment, and the job's 'auto' may choose another");
  }
  return found;
}

}  // namespace

std::vector<Experiment> experiments_of_benchmarks(const InputFile& file, const std::vector<ServingBenchmark>& runs,
                                                  const ScenarioSource& scenario, const Overrides& overrides,
                                                  std::vector<std::string>& warnings) {
  Overrides as_written = overrides;
  as_written.sizing = false;
  const std::vector<Job> jobs = scenario.load(as_written).scenario.jobs;
  std::vector<Experiment> experiments;
  for (const ServingBenchmark& run : runs) {
    Experiment experiment = experiment_of_benchmark(file, run, jobs, overrides);
    if (experiment.points.empty()) {
      warnings.push_back(experiment.place + ": this result is skipped, since it has no figure that can be fitted");
      continue;
    }
    const auto& service = workload_as<ServingWorkload>(job_of_benchmark(file, run, jobs));
    for (const std::string& difference : differences_from_job(run, service)) {
      warnings.push_back(fmt::format("{}: this result {}. It is fitted all the same", experiment.place, difference));
    }
    experiments.push_back(std::move(experiment));
  }
  return experiments;
}

}  // namespace clustersim
