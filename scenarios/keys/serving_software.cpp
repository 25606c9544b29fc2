#include "scenarios/keys/builtin.h"

namespace clustersim {
namespace {

void declare_batch_limits(Keys& keys, BatchLimits& limits) {
  keys.optional("max_batch", limits.max_batch, "The most requests that a replica runs at once.").between(1, 1e6);
  keys.optional("max_batch_tokens", limits.max_batch_tokens, "The most tokens that one iteration computes.")
      .between(1, 1e9);
}

}  // namespace

void declare(Keys& keys, ServingSoftware& software) {
  // How it batches requests and manages the KV cache.
  declare_batch_limits(keys, software.limits);
  keys.group("small_gpus", "Other limits, for GPUs with little memory.", [&software](Keys& small) {
    small.optional("below", software.small_gpu_memory, "The memory below which they apply.");
    small.optional("named", software.small_gpu_name, "They also apply to GPUs whose names start with this.");
    declare_batch_limits(small, software.small_gpu_limits);
  });
  keys.optional("max_prefill_tokens", software.max_prefill_tokens,
                "The most tokens of prompts in one iteration, unless the job gives 'max_batch_tokens' or its "
                "requests come at once.")
      .between(1, 1e9);
  keys.optional("generates_tokens", software.generates_tokens, "Whether it can serve a model that generates tokens.");
  keys.optional("chunked_prefill", software.chunked_prefill, "Whether a prompt may be spread over iterations.");
  keys.optional("mixed_batches", software.mixed_batches, "Whether an iteration that prefills also decodes.");
  keys.optional("prefix_caching", software.prefix_caching, "Whether prompts that start alike share their KV cache.");
  keys.optional("narrow_kv_cache", software.narrow_kv_cache, "Whether fp8 and fp4 weights come with an fp8 KV cache.");
  const Registry<KvAdmission> admissions{{"preempt", KvAdmission::preempt}, {"reserve", KvAdmission::reserve}};
  keys.optional(
      "kv_admission", software.kv_admission, admissions,
      "Admit whoever fits now and evict the newest when the cache fills, or reserve room for all the output.");
  keys.optional("page_tokens", software.page_tokens, "Tokens in a page of the KV cache.").between(1, 1024);
  keys.optional("memory_utilization", software.memory_utilization, "The share of a GPU's memory that the engine takes.")
      .positive()
      .share();
  keys.optional("kv_cache_share", software.kv_cache_share, "The share of what is then free that the KV cache takes.")
      .positive()
      .share();

  // What its runtime costs.
  keys.optional("runtime_memory", software.runtime_memory, "GPU memory for the context, graphs and buffers.");
  keys.optional("request_overhead", software.request_overhead, "HTTP, tokenizing and the like, for each request.");
  keys.optional("iteration_overhead", software.iteration_overhead,
                "Host time that the GPU waits for in each iteration.");
  keys.optional("sequence_overhead", software.sequence_overhead, "The same, for each sequence in the iteration.");
  keys.optional("kernel_launch", software.kernel_launch,
                "Host time to launch a kernel outside a CUDA graph, which bounds an iteration that prefills.");
  keys.optional("graph_tokens", software.graph_tokens,
                "An iteration of at most this many tokens runs in CUDA graphs even if it prefills.")
      .at_most(1e9);
  keys.optional("expert_launches", software.expert_launches, "Further launches in each layer that has experts.")
      .at_most(1000);
  keys.optional(
      "schedules_ahead", software.schedules_ahead,
      "Whether an iteration is planned while the one before it runs, so that new requests wait for one more.");
  keys.optional("all_reduce_latency", software.all_reduce_latency,
                "Of the engine's own all-reduce between GPUs that read each other's memory.")
      .default_is("none: the collective library runs every all-reduce");
  keys.optional("all_reduce_efficiency", software.all_reduce_efficiency, "The share of a ring's rate that it reaches.")
      .between(0.01, 1);
  keys.optional("all_reduce_wait", software.all_reduce_wait, "What each all-reduce waits for its last GPU.");

  // How its kernels differ from the kernel model.
  const auto relative = [&](std::string_view name, double& value, std::string_view help) {
    keys.optional(name, value, help).between(0.01, 100);
  };
  relative("arithmetic_speed", software.arithmetic_speed,
           "Of its tensor-core arithmetic, relative to the kernel model's.");
  relative("streaming_speed", software.streaming_speed, "The same for reading weights and activations.");
  relative("decode_attention_speed", software.decode_attention_speed, "The same for reading the KV cache.");
  relative("int4_speed", software.int4_speed, "The same for GEMMs that unpack int4 weights.");
  relative("expert_speed", software.expert_speed, "The same for the experts' GEMMs.");
  relative("kernel_floors", software.kernel_floors, "The fixed time of its kernels, relative to the kernel model's.");
  relative("elementwise_traffic", software.elementwise_traffic,
           "Memory traffic of norms and activations, relative to that of perfectly fused kernels.");
  keys.optional("sampling_traffic", software.sampling_traffic, "Memory traffic for each logit, to choose a token.");
  keys.optional("grouped_query_cost", software.grouped_query_cost,
                "What each further query head that shares a KV head adds to attention in decode, as a share.")
      .share();
  keys.optional("unfused_quantization", software.unfused_quantization,
                "The share of 8-bit GEMMs' inputs that kernels of their own quantize.")
      .share();
  keys.optional("unfused_fp4_quantization", software.unfused_fp4_quantization, "The same for fp4.").share();
  keys.optional("expert_skew", software.expert_skew,
                "The standard deviation of the experts' popularity, over its mean.")
      .at_most(10);
  keys.optional("expert_imbalance", software.expert_imbalance,
                "The share of the busiest GPU's expected excess of routed tokens that the others wait for.")
      .share();
}

}  // namespace clustersim
