#include "workloads/performance/kernels/gemm.h"

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

// A side shorter than a tile gets a kernel with a quarter of the tile.
double padded_to_tile(double side, double tile) {
  if (tile <= 0) return side;
  const double step = side < tile ? tile / 4 : tile;
  return std::ceil(side / step) * step;
}

}  // namespace

Seconds gemm_time(const Gpu& gpu, const Gemm& gemm) {
  const FlopRate rate = sustained_rate(gpu, gemm.arithmetic()) * gemm.speed;
  if (flops(gemm) <= Flops{}) return {};
  const Architecture& architecture = gpu.architecture;

  const double outputs =
      gemm.groups * padded_to_tile(gemm.m, architecture.tile) * padded_to_tile(gemm.n, architecture.tile);
  const Flops work{2 * gemm.k * (outputs + idle_tiles(gpu) * 128 * 128)};

  const Bytes input = width(gemm.arithmetic());
  const Bytes weight = width(gemm.precision);
  const Bytes output = std::max(input, width(Precision::bf16));
  const Bytes traffic = gemm.groups * (gemm.m * gemm.k * input + gemm.n * gemm.k * weight + gemm.m * gemm.n * output);

  return architecture.kernel_floor + roofline(architecture, work / rate, memory_time(gpu, traffic));
}

Seconds quantization_time(const Gpu& gpu, const Gemm& gemm) {
  const Bytes wide = width(Precision::bf16);
  const Bytes narrow = width(gemm.arithmetic());
  if (narrow >= wide || flops(gemm) <= Flops{}) return {};

  // One scale for the whole tensor takes a pass of its own. FP4 scales small blocks, and finds each scale as it goes.
  const double passes = gemm.precision == Precision::fp4 ? 1 : 2;
  const Bytes traffic = gemm.groups * gemm.m * gemm.k * (passes * wide + narrow);
  return passes * gpu.architecture.quantization_floor +
         traffic / (gpu.memory_bandwidth * gpu.architecture.quantization_efficiency);
}

Gemm input_gradient(const Gemm& forward) {
  return {forward.m, forward.k, forward.n, forward.groups, forward.precision};
}

Gemm weight_gradient(const Gemm& forward) {
  return {forward.n, forward.k, forward.m, forward.groups, compute_precision(forward.precision)};
}

}  // namespace clustersim
