#include "scenarios/keys/builtin.h"

namespace clustersim {
namespace {

void declare_relative(Keys& keys, std::string_view name, double& value, std::string_view help) {
  keys.optional(name, value, help).between(0.01, 100);
}

void declare_tier(Keys& keys, GpuTier& tier) {
  keys.optional("below", tier.below, "They apply to GPUs with less memory than this.");
  keys.optional("from", tier.from, "And to those with at least this much.");
  keys.optional("named", tier.named, "And to those whose names start with this.");
  keys.optional("max_batch", tier.max_batch, "In place of the software's own.").between(1, 1e6);
  keys.optional("max_batch_tokens", tier.max_batch_tokens, "Likewise.").between(1, 1e9);
  keys.optional("graph_batch", tier.graph_batch, "Likewise.");
  keys.optional("graph_tokens", tier.graph_tokens, "Likewise.").at_most(1e9);
  keys.optional("reserved_memory", tier.reserved_memory, "Likewise.");
}

// What the user says of the software holds on every GPU, unless they also speak of the tier.
void yield_to_user(const Keys& keys, const std::string& name, GpuTier& tier) {
  const auto yield = [&](const std::string& key, auto& value) {
    if (keys.given_by_user(key) && !keys.given_by_user(name + "." + key)) value.reset();
  };
  yield("max_batch", tier.max_batch);
  yield("max_batch_tokens", tier.max_batch_tokens);
  yield("graph_batch", tier.graph_batch);
  yield("graph_tokens", tier.graph_tokens);
  yield("reserved_memory", tier.reserved_memory);
}

void declare_engine_batching(Keys& keys, ServingSoftware& software) {
  keys.optional("max_batch", software.limits.max_batch, "The most requests that a data-parallel group runs at once.")
      .between(1, 1e6);
  keys.optional("max_batch_tokens", software.limits.max_batch_tokens,
                "The most tokens that it computes in an iteration.")
      .between(1, 1e9);
  const auto tier = [&keys](const char* name, GpuTier& own, const char* help) {
    keys.group(name, help, [&own](Keys& tier_keys) { declare_tier(tier_keys, own); });
    keys.after([keys, name, &own] { yield_to_user(keys, name, own); });
  };
  tier("small_gpus", software.small_gpus, "Other defaults, for GPUs with little memory.");
  tier("medium_gpus", software.medium_gpus, "The same for the next size up.");
  tier("large_gpus", software.large_gpus, "The same for the largest.");
  keys.optional("max_prefill_tokens", software.max_prefill_tokens,
                "The most tokens of prompts in one iteration, unless the job gives 'max_batch_tokens' or its "
                "requests come at once.")
      .between(1, 1e9);
  keys.optional("opening_tokens", software.opening_tokens,
                "The same for the first prompts of a closed loop whose answers are about equally long. It takes the "
                "clients out of step.")
      .between(1, 1e9)
      .default_is("no limit: they stay in step");
  keys.optional("generates_tokens", software.generates_tokens, "Whether it can serve a model that generates tokens.");
  keys.optional("chunked_prefill", software.chunked_prefill, "Whether a prompt may be spread over iterations.");
  keys.optional("rejects_long_prompts", software.rejects_long_prompts,
                "Without chunks: whether a prompt above 'max_batch_tokens' is rejected. Otherwise it runs alone.");
  keys.optional("mixed_batches", software.mixed_batches, "Whether an iteration that prefills also decodes.");
  keys.optional("prefix_caching", software.prefix_caching, "Whether prompts that start alike share their KV cache.");
  const Registry<KvAdmission> admissions{{"preempt", KvAdmission::preempt}, {"reserve", KvAdmission::reserve}};
  keys.optional(
      "kv_admission", software.kv_admission, admissions,
      "Admit whoever fits now and evict the newest when the cache fills, or reserve room for all the output.");
  keys.optional("output_reserve", software.output_reserve,
                "With 'preempt': the share of the running requests' remaining output that admission keeps room for, "
                "until it decays.")
      .share();
}

void declare_engine_memory(Keys& keys, ServingSoftware& software) {
  keys.optional("narrow_kv_cache", software.narrow_kv_cache, "Whether fp8 and fp4 weights come with an fp8 KV cache.");
  keys.optional("page_tokens", software.page_tokens, "Tokens in a page of the KV cache.").between(1, 1024);
  keys.optional("memory_utilization", software.memory_utilization, "The engine's budget, as a share of a GPU's memory.")
      .positive()
      .share()
      .default_is("all but 'reserved_memory'");
  keys.optional("reserved_memory", software.reserved_memory, "In place of that share: what the budget leaves out.");
  keys.after([keys, &software] {
    if (keys.given_by_user("reserved_memory") && !keys.given_by_user("memory_utilization")) {
      software.memory_utilization.reset();
    }
  });
  keys.optional("budgets_workspace", software.budgets_workspace,
                "Whether activations and CUDA graphs count against the budget.");
  keys.optional("kv_cache_share", software.kv_cache_share, "The share of what is then free that the KV cache takes.")
      .positive()
      .share();
  keys.optional("runtime_memory", software.runtime_memory, "GPU memory for the context and buffers.");
  keys.optional("collective_memory", software.collective_memory, "More, on GPUs that share a layer over NVLink.");
  keys.optional("graph_memory", software.graph_memory, "What CUDA graphs take for each layer.");
  keys.optional("sampling_memory", software.sampling_memory,
                "What the engine's profile run takes for each logit of a full batch.");
}

void declare_engine_host(Keys& keys, ServingSoftware& software) {
  keys.optional("request_overhead", software.request_overhead, "HTTP and the like, for each request.");
  keys.optional("tokenizing", software.tokenizing, "The same for each token of its prompt.");
  keys.optional("handover_overhead", software.handover_overhead,
                "Routing a request from the pool that prefills to the one that decodes, besides moving its KV cache.");
  keys.optional("iteration_overhead", software.iteration_overhead, "The host's work for each iteration.");
  keys.optional("sequence_overhead", software.sequence_overhead, "The same, for each sequence in the iteration.");
  keys.optional("host_overlap", software.host_overlap, "The share of those two that runs while the GPU does.").share();
  keys.optional("proposal_overhead", software.proposal_overhead,
                "Host time that the GPU waits for, for each step of speculation.");
  keys.optional(
      "schedules_ahead", software.schedules_ahead,
      "Whether an iteration is planned while the one before it runs, so that new requests wait for one more.");
  keys.optional("kernel_launch", software.kernel_launch, "Host time to launch a kernel outside a CUDA graph.");
  keys.optional("cuda_graphs", software.cuda_graphs, "False launches every kernel, as vLLM's --enforce-eager does.");
  keys.optional("graph_batch", software.graph_batch,
                "The most sequences that a group decodes in CUDA graphs, unless the job gives 'max_batch'.")
      .default_is("no limit");
  keys.optional("graph_tokens", software.graph_tokens,
                "An iteration of at most this many tokens runs in CUDA graphs even if it prefills.")
      .at_most(1e9);
  keys.optional("expert_launches", software.expert_launches, "Further launches in each layer that has experts.")
      .at_most(1000);
  keys.optional("latent_launches", software.latent_launches, "The same for latent attention, in a prefill.")
      .at_most(1000);
}

void declare_engine_traffic(Keys& keys, ServingSoftware& software) {
  keys.optional("dispatch", software.dispatch, serving_dispatches(),
                "The default of 'parallel.dispatch' on up to 8 GPUs. Sliced experts always use all-gather.");
  keys.optional("all_reduce_latency", software.all_reduce_latency,
                "Of the engine's own all-reduce between GPUs that read each other's memory.")
      .default_is("none: the collective library runs every all-reduce");
  keys.optional("all_reduce_efficiency", software.all_reduce_efficiency, "The share of a ring's rate that it reaches.")
      .between(0.01, 1);
  keys.optional("pcie_all_reduce_efficiency", software.pcie_all_reduce_efficiency,
                "The same between two GPUs on PCIe, which then use it even where the collective library is faster.")
      .between(0.01, 1)
      .default_is("they use the faster");
  keys.optional("all_reduce_wait", software.all_reduce_wait, "What each all-reduce waits for its last GPU.");
  keys.optional("overlap_efficiency", software.overlap_efficiency,
                "The share that two half batches hide of the dispatch that could run beside their kernels.")
      .share();
}

void declare_engine_kernels(Keys& keys, ServingSoftware& software) {
  declare_relative(keys, "arithmetic_speed", software.arithmetic_speed,
                   "Of its tensor-core arithmetic, relative to the kernel model's.");
  declare_relative(keys, "streaming_speed", software.streaming_speed, "The same for reading weights and activations.");
  declare_relative(keys, "decode_attention_speed", software.decode_attention_speed,
                   "The same for reading the KV cache.");
  declare_relative(keys, "latent_attention_speed", software.latent_attention_speed,
                   "A further factor for the cache of latent attention.");
  declare_relative(keys, "int4_speed", software.int4_speed,
                   "The same for GEMMs that unpack narrow weights and compute in 16 bits.");
  declare_relative(keys, "expert_speed", software.expert_speed, "The same for the experts' GEMMs.");
  declare_relative(keys, "expert_arithmetic", software.expert_arithmetic,
                   "A further factor on their arithmetic, but not on their reading.");
  keys.optional("expert_startup", software.expert_startup,
                "A fixed cost for each output of an expert's GEMM, as a number of extra inputs. Thin slices feel it.")
      .at_most(1e5);
  declare_relative(keys, "kernel_floors", software.kernel_floors,
                   "The fixed time of its kernels, relative to the kernel model's.");
  keys.optional("architectures", software.architectures,
                "Corrections of those, by the name of a GPU's architecture. Any other takes that of 'generic'.")
      .by_catalog_name("architectures");
  keys.optional("compiles", software.compiles,
                "Whether it folds a classifier's norms into its convolutions, and keeps their activations narrow.");
  keys.optional("convolution_efficiency", software.convolution_efficiency,
                "The share of a GEMM's rate that its convolutions reach.")
      .between(0.01, 1)
      .default_is("the architecture's");
  declare_relative(keys, "elementwise_traffic", software.elementwise_traffic,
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
  keys.optional("balanced_skew", software.balanced_skew,
                "The share of the skew between GPUs that placing experts by their load leaves.")
      .share();
}

}  // namespace

Registry<Dispatch> serving_dispatches() {
  Registry<Dispatch> dispatches;
  for (std::size_t i = 0; i < dispatch_names.size(); ++i) {
    dispatches.push_back({std::string(dispatch_names[i]), static_cast<Dispatch>(i)});
  }
  return dispatches;
}

void declare(Keys& keys, EngineCorrection& correction) {
  declare_relative(keys, "arithmetic_speed", correction.arithmetic_speed, "Multiplies the software's own.");
  declare_relative(keys, "streaming_speed", correction.streaming_speed, "Likewise.");
  declare_relative(keys, "expert_speed", correction.expert_speed, "Likewise.");
  declare_relative(keys, "kernel_floors", correction.kernel_floors, "Likewise.");
}

void declare(Keys& keys, ServingSoftware& software) {
  keys.optional("name", software.name, "What results call it.");
  declare_engine_batching(keys, software);
  declare_engine_memory(keys, software);
  declare_engine_host(keys, software);
  declare_engine_traffic(keys, software);
  declare_engine_kernels(keys, software);
}

}  // namespace clustersim
