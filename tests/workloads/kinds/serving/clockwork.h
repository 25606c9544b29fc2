#pragma once

#include <algorithm>

#include "tests/support/simulated.h"

namespace clustersim {

// A service `s` whose every iteration takes 10 ms, whatever is in it. Its one request takes 1 s.
inline const std::string clockwork_service = R"(
cluster:
  nodes:
    all:
      count: 1
      server:
        gpu: {base: h100-sxm, memory_bandwidth: 1e9 TB/s, flops: {bf16: 1e12 TFLOP/s}}
        gpus: 8
        interconnect: nvswitch
        nics: {count: 8, rate: 400 Gb/s}
simulation: {calibration: none}
jobs:
  s:
    kind: serving
    model: llama-3.1-8b
    software: {base: vllm, iteration_overhead: 10 ms, page_tokens: 1, schedules_ahead: false}
    requests: {count: 1, arrival: {kind: at-once}, input_tokens: 100, output_tokens: 100}
)";

// Llama 3.1 8B keeps 128 KiB for a token.
inline std::string cache_of_tokens(int tokens) { return fmt::format("kv_cache_memory={} KiB", 128 * tokens); }

inline Sets of_service(Sets sets) {
  for (std::string& set : sets) set.insert(0, "jobs.s.");
  return sets;
}

inline bool warns_that(const Result& result, const std::string& words) {
  return std::ranges::any_of(result.warnings, [&](const std::string& one) { return one.find(words) != one.npos; });
}

}  // namespace clustersim
