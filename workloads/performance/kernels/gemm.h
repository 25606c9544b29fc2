#pragma once

#include "workloads/performance/kernels/roofline.h"

namespace clustersim {

// `m` tokens times an `n` by `k` weight, for each of `groups` weights in one kernel. Sizes may be fractional means.
struct Gemm {
  double m = 0, n = 0, k = 0;
  double groups = 1;
  Precision precision = Precision::bf16;  // of the weights
  bool unpacked = false;                  // they are widened to 16 bits for the arithmetic, as int4 always is
  double speed = 1;                       // of its arithmetic, against that of a plain GEMM

  constexpr Precision arithmetic() const { return unpacked ? Precision::bf16 : compute_precision(precision); }
};

constexpr Flops flops(const Gemm& gemm) { return Flops{2 * gemm.groups * gemm.m * gemm.n * gemm.k}; }

Seconds gemm_time(const Gpu& gpu, const Gemm& gemm);

// Narrowing a 16-bit input for a GEMM of 8 bits or fewer, in kernels of its own that first find the scale. Software
// that fuses this into the operator before pays less. 0 for any other GEMM.
Seconds quantization_time(const Gpu& gpu, const Gemm& gemm);

// The two GEMMs of the backward pass. A frozen weight needs only the first.
Gemm input_gradient(const Gemm& forward);
Gemm weight_gradient(const Gemm& forward);

}  // namespace clustersim
