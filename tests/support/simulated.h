#pragma once

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "tests/support/catch.h"
#include "tests/support/scenario.h"

namespace clustersim {

using Numbers = std::vector<double>;

inline double sum(const Numbers& numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); }

// A scenario's results, by their paths in the JSON summary. It checks that all GPU time is accounted for.
struct Simulated : Result {
  explicit Simulated(const std::string& text, const Sets& sets = {}) : Simulated(run_yaml(text, sets)) {}
  Simulated(const std::string& text, const Sets& sets, Recorder& trace) : Simulated(run_yaml(text, sets, trace)) {}

  double operator[](const std::string& path) const { return number_at(section(path), below_section(path)); }
  template <class T>
  const T& get(const std::string& path) const {
    return std::get<T>(figure_at(section(path), below_section(path)));
  }
  std::string text(const std::string& path) const { return get<std::string>(path); }
  bool is_null(const std::string& path) const {
    return std::holds_alternative<std::monostate>(figure_at(section(path), below_section(path)));
  }

  // One figure of every job, in the scenario's order.
  Numbers of_jobs(const std::string& key) const {
    Numbers numbers;
    for (const Figure& job : jobs) numbers.push_back(number_at(jobs, job.key + "." + key));
    return numbers;
  }
  // One figure of every row of a list.
  Numbers column(const std::string& list, const std::string& key) const {
    Numbers numbers;
    for (const Figures& row : get<std::vector<Figures>>(list)) numbers.push_back(number_at(row, key));
    return numbers;
  }
  double sum_of_parts(const std::string& path) const {
    const auto& parts = get<Figures>(path);
    double total = 0;
    for (const Figure& part : parts) total += number_at(parts, part.key);
    return total;
  }
  // The parts at `path`, times `scale`, are as expected, and those that are not named are 0.
  void check_parts(const std::string& path, double scale, std::map<std::string, double> expected) const {
    const auto& parts = get<Figures>(path);
    for (const Figure& part : parts) {
      CAPTURE(path, part.key);
      CHECK_THAT(number_at(parts, part.key) * scale, within(expected[part.key]));
    }
    CHECK(expected.size() == parts.size());
  }

 private:
  explicit Simulated(Result result) : Result(std::move(result)) {
    CHECK_THAT(sum_of_parts("cluster.gpu_time"), WithinAbs(1, 1e-9));
  }

  static std::string below_section(const std::string& path) { return path.substr(path.find('.') + 1); }
  const Figures& section(const std::string& path) const {
    if (path.starts_with("jobs.")) return jobs;
    if (path.starts_with("cluster.")) return cluster;
    if (path.starts_with("site.")) return site;
    if (path.starts_with("cost.")) return cost;
    if (path.starts_with("cloud.")) return cloud;
    throw std::out_of_range("no figure is named " + path);
  }
};

inline Numbers starts(const std::string& text, const Sets& sets = {}) {
  return Simulated(text, sets).of_jobs("start_s");
}

// The message of the InputError that a scenario gets, or nothing when it runs.
inline std::string refusal(const std::string& text, const Sets& sets = {}) try {
  run_yaml(text, sets);
  return "";
} catch (const InputError& error) {
  return error.what();
}

// The text of a scenario whose node group is `all`. The lines of `jobs` are indented.
inline std::string on_servers(const std::string& server, int nodes, const std::string& jobs) {
  return fmt::format("cluster: {{nodes: {{all: {{server: {}, count: {}}}}}}}\njobs:\n{}\n", server, nodes, jobs);
}

inline std::string dgx_h100s(int nodes, const std::string& jobs) { return on_servers("dgx-h100", nodes, jobs); }

// One line of `jobs`. Times are in seconds.
inline std::string fixed_job(const std::string& name, int gpus, double duration, double submit = 0,
                             const std::string& keys = "") {
  return fmt::format("  {}: {{kind: fixed, gpus: {}, duration: {} s, submit: {} s, {}}}\n", name, gpus, duration,
                     submit, keys);
}

// Two more lines of `jobs`.
inline const std::string llama_training =
    "  train: {kind: training, model: llama-3.1-8b, gpus: 8, parallel: {tensor: 4}, seq_len: 4096, global_batch: 8, "
    "steps: 50}\n";
inline const std::string llama_chat =
    "  chat: {kind: serving, model: llama-3.1-8b, replicas: 1, "
    "requests: {count: 20, arrival: {kind: at-once}, input_tokens: 100, output_tokens: 50}}\n";

inline std::string example(const std::string& name) { return "base: scenarios/examples/" + name + ".yaml"; }

}  // namespace clustersim
