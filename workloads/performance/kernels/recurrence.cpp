#include "workloads/performance/kernels/recurrence.h"

#include <cmath>

namespace clustersim {
namespace {

double state_values(const RecurrentShape& shape) { return shape.heads * shape.key_dim * shape.value_dim; }

}  // namespace

Bytes state_bytes(const RecurrentShape& shape) {
  return state_values(shape) * width(shape.state) + shape.convolved * width(Precision::bf16);
}

// A token writes the state with its key and reads it with its query.
Flops flops_per_token(const RecurrentShape& shape) {
  return Flops{2 * (shape.delta_rule ? 3 : 2) * state_values(shape)};
}

Seconds recurrence_time(const Gpu& gpu, const RecurrentShape& shape, double batch, double tokens, double passes) {
  if (state_values(shape) == 0) return {};
  const Architecture& architecture = gpu.architecture;
  const double token_values = 2 * (shape.key_heads * shape.key_dim + shape.heads * shape.value_dim);
  Bytes traffic = tokens * token_values * width(Precision::bf16);
  Flops arithmetic = tokens * flops_per_token(shape);
  if (shape.chunk > 0) {
    // Tokens attend to each other inside a chunk, and the delta rule also solves a triangular system of that size.
    // Each chunk's state goes through memory, from the kernel that carries it forward to the one that reads it.
    const double pairs = tokens * shape.chunk * (shape.delta_rule ? 2 : 1);
    arithmetic += Flops{2 * pairs * shape.heads * (shape.key_dim + shape.value_dim)};
    traffic += 2 * std::ceil(tokens / shape.chunk) * state_values(shape) * width(shape.state);
  }
  const bool scans = shape.chunk == 0 && gpu.flops.fp32 > FlopRate{};
  const FlopRate rate = attention_rate(gpu, scans ? Precision::fp32 : Precision::bf16);
  return architecture.attention_floor +
         roofline(architecture, passes * batch * arithmetic / rate, memory_time(gpu, passes * batch * traffic));
}

// The state is read once, and written after each token, since a speculated one may be rejected.
Seconds state_update_time(const Gpu& gpu, const RecurrentShape& shape, double batch, double tokens) {
  if (shape.heads == 0) return {};
  return elementwise_time(gpu, batch * (1 + tokens) * state_bytes(shape));
}

}  // namespace clustersim
