#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/units.h"

namespace clustersim {

enum class KvAdmission : std::uint8_t {
  preempt,  // admit whoever fits now; when the cache fills, evict the newest and compute it again later
  reserve,  // admit only those whose whole output will fit
};

struct BatchLimits {
  std::int64_t max_batch = 256;
  std::int64_t max_batch_tokens = 8192;
};

// An inference engine: its behaviour, then its costs. The costs' defaults are the textbook's: software is free.
struct ServingSoftware {
  BatchLimits limits;
  Bytes small_gpu_memory;                     // GPUs with less get `small_gpu_limits`
  std::optional<std::string> small_gpu_name;  // and so do those whose names start so
  BatchLimits small_gpu_limits;
  std::optional<std::int64_t> max_prefill_tokens;  // in one iteration, where the job does not say and users wait
  bool generates_tokens = true;
  bool chunked_prefill = true;
  bool mixed_batches = true;  // else an iteration that prefills decodes nothing
  bool prefix_caching = true;
  bool narrow_kv_cache = false;  // fp8 and fp4 weights come with an fp8 KV cache
  KvAdmission kv_admission = KvAdmission::preempt;
  int page_tokens = 16;
  double memory_utilization = 1;  // the share of a GPU's memory that the engine takes
  double kv_cache_share = 1;      // the share of what is then free that the KV cache takes

  Bytes runtime_memory;

  // The host. `scale_host_times` must list each of its times.
  Seconds request_overhead;      // HTTP, tokenizing and the like, which delay a request but not the engine
  Seconds iteration_overhead;    // its work that the GPU waits for
  Seconds sequence_overhead;     // the same, for each sequence of an iteration
  Seconds kernel_launch;         // an iteration that prefills runs outside CUDA graphs, no faster than it is launched
  double graph_tokens = 0;       // unless it has at most this many tokens
  double expert_launches = 0;    // those that sorting a layer's tokens among its experts adds
  bool schedules_ahead = false;  // an iteration is planned while the one before it runs

  // All-reduces.
  std::optional<Seconds> all_reduce_latency;  // of the engine's own, between GPUs that read each other's memory
  double all_reduce_efficiency = 1;           // the share of a ring's rate that it reaches
  Seconds all_reduce_wait;                    // for the last GPU to arrive, whoever runs it

  // Its kernels, relative to those of the kernel model.
  double arithmetic_speed = 1;
  double streaming_speed = 1;
  double decode_attention_speed = 1;
  double int4_speed = 1;
  double expert_speed = 1;
  double kernel_floors = 1;
  double elementwise_traffic = 1;
  Bytes sampling_traffic;         // for each logit of the whole vocabulary
  double grouped_query_cost = 0;  // of each further query head that shares a KV head, as a share of the first's
  double unfused_quantization = 0, unfused_fp4_quantization = 0;  // shares of the narrow GEMMs' inputs

  // The routing of tokens to experts.
  double expert_skew = 0;       // the standard deviation of their popularity, over its mean
  double expert_imbalance = 0;  // the share of the busiest GPU's expected excess that the others wait for

  void scale_host_times(double factor) {
    for (Seconds* time : {&request_overhead, &iteration_overhead, &sequence_overhead, &kernel_launch}) *time *= factor;
  }
};

}  // namespace clustersim
