// The keys are those of vllm-project/vllm, vllm/benchmarks/serve.py.

#include "scenarios/importers/vllm_bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "scenarios/importers/json_documents.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// A figure that was not measured is written as 0.
std::optional<double> benchmark_figure(const nlohmann::json& result, const char* key) {
  const std::optional<double> value = json_number(result, key);
  return value > 0 && value < 1e15 ? value : std::nullopt;
}

std::optional<Seconds> benchmark_time(const nlohmann::json& result, const char* key) {
  const std::optional<double> milliseconds = benchmark_figure(result, key);
  return milliseconds ? std::optional{Seconds{*milliseconds / 1e3}} : std::nullopt;
}

// A request that failed has an answer of length 0.
std::vector<LoggedRequest> benchmark_lengths(const nlohmann::json& result) {
  const nlohmann::json& inputs = json_member(result, "input_lens");
  const nlohmann::json& outputs = json_member(result, "output_lens");
  if (!inputs.is_array() || !outputs.is_array() || inputs.size() != outputs.size()) return {};
  const auto is_length = [](const nlohmann::json& value) { return value.is_number() && value >= 0 && value <= 1e9; };
  std::vector<LoggedRequest> lengths;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!is_length(inputs[i]) || !is_length(outputs[i])) return {};
    if (outputs[i] == 0) continue;
    lengths.push_back({.input_tokens = inputs[i].get<std::int64_t>(), .output_tokens = outputs[i].get<std::int64_t>()});
  }
  return lengths;
}

double failed_requests(const nlohmann::json& result) {
  const double unfinished = json_number(result, "num_prompts").value_or(0) - json_number(result, "completed").value();
  return json_number(result, "failed").value_or(std::max(0.0, unfinished));
}

// Empty for a result that can be used.
std::string why_unusable(const nlohmann::json& result) {
  constexpr double most_failed = 0.1;
  if (!result.is_object()) return "it is cut short or garbled";
  const std::optional<double> completed = json_number(result, "completed");
  if (!completed) return "it has no 'completed', so it is no result of vllm bench serve";
  if (*completed < 1 || *completed > 1e9) return "it completed no request";
  if (const double failed = failed_requests(result); failed > most_failed * (failed + *completed)) {
    return fmt::format("{:.0f} of its {:.0f} requests failed", failed, failed + *completed);
  }
  if (!json_string(result, "ramp_up_strategy").empty()) return "its rate was ramped up";
  if (!benchmark_figure(result, "total_input_tokens")) return "it has no 'total_input_tokens'";
  if (!benchmark_figure(result, "request_rate") && json_string(result, "request_rate") != "inf") {
    return "its 'request_rate' is neither a number above 0 nor \"inf\"";
  }
  if (!json_member(result, "max_concurrency").is_null() && !(benchmark_figure(result, "max_concurrency") >= 1)) {
    return "its 'max_concurrency' is neither a count nor null";
  }
  // A run that keeps a trace's own times also records a rate of "inf".
  const double clients = std::min(benchmark_figure(result, "max_concurrency").value_or(*completed), *completed);
  const double peak = benchmark_figure(result, "max_concurrent_requests").value_or(clients);
  if (!benchmark_figure(result, "request_rate") && peak < clients / 2) {
    return fmt::format(
        "its rate is \"inf\", yet at most {:.0f} of {:.0f} requests were in flight. Did it replay a timed trace?", peak,
        clients);
  }
  return "";
}

ServingBenchmark benchmark_of(const nlohmann::json& result, std::size_t offset) {
  const double completed = json_number(result, "completed").value();
  ServingBenchmark run{.offset = offset,
                       .model = json_string(result, "model_id"),
                       .requests = std::llround(completed),
                       .input_tokens = benchmark_figure(result, "total_input_tokens").value() / completed,
                       .output_tokens = benchmark_figure(result, "total_output_tokens").value_or(0) / completed,
                       .lengths = benchmark_lengths(result),
                       .request_throughput = benchmark_figure(result, "request_throughput"),
                       .output_throughput = benchmark_figure(result, "output_throughput"),
                       .ttft = benchmark_time(result, "mean_ttft_ms"),
                       .tpot = benchmark_time(result, "mean_tpot_ms"),
                       .latency = benchmark_time(result, "mean_e2el_ms")};
  if (const auto rate = benchmark_figure(result, "request_rate")) run.rate = Frequency{*rate};
  if (const auto most = benchmark_figure(result, "max_concurrency")) run.concurrency = std::llround(*most);
  run.burstiness = benchmark_figure(result, "burstiness").value_or(1);
  if (json_string(result, "burstiness") == "inf") run.burstiness = std::numeric_limits<double>::infinity();
  if (std::ssize(run.lengths) != run.requests) run.lengths.clear();
  for (const auto& [key, value] : result.items()) {
    if (value.is_string()) run.metadata.push_back({key, value.get<std::string>()});
    if (value.is_number()) run.metadata.push_back({key, value.dump()});
  }
  return run;
}

}  // namespace

std::optional<ServingBenchmarks> read_vllm_bench(const InputFile& file) {
  constexpr std::size_t most_runs = 1000;
  if (!starts_as_json(file.text) || file.text.find("\"total_input_tokens\"") == std::string::npos) return std::nullopt;
  // Python writes these words, which are no JSON. What replaces them is as long, so that places stay right.
  std::string text = file.text;
  replace_all(text, "\": Infinity", "\": \"inf\"   ");
  replace_all(text, "\": NaN", "\":null");

  const std::vector<JsonDocument> results = json_documents(text);
  if (results.size() > most_runs) {
    throw LocatedError(file, results[most_runs].offset, fmt::format("a file may have {} results", most_runs));
  }
  ServingBenchmarks read;
  for (const auto& [offset, result] : results) {
    const std::string place = file_and_line(file, offset);
    if (const std::string why = why_unusable(result); !why.empty()) {
      read.warnings.push_back(fmt::format("{}: this result is skipped, since {}", place, why));
      continue;
    }
    read.runs.push_back(benchmark_of(result, offset));
    if (const double failed = failed_requests(result); failed > 0) {
      read.warnings.push_back(fmt::format("{}: {:.0f} of its requests failed, and are not simulated", place, failed));
    }
  }
  return read;
}

}  // namespace clustersim
