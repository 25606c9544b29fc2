#pragma once

#include <cstdint>
#include <string>

#include "sim/units.h"
#include "topology/architecture.h"

namespace clustersim {

// Which communication runs beside computing.
struct Overlap {
  bool tensor = false, data = false, pipeline = false, expert = false;
};

// What selective recomputation redoes. Megatron redoes attention's scores. PyTorch keeps attention's output, and redoes
// the memory-bound operators and every other GEMM.
enum class Selective : std::uint8_t { attention, operators };

// A training stack. The defaults of its costs are the textbook's, where software costs nothing.
struct TrainingSoftware {
  std::string name = "custom";

  // Behaviour. The first four are the defaults of a job's keys.
  int zero = 0;
  bool sequence = false;
  bool flash_attention = true;
  Overlap overlap;
  bool portable_attention = false;  // FlashAttention-2 on any GPU, in place of kernels written for each generation
  Selective selective = Selective::attention;
  Precision gradients = Precision::bf16;  // at least; as kept, and as reduced
  Bytes bucket{25e6};                     // the least gradient that is reduced at once
  Bytes logit_memory{4};                  // what the loss keeps for each logit

  // Kernels: their speed against the kernel model's, and memory traffic against that of well-fused operators.
  double gemm_speed = 1;
  double attention_speed = 1;
  double elementwise_traffic = 1;
  double loss_traffic = 1;
  double optimizer_traffic = 1;
  Bytes accumulation_traffic;  // for each trained parameter and micro-batch: casts, copies and adding up gradients
  Bytes sharding_traffic;      // added from ZeRO-2 on: copying in and out of the collectives' buffers
  double quantization = 0;     // casting FP8 GEMMs' operands, against separate kernels with one scale a tensor

  // The host. `scale_host_times` must list each of its times.
  Seconds launch;         // of one kernel
  Seconds expert_launch;  // of one expert's share of a grouped GEMM
  Seconds routing;        // of one pass through a layer of experts: sorting tokens, and reading their counts back
  double host_stall = 0;  // the share by which a pass slows when the host and the GPU take equally long
  Seconds step_overhead;
  Bytes reserved_memory;  // the CUDA context, and libraries' workspaces

  // Communication.
  double collective_slowdown = 0;  // against a benchmark's, whose ranks all arrive at once
  Seconds collective_overhead;     // of each: handing over between streams, and waiting for the last rank
  double overlap_efficiency = 1;   // the share that is really hidden, of what the neighbouring kernels could hide
  double interference = 0;         // computing lost for each second of data-parallel traffic beside it
  double speed_spread = 0;         // the standard deviation of GPUs' speeds; the slowest sets the pace

  void scale_host_times(double factor) {
    for (Seconds* time : {&launch, &expert_launch, &routing, &step_overhead}) *time *= factor;
  }
};

}  // namespace clustersim
