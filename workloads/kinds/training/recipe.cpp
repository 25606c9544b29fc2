#include "workloads/kinds/training/recipe.h"

#include <fmt/format.h>

#include "sim/error.h"

namespace clustersim {
namespace {

// Megatron's plain 1F1B waits for each message, and never has a second micro-batch at hand.
bool runs_in_lockstep(const TrainingWorkload& job, const Pipeline& pipeline) {
  return job.software.overlap_needs_interleave && pipeline.stages > 1 && pipeline.interleave == 1 &&
         !pipeline.schedule.value.splits_backward;
}

// Why the experts' traffic cannot run beside another micro-batch; empty if it can.
std::string_view bars_expert_overlap(const TrainingWorkload& job, const Pipeline& pipeline) {
  if (pipeline.micro_batches == 1) return "there is only one micro-batch";
  if (job.recompute == Recompute::full) return "full recomputation rules it out";
  return runs_in_lockstep(job, pipeline) ? "the pipeline is not interleaved" : "";
}

Dispatch dispatch_of(const TrainingWorkload& job, const Cluster& cluster, const Server& server) {
  const bool can_run = can_run_deepep(cluster, server, job.parallel.expert * job.parallel.expert_tensor);
  if (job.dispatch == Dispatch::deepep && job.parallel.expert > 1 && !can_run) {
    throw InputError(
        "DeepEP needs NVLink or xGMI between all of a server's GPUs, and RDMA between servers. Use 'dispatch: "
        "all-to-all'.",
        {"dispatch"});
  }
  // Recipes use it on Hopper and later, with whole experts.
  const bool usual = can_run && server.gpus > 1 && server.gpu.flops.fp8 > FlopRate{} && job.parallel.expert_tensor == 1;
  return job.dispatch.value_or(usual ? job.software.dispatch : Dispatch::all_to_all);
}

bool wants_expert_overlap(const TrainingWorkload& job, Dispatch dispatch) {
  return job.parallel.expert > 1 && job.overlap.expert.value_or(dispatch == Dispatch::deepep);
}

}  // namespace

Recipe recipe_of(const TrainingWorkload& job, const Layout& layout, const Cluster& cluster, GpuId gpu) {
  const Dispatch dispatch = dispatch_of(job, cluster, cluster.server(cluster.node_of(gpu)));
  return {.dispatch = dispatch,
          .overlaps_gather = job.overlap.data && !(job.zero == 1 && job.software.gathers_in_update),
          .overlaps_pipeline = job.overlap.pipeline && !runs_in_lockstep(job, layout.pipeline),
          .overlaps_experts = wants_expert_overlap(job, dispatch) && bars_expert_overlap(job, layout.pipeline).empty()};
}

std::optional<std::string> assumptions_of(const TrainingWorkload& job, const Layout& layout, const Recipe& recipe) {
  const Parallel& parallel = job.parallel;
  const auto* model = std::get_if<Transformer>(&job.model.shape);
  const bool has_experts = model != nullptr && model->experts > 0;
  const bool uneven =
      model != nullptr && parallel.stage_layers.empty() &&
      layout.chunk_layers != spread_layers(model->layers, parallel.pipeline, layout.pipeline.interleave, 0);
  std::vector<std::string_view> tuned;
  for (const auto& [used, setting] : std::initializer_list<std::pair<bool, std::string_view>>{
           {layout.dense.shards > 1, "ZeRO"},
           {parallel.tensor > 1 && parallel.sequence, "sequence parallelism"},
           {parallel.tensor > 1 && parallel.sequence && job.overlap.tensor, "tensor overlap"},
           {layout.data * parallel.context > 1 && job.overlap.data, "data overlap"},
           {uneven, "a lighter last stage"},
           {has_experts && parallel.expert_tensor != parallel.tensor, "an expert_tensor other than tensor"},
           {parallel.expert > 1 && recipe.dispatch == Dispatch::deepep, "DeepEP"},
           {recipe.overlaps_experts, "expert overlap"}}) {
    if (used) tuned.push_back(setting);
  }

  std::vector<std::string> sentences;
  if (job.software.tuned_recipe && !tuned.empty()) {
    sentences.push_back(fmt::format("A tuned recipe, with what {} leaves off unless asked: {}.", job.software.name,
                                    fmt::join(tuned, ", ")));
  }
  if (job.overlap.pipeline && !recipe.overlaps_pipeline) {
    sentences.emplace_back("No pipeline overlap, since the pipeline is not interleaved.");
  }
  if (wants_expert_overlap(job, recipe.dispatch) && !recipe.overlaps_experts) {
    sentences.push_back(fmt::format("No expert overlap, since {}.", bars_expert_overlap(job, layout.pipeline)));
  }
  if (sentences.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace clustersim
