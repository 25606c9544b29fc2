#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/text/tree.h"
#include "sim/registry.h"
#include "workloads/kinds/serving/requests.h"

namespace clustersim {

// One run of `vllm bench serve`. Its requests are those that were completed.
struct ServingBenchmark {
  std::size_t offset = 0;  // in the text
  std::string model;

  std::int64_t requests = 0;
  std::optional<Frequency> rate;  // nothing when they are sent as fast as the concurrency allows
  double burstiness = 1;          // the shape of the gamma law of their gaps
  std::optional<std::int64_t> concurrency;
  double input_tokens = 0, output_tokens = 0;  // means
  std::vector<LoggedRequest> lengths;          // of each, with --save-detailed

  std::optional<double> request_throughput, output_throughput;  // a second
  std::optional<Seconds> ttft, tpot, latency;                   // means

  Registry<std::string> metadata;  // every member that is a number or a text, which is where --metadata goes
};

struct ServingBenchmarks {
  std::vector<ServingBenchmark> runs;
  std::vector<std::string> warnings;
};

// Reads what --save-result and --append-result write. Nothing when the text is no such file. Throws InputError.
std::optional<ServingBenchmarks> read_vllm_bench(const InputFile& file);

}  // namespace clustersim
