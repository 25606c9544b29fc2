#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/registry.h"
#include "topology/hardware.h"
#include "workloads/performance/models/dispatch.h"

namespace clustersim {

enum class KvAdmission : std::uint8_t {
  preempt,  // admit whoever fits now; when the cache fills, evict the newest and compute it again later
  reserve,  // admit only those whose whole output will fit
};

struct BatchLimits {
  std::int64_t max_batch = 256;
  std::int64_t max_batch_tokens = 8192;
};

// The defaults that an engine changes on GPUs of some sizes.
struct GpuTier {
  Bytes below;
  std::optional<Bytes> from;
  std::optional<std::string> named;  // it also holds the GPUs whose names start so
  std::optional<std::int64_t> max_batch, max_batch_tokens, graph_batch;
  std::optional<double> graph_tokens;
  std::optional<Bytes> reserved_memory;
};

// Fitted corrections of the kernel model, for an engine's kernels on one architecture.
struct EngineCorrection {
  double arithmetic_speed = 1, streaming_speed = 1, expert_speed = 1, kernel_floors = 1;
};

// An inference engine: its behaviour, then its costs. The costs' defaults are the textbook's: software is free.
struct ServingSoftware {
  std::string name = "custom";
  BatchLimits limits;
  GpuTier small_gpus, medium_gpus, large_gpus;
  std::optional<std::int64_t> max_prefill_tokens;  // in one iteration, where the job does not say and users wait
  std::optional<std::int64_t> opening_tokens;      // the same for the first prompts of a closed loop
  bool generates_tokens = true;
  bool chunked_prefill = true;
  bool rejects_long_prompts = false;  // those that it would not chunk; else such a prompt runs alone
  bool mixed_batches = true;          // else an iteration that prefills decodes nothing
  bool prefix_caching = true;
  bool narrow_kv_cache = false;  // fp8 and fp4 weights come with an fp8 KV cache
  KvAdmission kv_admission = KvAdmission::preempt;
  double output_reserve = 0;  // the share of the output still to come that admission keeps room for, at first
  Dispatch dispatch = Dispatch::all_to_all;  // to whole experts, where they are not wide
  int page_tokens = 16;

  // Its budget of memory is a share of the GPU's, or else all but a reserve.
  std::optional<double> memory_utilization;
  Bytes reserved_memory;
  bool budgets_workspace = true;  // else activations and graphs live outside the budget
  double kv_cache_share = 1;      // of what is free in the budget

  Bytes runtime_memory;
  Bytes collective_memory;  // on GPUs that share a layer over NVLink
  Bytes graph_memory;       // for each layer
  Bytes sampling_memory;    // for each logit of a full batch

  // The host. `scale_host_times` must list each of its times.
  Seconds request_overhead;      // HTTP and the like, which delay a request but not the engine
  Seconds tokenizing;            // the same for each token of the prompt
  Seconds handover_overhead;     // the same between two pools
  Seconds iteration_overhead;    // its work for an iteration
  Seconds sequence_overhead;     // and for each sequence in it
  Seconds proposal_overhead;     // and for each step of speculation, which the GPU always waits for
  Seconds kernel_launch;         // outside CUDA graphs, an iteration runs no faster than it is launched
  double host_overlap = 0;       // the share of its work that runs while the GPU does
  bool schedules_ahead = false;  // an iteration is planned while the one before it runs

  // What runs in CUDA graphs: an iteration that decodes up to `graph_batch` sequences, or any of up to `graph_tokens`.
  bool cuda_graphs = true;
  std::optional<std::int64_t> graph_batch;
  double graph_tokens = 0;
  double expert_launches = 0;  // those that sorting a layer's tokens among its experts adds
  double latent_launches = 0;  // those that latent attention adds to a prefill

  // Traffic.
  std::optional<Seconds> all_reduce_latency;         // of the engine's own, between GPUs that read each other's memory
  double all_reduce_efficiency = 1;                  // the share of a ring's rate that it reaches
  std::optional<double> pcie_all_reduce_efficiency;  // the same for two GPUs on PCIe, which then always use it
  Seconds all_reduce_wait;                           // for the last GPU to arrive, whoever runs it
  double overlap_efficiency = 1;                     // the share that two half batches hide of what they could

  // Its kernels, relative to those of the kernel model.
  Registry<EngineCorrection> architectures;
  bool compiles = false;  // a list of layers: it folds norms into convolutions, and keeps activations narrow
  double arithmetic_speed = 1;
  double streaming_speed = 1;
  double decode_attention_speed = 1;
  double latent_attention_speed = 1;
  std::optional<double> convolution_efficiency;  // in place of the architecture's
  double int4_speed = 1;
  double expert_speed = 1;
  double expert_arithmetic = 1;  // a further factor on their arithmetic alone
  double expert_startup = 0;     // an expert's fixed cost for each output, as a number of extra inputs
  double kernel_floors = 1;
  double elementwise_traffic = 1;
  Bytes sampling_traffic;         // for each logit of the whole vocabulary
  double grouped_query_cost = 0;  // of each further query head that shares a KV head, as a share of the first's
  double unfused_quantization = 0, unfused_fp4_quantization = 0;  // shares of the narrow GEMMs' inputs

  // The routing of tokens to experts.
  double expert_skew = 0;       // the standard deviation of their popularity, over its mean
  double expert_imbalance = 0;  // the share of the busiest GPU's expected excess that the others wait for
  double balanced_skew = 0;     // the share of the GPUs' skew that is left after placing experts by their load

  void scale_host_times(double factor) {
    for (Seconds* time : {&request_overhead, &tokenizing, &handover_overhead, &iteration_overhead, &sequence_overhead,
                          &proposal_overhead, &kernel_launch}) {
      *time *= factor;
    }
  }
};

// The software with the defaults of this GPU's tier, and the corrections of its architecture.
ServingSoftware running_on(const Gpu& gpu, ServingSoftware software);

// The GPU as the kernels of software that is `running_on` it drive it.
Gpu driven_by(const ServingSoftware& software, Gpu gpu);

}  // namespace clustersim
