#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/units.h"

namespace clustersim {

enum class Precision : std::uint8_t { fp64, fp32, tf32, bf16, fp16, fp8, int8, fp4, int4 };

// In the enumeration's order.
inline constexpr std::array<std::string_view, 9> precision_names{"fp64", "fp32", "tf32", "bf16", "fp16",
                                                                 "fp8",  "int8", "fp4",  "int4"};

constexpr std::string_view name_of(Precision precision) { return precision_names[static_cast<std::size_t>(precision)]; }

// What one number takes in memory.
constexpr Bytes width(Precision precision) {
  constexpr std::array<double, precision_names.size()> widths{8, 4, 4, 2, 2, 1, 1, 0.5, 0.5};
  return Bytes{widths[static_cast<std::size_t>(precision)]};
}

constexpr bool is_narrow(Precision precision) { return width(precision) < width(Precision::bf16); }

// Activations, and the weights that quantization leaves alone, take 16 bits when the GEMMs run in fewer.
constexpr Bytes unquantized_width(Precision precision) { return std::max(width(precision), width(Precision::bf16)); }

// How close the kernels of a generation of GPUs come to the datasheet. The defaults are the datasheet's roofline.
struct Architecture {
  std::string name;
  std::optional<std::string> maker;

  // The share of the peak FLOP/s that a large GEMM sustains, on a part whose power limit is `reference_power` for each
  // PFLOP/s of its bf16 peak. With no `reference_power`, the power limit has no effect on speed.
  double gemm_efficiency = 1;
  Power reference_power;

  // Shares of that sustained rate. A narrow efficiency applies each time the operands halve below 16 bits.
  double attention_efficiency = 1, convolution_efficiency = 1;
  double narrow_gemm_efficiency = 1, narrow_attention_efficiency = 1;

  // Shares of the memory bandwidth.
  double memory_efficiency = 1, kv_cache_efficiency = 1, quantization_efficiency = 1;

  double tile = 0;               // a GEMM's output is padded to multiples of this; 0 for no padding
  double wave_loss = 0;          // waves of tiles that a kernel loses to SMs left idle
  double ridge = 0;              // how far arithmetic and memory traffic fail to hide each other, from 0 to 1
  double attention_startup = 0;  // a query's fixed cost, as a number of extra keys

  // What the smallest operator takes on the GPU, without the host's time to launch it.
  Seconds kernel_floor, attention_floor, quantization_floor;
  Seconds kv_cache_ramp;  // decode attention reads at half speed until it has lost this long

  // A scenario's own, in place of the software's corrections.
  std::optional<double> training_speed, serving_speed, serving_memory_speed;
  double portable_attention_speed = 1;  // of kernels written for Ampere, such as FlashAttention-2, against its own
};

}  // namespace clustersim
