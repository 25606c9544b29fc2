#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/registry.h"
#include "sim/units.h"
#include "topology/architecture.h"
#include "workloads/performance/models/dispatch.h"

namespace clustersim {

// Which communication runs beside computing.
struct Overlap {
  bool tensor = false, data = false, pipeline = false;
  std::optional<bool> expert;  // by default, with DeepEP only

  bool operator==(const Overlap&) const = default;
};

// Fitted corrections of the kernel model, for a stack's kernels on one architecture through a long run.
struct KernelCorrection {
  double gemm_speed = 1, attention_speed = 1;
  double narrow_gemm_speed = 1, narrow_attention_speed = 1;  // in their place, in a job of fewer than 16 bits

  bool operator==(const KernelCorrection&) const = default;
};

// What selective recomputation redoes. Megatron redoes attention's scores. PyTorch keeps attention's output, and redoes
// the memory-bound operators and every other GEMM.
enum class Selective : std::uint8_t { attention, operators };

// A training stack. The defaults of its costs are the textbook's, where software costs nothing.
struct TrainingSoftware {
  std::string name = "custom";

  // The defaults of a job's keys.
  int zero = 0;
  bool sequence = false;
  bool flash_attention = true;
  Overlap overlap;
  Dispatch dispatch = Dispatch::all_to_all;
  bool splits_experts = false;  // over the tensor group
  bool balances_stages = false;
  bool tuned_recipe = false;  // these defaults are a recipe's, and the software as it comes has none of them

  // Behaviour.
  bool overlap_needs_interleave = false;
  bool gathers_in_update = false;   // ZeRO-1's optimizer waits for the new weights, in place of the next forward pass
  bool portable_attention = false;  // FlashAttention-2 on any GPU, in place of kernels written for each generation
  Selective selective = Selective::attention;
  Precision gradients = Precision::bf16;  // at least; as kept, and as reduced
  Bytes bucket{25e6};                     // the least gradient that is reduced at once
  Bytes bucket_per_replica;

  // Memory.
  bool fused_operators = true;
  bool dropout = true;
  bool regathers = true;  // under sequence parallelism a GEMM keeps a slice of its input, and gathers it again backward
  bool casts_weights = false;  // ZeRO-3 keeps only the FP32 weights, and narrows a layer's as it gathers them
  Bytes logit_memory{4};       // what its plain loss holds for each logit
  double fragmentation = 0;    // what the allocator reserves beyond what is in use, as a share of that
  Bytes reserved_memory;       // the CUDA context and the collective library's buffers
  double offload_buffers = 0;  // pinned and staging buffers on the host, as a share of the model state there

  // Kernels: their speed against the kernel model's, and memory traffic against that of well-fused operators.
  double gemm_speed = 1;
  double attention_speed = 1;
  Registry<KernelCorrection> architectures;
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

  // Communication.
  double collective_slowdown = 0;  // against a benchmark's, whose ranks all arrive at once
  double latency_slowdown = 0;     // the same for its latency alone, whose every step shares the GPU with kernels
  Seconds collective_overhead;     // of each: handing over between streams, and waiting for the last rank
  double overlap_efficiency = 1;   // the share that is really hidden, of what the neighbouring kernels could hide
  double interference = 0;         // computing lost for each second of data-parallel or expert traffic beside it
  double speed_spread = 0;         // the standard deviation of GPUs' speeds; the slowest sets the pace

  void scale_host_times(double factor) {
    for (Seconds* time : {&launch, &expert_launch, &routing, &step_overhead}) *time *= factor;
  }

  bool operator==(const TrainingSoftware&) const = default;
};

}  // namespace clustersim
