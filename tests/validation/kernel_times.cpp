// kernel_times CALIBRATION: reads one kernel a line, and prints each one's time in microseconds.
//
//   GPU ARCHITECTURE PRECISION gemm|quantize_and_gemm M N K
//   GPU ARCHITECTURE PRECISION attention_prefill|attention_decode BATCH HEADS KV_HEADS HEAD_DIM SEQ
//
// ARCHITECTURE is `own`, or the one to use in place of the GPU's own.

#include <fmt/core.h>

#include <iostream>
#include <map>
#include <span>

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/read_keys.h"
#include "workloads/performance/kernels/attention.h"
#include "workloads/performance/kernels/gemm.h"

namespace clustersim {
namespace {

Precision precision_named(const std::string& name) {
  for (const auto& row : precisions()) {
    if (row.name == name) return row.value;
  }
  throw InputError(fmt::format("'{}' is no precision.", name));
}

Seconds read_and_time(std::istream& in, const Gpu& gpu, Precision precision, const std::string& op) {
  if (op == "gemm" || op == "quantize_and_gemm") {
    Gemm gemm{.precision = precision};
    in >> gemm.m >> gemm.n >> gemm.k;
    return gemm_time(gpu, gemm) + (op == "gemm" ? Seconds{} : quantization_time(gpu, gemm));
  }
  AttentionShape shape;
  double batch = 0;
  double seq = 0;
  in >> batch >> shape.heads >> shape.kv_heads >> shape.qk_dim >> seq;
  shape.v_dim = shape.qk_dim;
  if (op == "attention_prefill") return attention_time(gpu, Attention{shape, batch, seq, seq, precision});
  if (op == "attention_decode") return attention_time(gpu, DecodeAttention{shape, batch, batch * seq, precision});
  throw InputError(fmt::format("'{}' is no kernel.", op));
}

void time_kernels(std::istream& in, std::string_view calibration) {
  std::map<std::string, Gpu> gpus;
  for (std::string name, architecture, precision, op; in >> name >> architecture >> precision >> op;) {
    const std::string entry =
        architecture == "own" ? name : fmt::format("{{base: {}, architecture: {}}}", name, architecture);
    if (!gpus.contains(entry)) gpus[entry] = read_catalog<Gpu>("gpus", entry, calibration);
    const Seconds time = read_and_time(in, gpus[entry], precision_named(precision), op);
    if (!in) throw InputError(fmt::format("A size of a {} kernel is missing.", op));
    fmt::print("{}\n", time.value * 1e6);
  }
}

}  // namespace
}  // namespace clustersim

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  try {
    clustersim::time_kernels(std::cin, arguments.size() > 1 ? arguments[1] : "builtin");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  return 0;
}
