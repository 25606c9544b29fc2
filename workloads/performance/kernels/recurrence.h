#pragma once

#include "workloads/performance/kernels/roofline.h"

namespace clustersim {

// The part of a linear-attention or Mamba layer that one GPU holds. Each head keeps a state of `key_dim` by `value_dim`
// numbers, whatever the length of the sequence. All zero in a layer that has none.
struct RecurrentShape {
  double heads = 0, key_heads = 0;
  double key_dim = 0, value_dim = 0;
  bool delta_rule = false;  // a token first reads what the state holds for its key, and then replaces it
  double chunk = 0;         // tokens that the tensor cores take at once; 0 for a scan, which cannot use them
  double convolved = 0;     // the past inputs that its short convolution keeps, as a count of numbers
  Precision state = Precision::bf16;

  bool operator==(const RecurrentShape&) const = default;
};

// Of one sequence.
Bytes state_bytes(const RecurrentShape& shape);

// Of the recurrence as it is defined, token by token. The chunked form does more.
Flops flops_per_token(const RecurrentShape& shape);

// Training and prefill, of `tokens` in each of `batch` sequences, as `passes` times the forward pass's work.
Seconds recurrence_time(const Gpu& gpu, const RecurrentShape& shape, double batch, double tokens, double passes);

// Decode, of `tokens` new ones in each of `batch` sequences.
Seconds state_update_time(const Gpu& gpu, const RecurrentShape& shape, double batch, double tokens);

}  // namespace clustersim
