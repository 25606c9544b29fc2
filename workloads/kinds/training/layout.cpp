#include "workloads/kinds/training/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/error.h"
#include "workloads/performance/models/shard.h"

namespace clustersim {
namespace {

constexpr double most_passes = 4e6;  // of a micro-batch through a chunk, in a step that has to list them

// A context group shares out the recurrent heads that tensor parallelism leaves each GPU.
void check_recurrent_split(const Transformer& model, const Parallel& parallel) {
  for (const auto& [name, type] : model.layer_types) {
    if (!type.recurrence) continue;
    const int heads = type.recurrence->heads / parallel.tensor;
    if (heads % parallel.context == 0) continue;
    throw InputError(fmt::format("The {} heads that a GPU has of each '{}' layer do not divide over {} GPUs. Choose a "
                                 "divisor of {}.",
                                 heads, name, parallel.context, heads),
                     {"parallel", "context"});
  }
}

void check_transformer_split(const TrainingWorkload& job, const Transformer& model) {
  const Parallel& parallel = job.parallel;
  if (!job.seq_len) throw InputError("A transformer needs 'seq_len', the tokens in one sequence.");
  if (job.media.resolution || job.media.frames) {
    throw InputError("Only an image or video model has a size. A transformer takes 'seq_len'.",
                     {job.media.resolution ? "resolution" : "frames"});
  }
  run_under({"parallel"}, [&] { check_sharding(model, {parallel.tensor, parallel.expert, parallel.expert_tensor}); });
  check_recurrent_split(model, parallel);
  if (parallel.expert > 1 && job.expert_imbalance > parallel.expert) {
    throw InputError(fmt::format("One of {0} GPUs can get at most {0} times the mean.", parallel.expert),
                     {"expert_imbalance"});
  }
  if (*job.seq_len % parallel.context != 0) {
    throw InputError(fmt::format("A sequence of {} tokens does not divide over {} GPUs. Choose a divisor of 'seq_len'.",
                                 *job.seq_len, parallel.context),
                     {"parallel", "context"});
  }
}

void check_layer_list_split(const TrainingWorkload& job) {
  const Parallel& parallel = job.parallel;
  for (const auto& [key, degree] : {std::pair{"tensor", parallel.tensor}, std::pair{"pipeline", parallel.pipeline},
                                    std::pair{"context", parallel.context}, std::pair{"expert", parallel.expert}}) {
    if (degree == 1) continue;
    throw InputError(fmt::format("A model given as a list of layers has no shapes to split, so '{}' must be 1. It "
                                 "scales by 'data', and saves memory by 'zero'.",
                                 key),
                     {"parallel", key});
  }
  if (job.finetune != Finetune::full) {
    throw InputError("Adapters need a transformer's shapes. A list of layers takes 'finetune: full'.", {"finetune"});
  }
  if (job.tokens && !job.seq_len) {
    throw InputError("This model's samples have no tokens. Give 'samples' or 'steps', or else 'seq_len'.", {"tokens"});
  }
}

int data_degree(const TrainingWorkload& job) {
  const Parallel& parallel = job.parallel;
  const double replica = 1.0 * parallel.tensor * parallel.pipeline * parallel.context;
  const std::string product =
      fmt::format("tensor {} x pipeline {} x context {}", parallel.tensor, parallel.pipeline, parallel.context);
  if (parallel.data && replica * *parallel.data != job.gpus) {
    throw InputError(fmt::format("{} x data {} is {} GPUs, but the job has {}. Leave 'data' out to use what is left.",
                                 product, *parallel.data, replica * *parallel.data, job.gpus),
                     {"parallel", "data"});
  }
  if (std::fmod(job.gpus, replica) != 0) {
    throw InputError(fmt::format("One replica takes {} GPUs ({}), so 'gpus' must be a multiple of that, not {}.",
                                 replica, product, job.gpus),
                     {"gpus"});
  }
  return static_cast<int>(job.gpus / replica);
}

void replicate(const TrainingWorkload& job, bool has_experts, Layout& layout) {
  const int holders = layout.data * job.parallel.context;
  const int shards = job.zero == 0 ? 1 : job.shard_group.value_or(holders);
  if (holders % shards != 0) {
    throw InputError(
        fmt::format("'shard_group' must divide the {} GPUs that hold the same parameters (data x context), "
                    "and {} does not.",
                    holders, shards),
        {"shard_group"});
  }
  layout.dense = {shards, holders / shards};
  if (!has_experts) return;
  const std::int64_t group = std::int64_t{job.parallel.expert} * job.parallel.expert_tensor;
  if (layout.stage_gpus % group != 0) {
    throw InputError(fmt::format("Expert groups are carved out of a pipeline stage's {} GPUs, so expert {} x "
                                 "expert_tensor {} must divide that.{}",
                                 layout.stage_gpus, job.parallel.expert, job.parallel.expert_tensor,
                                 job.parallel.expert_tensor > 1 ? " For whole experts, give 'expert_tensor: 1'." : ""),
                     {"parallel", "expert"});
  }
  const auto expert_holders = static_cast<int>(layout.stage_gpus / group);
  const int expert_shards = job.zero > 0 && shards == holders ? expert_holders : std::gcd(shards, expert_holders);
  layout.experts = {expert_shards, expert_holders / expert_shards};
}

std::int64_t replica_batch(const TrainingWorkload& job, int data) {
  if (job.global_batch && *job.global_batch % data != 0) {
    throw InputError(fmt::format("A batch of {} does not divide over {} data-parallel replicas. Make it a multiple of "
                                 "{}, or give 'batch_per_replica'.",
                                 *job.global_batch, data, std::int64_t{data} * job.samples_at_once()),
                     {"global_batch"});
  }
  const std::int64_t batch = job.global_batch ? *job.global_batch / data : job.batch_per_replica.value_or(1);
  if (batch % job.samples_at_once() != 0) {
    throw InputError(fmt::format("'micro_batch' must divide the batch of one replica, which is {}, and {} does not.",
                                 batch, job.samples_at_once()),
                     {"micro_batch"});
  }
  return batch;
}

// How many layers take as long as the output layer.
double output_in_layers(const Transformer& model, int seq_len) {
  const Flops output{2.0 * model.vocab * model.hidden};
  return model.layers * (output / (forward_flops_per_token(model, seq_len) - output));
}

void check_mirrored(const Pipeline& pipeline) {
  const std::string& name = pipeline.schedule.name;
  if (pipeline.stages % 2 != 0) {
    throw InputError(fmt::format("'{}' pairs the stages, so it needs an even number, not {}.", name, pipeline.stages),
                     {"parallel", "pipeline"});
  }
  if (pipeline.interleave > 1) {
    throw InputError(fmt::format("'{}' gives each stage two chunks of its own accord. Leave 'interleave' out.", name),
                     {"parallel", "interleave"});
  }
  if (pipeline.micro_batches % 2 != 0 || pipeline.micro_batches < 2 * std::int64_t{pipeline.stages}) {
    throw InputError(fmt::format("'{}' fills {} stages from both ends, so a replica needs an even number of "
                                 "micro-batches, at least {}. It has {}. Raise the batch, or lower 'micro_batch'.",
                                 name, pipeline.stages, 2 * pipeline.stages, pipeline.micro_batches),
                     {"parallel", "schedule"});
  }
}

std::int64_t step_count(const TrainingWorkload& job, std::int64_t global_batch) {
  if (job.tokens) return divided_up(divided_up(*job.tokens, job.seq_len.value_or(1)), global_batch);
  return job.samples ? divided_up(*job.samples, global_batch) : job.steps.value_or(1);
}

}  // namespace

std::vector<int> layers_by_chunk(const TrainingWorkload& job, int stages, int interleave) {
  const auto& model = std::get<Transformer>(job.model.shape);
  const int layers = model.layers;
  const std::int64_t chunks = std::int64_t{stages} * interleave;
  if (chunks > std::int64_t{layers} + 2) {
    throw InputError(
        fmt::format("{} layers, the embedding and the loss cannot fill {} chunks (pipeline {} x interleave "
                    "{}). Lower either.",
                    layers, chunks, stages, interleave),
        {"parallel", stages - 2 > layers ? "pipeline" : "interleave"});
  }
  const std::vector<int>& given = job.parallel.stage_layers;
  if (given.empty() || chunks == 1) {
    const double output =
        job.software.balances_stages && stages > 1 ? output_in_layers(model, job.seq_len.value_or(1)) : 0;
    return spread_layers(layers, stages, interleave, output);
  }
  const std::int64_t sum = std::accumulate(given.begin(), given.end(), std::int64_t{0});
  if (std::ssize(given) != chunks || sum != layers) {
    throw InputError(
        fmt::format("'stage_layers' needs {} numbers (pipeline x interleave) that add up to the model's {} "
                    "layers. It has {} that add up to {}.",
                    chunks, layers, given.size(), sum),
        {"parallel", "stage_layers"});
  }
  return given;
}

Layout layout_of(const TrainingWorkload& job) {
  const auto* transformer = std::get_if<Transformer>(&job.model.shape);
  transformer != nullptr ? check_transformer_split(job, *transformer) : check_layer_list_split(job);
  if (job.offload.weights && job.zero != 3) {
    throw InputError("Weights can be offloaded only when each layer's are fetched as it runs. Set 'zero: 3'.",
                     {"offload", "weights"});
  }
  const Parallel& parallel = job.parallel;
  Layout layout{.data = data_degree(job), .stage_gpus = job.gpus / parallel.pipeline};
  replicate(job, transformer != nullptr && transformer->experts > 0, layout);

  const std::int64_t batch = replica_batch(job, layout.data);
  layout.micro_batch = job.samples_at_once();
  layout.global_batch = batch * layout.data;
  layout.steps = step_count(job, layout.global_batch);
  const int interleave = parallel.pipeline > 1 ? parallel.interleave : 1;
  if (transformer != nullptr) layout.chunk_layers = layers_by_chunk(job, parallel.pipeline, interleave);
  layout.pipeline = {parallel.pipeline, interleave, batch / job.samples_at_once()};
  if (parallel.pipeline > 1) layout.pipeline.schedule = parallel.schedule;
  if (layout.pipeline.schedule.value.mirrored) check_mirrored(layout.pipeline);
  const bool stays_whole = parallel.pipeline > 1 && !job.offload.optimizer && !job.offload.weights;
  layout.zero_between_passes = stays_whole ? std::min(job.zero, 1) : job.zero;
  if (parallel.pipeline > 1 &&
      2.0 * layout.pipeline.chunks() * static_cast<double>(layout.pipeline.micro_batches) > most_passes) {
    throw InputError(fmt::format("{} micro-batches through {} pipeline chunks are too many to simulate in one step. "
                                 "The batch counts sequences, not tokens; lower it, or raise 'micro_batch'.",
                                 layout.pipeline.micro_batches, layout.pipeline.chunks()),
                     {job.global_batch ? "global_batch" : "batch_per_replica"});
  }
  return layout;
}

bool is_valid(const TrainingWorkload& job) {
  try {
    layout_of(job);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::int64_t gpu_multiple(const Parallel& parallel) {
  return parallel.pipeline * std::lcm(std::int64_t{parallel.tensor} * parallel.context,
                                      std::int64_t{parallel.expert} * parallel.expert_tensor);
}

std::vector<Axis> full_order(const Parallel& parallel) {
  std::vector<Axis> order = parallel.order;
  for (const Axis axis : {Axis::tensor, Axis::context, Axis::expert, Axis::data, Axis::pipeline}) {
    if (std::ranges::find(order, axis) == order.end()) order.push_back(axis);
  }
  return order;
}

}  // namespace clustersim
