#include "scenarios/keys/training_software.h"

#include "scenarios/keys/builtin.h"

namespace clustersim {
namespace {

void declare_factor(Keys& keys, std::string_view name, double& value, std::string_view help) {
  keys.optional(name, value, help).between(0.01, 100);
}

}  // namespace

Registry<Dispatch> dispatches() {
  return {{std::string(dispatch_names[0]), Dispatch::all_to_all}, {std::string(dispatch_names[1]), Dispatch::deepep}};
}

void declare_overlap(Keys& keys, Overlap& overlap, const Overlap* defaults) {
  const auto declare_one = [&](std::string_view name, bool Overlap::* member, std::string_view help) {
    const Key key = keys.optional(name, overlap.*member, help);
    if (defaults != nullptr) by_profile(key, defaults->*member);
  };
  declare_one("tensor", &Overlap::tensor, "Tensor-parallel collectives run beside the GEMMs next to them.");
  declare_one("data", &Overlap::data,
              "Gradients are reduced, and weights gathered, bucket by bucket beside the passes.");
  declare_one("pipeline", &Overlap::pipeline, "A stage goes on while its message to another is under way.");
  const Key expert =
      keys.optional("expert", overlap.expert, "The experts' all-to-alls run beside another micro-batch's kernels.");
  if (defaults != nullptr) {
    expert.defaults_to([defaults] { return defaults->expert ? fmt::format("{}", *defaults->expert) : ""; });
  }
  expert.default_is(defaults != nullptr ? "the software's habit" : "with DeepEP only");
}

void declare(Keys& keys, KernelCorrection& correction) {
  declare_factor(keys, "gemm_speed", correction.gemm_speed,
                 "Multiplies the software's own, in a job of 16 bits or more.");
  declare_factor(keys, "attention_speed", correction.attention_speed, "The same for attention.");
  declare_factor(keys, "narrow_gemm_speed", correction.narrow_gemm_speed,
                 "Takes the place of 'gemm_speed' in a job of FP8 or FP4.");
  declare_factor(keys, "narrow_attention_speed", correction.narrow_attention_speed, "The same for attention.");
}

void declare(Keys& keys, TrainingSoftware& software) {
  keys.optional("name", software.name, "What results call it.");
  keys.optional("zero", software.zero, "The default of a job's 'zero'.").at_most(3);
  keys.optional("sequence", software.sequence, "The default of a job's 'parallel.sequence'.");
  keys.optional("flash_attention", software.flash_attention, "The default of a job's 'flash_attention'.");
  keys.group("overlap", "The defaults of a job's 'overlap'.",
             [&software](Keys& overlap) { declare_overlap(overlap, software.overlap, nullptr); });
  keys.optional("dispatch", software.dispatch, dispatches(), "The default of a job's 'dispatch'.");
  keys.optional("splits_experts", software.splits_experts,
                "Whether 'parallel.expert_tensor' defaults to 'parallel.tensor'.");
  keys.optional("balances_stages", software.balances_stages,
                "Whether the last stage has fewer layers by default, to make up for the output layer.");
  keys.optional("tuned_recipe", software.tuned_recipe,
                "Whether these defaults are a recipe's and not the software's own. Results then name those in use.");
  keys.optional("overlap_needs_interleave", software.overlap_needs_interleave,
                "Whether plain 1F1B and GPipe rule out pipeline and expert overlap.");
  keys.optional("gathers_in_update", software.gathers_in_update,
                "Whether ZeRO-1 waits for all the updated weights, whatever 'overlap.data' says.");
  keys.optional("portable_attention", software.portable_attention,
                "Whether it runs FlashAttention-2 on any GPU, in place of kernels written for each generation.");
  keys.optional("selective", software.selective,
                Registry<Selective>{{"attention", Selective::attention}, {"operators", Selective::operators}},
                "What selective recomputation redoes: attention's scores, or memory-bound operators and some GEMMs.");
  keys.optional(
      "gradients", software.gradients, Registry<Precision>{{"bf16", Precision::bf16}, {"fp32", Precision::fp32}},
      "How the gradients of 16-bit weights are kept and reduced, if the optimizer has an FP32 copy of those.");
  keys.optional("bucket", software.bucket, "Layers are reduced together until their gradients reach this size.");
  keys.optional("bucket_per_replica", software.bucket_per_replica,
                "The same for each GPU of the ring, if that is more.");

  keys.optional("fused_operators", software.fused_operators,
                "Whether RMSNorm and a gated MLP's activation are single kernels, which keep and move less.");
  keys.optional("dropout", software.dropout, "Whether a model without a gated MLP keeps dropout masks.");
  keys.optional(
      "regathers", software.regathers,
      "Whether sequence parallelism keeps a slice of a GEMM's input and gathers it again, or keeps it whole.");
  keys.optional("casts_weights", software.casts_weights,
                "Whether ZeRO-3 keeps only the FP32 weights, and narrows a layer's as it gathers them.");
  keys.optional("logit_memory", software.logit_memory, "What the plain loss holds for each logit.");
  keys.optional("fragmentation", software.fragmentation,
                "What the allocator reserves beyond the memory in use, as a share of that.")
      .share();
  keys.optional("reserved_memory", software.reserved_memory,
                "GPU memory outside that allocator: the CUDA context and NCCL's buffers.");
  keys.optional("offload_buffers", software.offload_buffers,
                "Host memory for pinned and staging buffers, as a share of the model state that is offloaded.")
      .at_most(10);

  declare_factor(keys, "gemm_speed", software.gemm_speed, "Of its GEMMs and convolutions, against the kernel model's.");
  declare_factor(keys, "attention_speed", software.attention_speed,
                 "Of its attention kernels, against the kernel model's.");
  keys.optional("architectures", software.architectures,
                "Corrections of those two, by the name of a GPU's architecture. Any other takes that of 'generic'.")
      .by_catalog_name("architectures");
  declare_factor(keys, "elementwise_traffic", software.elementwise_traffic,
                 "Memory-bound operators' traffic, against fused ones'.");
  declare_factor(keys, "loss_traffic", software.loss_traffic,
                 "The loss's traffic, against three sweeps over the logits.");
  declare_factor(keys, "optimizer_traffic", software.optimizer_traffic,
                 "The update's traffic, against one sweep over its state.");
  keys.optional("accumulation_traffic", software.accumulation_traffic,
                "For each trained parameter and micro-batch: casts, copies and adding up gradients.");
  keys.optional("sharding_traffic", software.sharding_traffic,
                "The same from ZeRO-2, for copying weights and gradients in and out of the collectives' buffers.");
  keys.optional("quantization", software.quantization, "Casting to FP8, against separate kernels; 0 when it is fused.")
      .at_most(100);
  keys.optional("launch", software.launch, "The host's time for each fused kernel's worth of operators.");
  keys.optional("expert_launch", software.expert_launch, "The host's time for each expert in a grouped GEMM.");
  keys.optional("routing", software.routing, "The host's time to route a micro-batch through one layer of experts.");
  keys.optional("host_stall", software.host_stall,
                "The share by which a pass slows when the host and the GPU take equally long.")
      .share();
  keys.optional("step_overhead", software.step_overhead, "The time that GPUs idle between steps.");
  keys.optional("collective_overhead", software.collective_overhead,
                "What each collective or message takes beyond its time in a benchmark, whatever its size.");
  keys.optional("collective_slowdown", software.collective_slowdown,
                "The share by which communication takes longer than in a benchmark.")
      .at_most(100);
  keys.optional("latency_slowdown", software.latency_slowdown, "The same for its latency alone, on top of that.")
      .at_most(100);
  keys.optional("overlap_efficiency", software.overlap_efficiency,
                "The share that is hidden, of the tensor, context and expert traffic that kernels could hide.")
      .share();
  keys.optional("interference", software.interference,
                "Computing lost for each second of data-parallel or expert traffic beside it.")
      .share();
  keys.optional("speed_spread", software.speed_spread,
                "The standard deviation of GPUs' speeds; the slowest sets the pace.")
      .share();
}

}  // namespace clustersim
