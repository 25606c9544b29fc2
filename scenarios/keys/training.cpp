#include <fmt/core.h>

#include <algorithm>

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/training_software.h"
#include "workloads/kinds/training/layout.h"
#include "workloads/kinds/training/micro_batch.h"

namespace clustersim {
namespace {

// Far above any real job, and low enough that their products are exact.
constexpr double most_degree = 1 << 20;
constexpr double most_batch = 1e9;

void declare_parallel(Keys& keys, Parallel& parallel, const TrainingSoftware& software) {
  const auto degree = [&keys](std::string_view name, auto& value, std::string_view help) {
    return keys.optional(name, value, help).between(1, most_degree);
  };
  degree("tensor", parallel.tensor, "GPUs that split each layer's matrices.");
  degree("pipeline", parallel.pipeline, "Stages that the layers are dealt out to.");
  degree("data", parallel.data, "Replicas that split the batch.").default_is("what is left of the GPUs");
  degree("context", parallel.context, "GPUs that split each sequence, and pass keys and values round a ring.");
  degree("expert", parallel.expert, "GPUs of a stage that the experts are dealt out to. It does not add GPUs.");
  degree("expert_tensor", parallel.expert_tensor, "GPUs that split each expert's matrices.")
      .default_is("'tensor' if that is the software's habit and the stage has the GPUs, or else 1");
  degree("interleave", parallel.interleave, "Chunks of the model on each pipeline stage.")
      .default_is("1; 2 under 'schedule: interleaved'");
  by_profile(keys.optional("sequence", parallel.sequence, "The tensor ranks also split the norms and residuals."),
             software.sequence);
  keys.optional("schedule", parallel.schedule, pipeline_schedules(), "The order of a pipeline stage's passes.");
  keys.optional("stage_layers", parallel.stage_layers, "The layers of each pipeline chunk, in the model's order.")
      .default_is("even, less what makes up for the output layer if that is the software's habit");
  keys.optional("order", parallel.order,
                Registry<Axis>{{"tensor", Axis::tensor},
                               {"context", Axis::context},
                               {"expert", Axis::expert},
                               {"data", Axis::data},
                               {"pipeline", Axis::pipeline}},
                "How ranks map onto GPUs, from neighbours outwards. Those left out follow in the default order.")
      .default_is("[tensor, context, expert, data, pipeline]");
  keys.after([&parallel, keys] {
    if (parallel.schedule.name == "interleaved" && !keys.given("interleave")) parallel.interleave = 2;
    if (full_order(parallel).size() > 5) throw InputError("'order' may name each kind of parallelism once.", {"order"});
  });
}

void declare_training_batch(Keys& keys, TrainingWorkload& job) {
  keys.optional("seq_len", job.seq_len, "Tokens in a sequence. A transformer needs it.").between(1, 1e8);
  declare_media_size(keys, job.media);
  keys.required("global_batch", job.global_batch, "Sequences or samples in a step.").between(1, most_batch);
  keys.required("batch_per_replica", job.batch_per_replica, "The same for each data-parallel replica.")
      .between(1, most_batch);
  keys.one_of({{"global_batch"}, {"batch_per_replica"}});
  keys.optional("micro_batch", job.micro_batch, "Sequences or samples that a replica runs at once.")
      .at_least(1)
      .or_auto()
      .default_is("[what is usual for the model](models/training.md#the-micro-batch), as far as it fits");
  keys.required("steps", job.steps, "Optimizer steps to run.").at_least(1);
  keys.required("tokens", job.tokens, "Tokens to train on, rounded up to whole steps.").at_least(1);
  keys.required("samples", job.samples, "Sequences or samples to train on, rounded up to whole steps.").at_least(1);
  keys.one_of({{"steps"}, {"tokens"}, {"samples"}});
}

void declare_training_memory(Keys& keys, TrainingWorkload& job) {
  by_profile(keys.optional("zero", job.zero,
                           "What the replicas split: 1 the optimizer's state, 2 gradients too, 3 weights too (FSDP).")
                 .at_most(3),
             job.software.zero);
  keys.optional("shard_group", job.shard_group, "GPUs that ZeRO splits over, when fewer than all (hybrid sharding).")
      .at_least(1)
      .default_is("data x context");
  keys.optional("prefetch", job.prefetch, "Layers whose weights ZeRO-3 gathers ahead, when 'overlap.data' is on.")
      .at_most(64);
  keys.optional(
      "recompute", job.recompute,
      Registry<Recompute>{{"none", Recompute::none}, {"selective", Recompute::selective}, {"full", Recompute::full}},
      "Which activations the backward pass computes again, so that they need not be kept.");
  by_profile(keys.optional("flash_attention", job.flash_attention, "Attention's scores stay out of GPU memory."),
             job.software.flash_attention);
  keys.optional(
      "loss", job.loss, Registry<Loss>{{"plain", Loss::plain}, {"fused", Loss::fused}, {"chunked", Loss::chunked}},
      "The cross-entropy: the software's own, one kernel that works in place, or an eighth of the tokens at a time.");
  keys.group("offload", "What lives in host memory, and crosses PCIe when it is needed.", [&job](Keys& offload) {
    offload.optional("optimizer", job.offload.optimizer, "Its state, and from ZeRO-2 the gradients. The CPU updates.");
    offload.optional("weights", job.offload.weights, "Each layer's are fetched as it runs. Needs 'zero: 3'.");
    offload.optional("activations", job.offload.activations, "Those that are kept for the backward pass.");
  });
  keys.optional("finetune", job.finetune,
                Registry<Finetune>{{"full", Finetune::full}, {"lora", Finetune::lora}, {"qlora", Finetune::qlora}},
                "What is trained: every weight, or adapters on frozen weights of 16 bits (lora) or 4 bits (qlora).");
  keys.optional("lora_rank", job.lora_rank, "The rank of the adapter on each of a layer's matrices.").between(1, 1e4);
  keys.optional("optimizer", job.optimizer,
                Registry<Optimizer>{{"adam", Optimizer::adam},
                                    {"adam-bf16", Optimizer::adam_bf16},
                                    {"adam-8bit", Optimizer::adam_8bit},
                                    {"sgd", Optimizer::sgd}},
                "Its state takes 12, 4, 2 or 8 bytes a parameter. Adam and SGD keep an FP32 copy of 16-bit weights.");
}

void round_to_replicas(TrainingWorkload& job) {
  const std::int64_t multiple = gpu_multiple(job.parallel);
  if (job.gpus < multiple) {
    throw InputError(
        fmt::format("That share of the cluster is {} GPUs, and 'parallel' needs at least {}.", job.gpus, multiple),
        {"gpus"});
  }
  job.gpus -= static_cast<int>(job.gpus % multiple);
}

void default_expert_tensor(TrainingWorkload& job) {
  const auto* model = std::get_if<Transformer>(&job.model.shape);
  if (model == nullptr || model->experts == 0 || !job.software.splits_experts) return;
  Parallel split = job.parallel;
  split.expert_tensor = split.tensor;
  if (job.gpus % gpu_multiple(split) == 0) job.parallel = split;
}

void default_sample_size(TrainingWorkload& job) {
  if (!job.input || job.input->sample_size) return;
  if (!job.seq_len) throw InputError("The input needs a 'sample_size', such as 115 kB for ImageNet.", {"input"});
  job.input->sample_size = Bytes{4} * *job.seq_len;
}

}  // namespace

void declare(Keys& keys, SlowGpu& slow) {
  keys.required("gpu", slow.gpu, "Its number in the cluster.");
  keys.required("slowdown", slow.slowdown, "How many times longer its kernels take.").between(1, 1000);
}

void declare(Keys& keys, SearchRecord& search) {
  keys.required("gpus", search.gpus, "The most that the job could use.").at_least(1);
  keys.optional("indivisible", search.indivisible, "No layout uses them all.");
  keys.optional("gap", search.gap, "How much faster a layout that was not simulated could be.").at_least(0);
}

void declare(Keys& keys, TrainingWorkload& job) {
  declare_model(keys, job.model);
  keys.required("gpus", job.gpus,
                "How many; with 'parallel: auto', the most. A share of the cluster is rounded down to whole replicas.")
      .at_least(1)
      .or_share_of_cluster();
  declare_training_batch(keys, job);
  keys.optional("precision", job.precision,
                Registry<Precision>{{"fp64", Precision::fp64},
                                    {"fp32", Precision::fp32},
                                    {"tf32", Precision::tf32},
                                    {"bf16", Precision::bf16},
                                    {"fp16", Precision::fp16},
                                    {"fp8", Precision::fp8},
                                    {"fp4", Precision::fp4}},
                "Of the arithmetic. With fp8 and fp4, attention, the output layer and what is stored stay in 16 bits.");
  keys.optional("software", job.software, "The training stack: its habits and its costs.")
      .from_catalog("training-software")
      .defaults_to("megatron-core");
  keys.group("parallel", "How the work is split over the GPUs; auto for the fastest layout that fits.",
             [&job](Keys& parallel) { declare_parallel(parallel, job.parallel, job.software); })
      .or_auto();
  keys.group("overlap", "Which communication runs beside computing.",
             [&job](Keys& overlap) { declare_overlap(overlap, job.overlap, &job.software.overlap); });
  keys.optional("dispatch", job.dispatch, dispatches(),
                "How tokens reach their experts: a copy for each expert, or as DeepEP sends them, once to a server.")
      .default_is("the software's habit; DeepEP only with whole experts, FP8 GPUs, NVLink or xGMI, and RDMA");
  keys.optional("cuda_graphs", job.cuda_graphs,
                "Passes are replayed as graphs, so the host launches only the experts' GEMMs.");
  declare_training_memory(keys, job);
  keys.optional("expert_imbalance", job.expert_imbalance,
                "Uneven routing: the tokens that the busiest GPU of an expert group gets, over the mean.")
      .at_least(1);
  keys.optional("slow_gpus", job.slow_gpus, "Stragglers.").or_single();
  keys.optional("jitter", job.jitter,
                "The standard deviation of each GPU's computing time from step to step, as a share.")
      .share();
  keys.optional("input", job.input, "The data loader.").default_is("the GPUs never wait for input");
  keys.optional("checkpoint", job.checkpoint, "Saving the job's state.").default_is("none: a restart begins again");
  declare_load_from(keys, job.load_from);
  keys.optional("searched", job.searched, "What 'parallel: auto' writes beside its layout, for the results to repeat.")
      .default_is("none");
  keys.after([&job, keys] {
    job.open = {.parallel = keys.was_auto("parallel"),
                .micro_batch = !job.micro_batch,
                .zero = !keys.given("zero"),
                .recompute = !keys.given("recompute"),
                .gpus = keys.was_auto("parallel")};
    if (keys.was_share("gpus")) round_to_replicas(job);
    if (!keys.given("parallel.expert_tensor")) default_expert_tensor(job);
    check_slow_gpus_differ(job.slow_gpus);
    default_sample_size(job);
    if (!job.micro_batch && !job.open.parallel && largest_usual_micro_batch(job) == 1) job.micro_batch = 1;
    if (!job.open.parallel) layout_of(job);
  });
}

}  // namespace clustersim
