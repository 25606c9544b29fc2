#include "workloads/kinds/training/activations.h"

#include <algorithm>

namespace clustersim {
namespace {

constexpr double loss_chunks = 8;  // torchtune's default

bool is_mlp(LayerPart part) {
  return part == LayerPart::mlp || part == LayerPart::shared_experts || part == LayerPart::experts;
}

// Of the GPU with the busiest experts.
double rows_of(const TrainingWorkload& job, LayerPart part) {
  const TokenCounts tokens = token_counts(job);
  if (part == LayerPart::router) return tokens.own;
  if (part != LayerPart::experts) return tokens.all;
  return tokens.routed * (job.parallel.expert > 1 ? job.expert_imbalance : 1);
}

}  // namespace

TokenCounts token_counts(const TrainingWorkload& job) {
  const Parallel& parallel = job.parallel;
  const double all = 1.0 * job.samples_at_once() * job.seq_len.value_or(1) / parallel.context;
  return {all, parallel.sequence ? all / parallel.tensor : all,
          all / parallel.tensor * std::get<Transformer>(job.model.shape).top_k * parallel.expert_tensor};
}

// Korthikanti et al., section 4, for any shape: sbh (10 + 24 / t + 5as / ht) bytes for a GPT layer in 16 bits. In a
// dense layer, what FP8's narrower inputs save goes to their transposes and to copies of the weights.
Activations layer_activations(const TrainingWorkload& job, const LayerShard& shard) {
  const auto& model = std::get<Transformer>(job.model.shape);
  const TrainingSoftware& software = job.software;
  const TokenCounts tokens = token_counts(job);
  const AttentionShape& shape = shard.attention;
  const Bytes value = value_width(job);
  // Routed tokens are many, and stay in FP8 as the experts' GEMMs took them (arXiv 2412.19437, section 3.3.3).
  const Bytes routed_input = is_narrow(job.precision) ? width(Precision::fp8) : value;
  const Bytes input = value * model.hidden * tokens.own;

  const Bytes masks{model.gated_mlp || !software.dropout ? 0.0 : 1.0};  // models since Llama have no dropout
  const Bytes gemm_input = software.regathers ? input : value * model.hidden * tokens.all;
  const Bytes residual = input * model.residual_streams;
  const double halves = shard.all_reduces;  // the token mixer and the MLP
  Bytes fused = halves * residual + halves * gemm_input + halves * masks * model.hidden * tokens.own +
                value * shard.mixer_values * tokens.all;
  // Operator by operator, a Llama layer also keeps each RMSNorm's input in FP32, and its gate's activation.
  Bytes unfused = halves * width(Precision::fp32) * model.hidden * tokens.own;
  Bytes for_weights;
  bool widens = true;  // an MLP's projections come in pairs
  for (const Projection& projection : shard.projections) {
    const double rows = rows_of(job, projection.part);
    // Sequence parallelism keeps a slice of what is as wide as the model.
    const bool sliced = projection.part != LayerPart::experts && std::max(projection.n, projection.k) >= model.hidden;
    for_weights += value * (rows * (projection.n + projection.k) - (sliced ? (rows - tokens.own) * model.hidden : 0));
    if (!is_mlp(projection.part)) continue;
    const Bytes inner = projection.part == LayerPart::experts ? routed_input : value;
    fused += rows * (widens ? value * projection.n : inner * projection.k);
    if (!widens) unfused += value * rows * projection.k;
    widens = !widens;
  }
  if (shard.expert_parameters > 0) fused += routed_input * routed_width(model) * rows_of(job, LayerPart::experts);
  if (software.fused_operators || !model.gated_mlp) unfused = {};
  const Bytes scores =
      job.flash_attention ? Bytes{} : (2 * value + Bytes{1}) * shape.heads * tokens.all * job.seq_len.value_or(1);

  const Bytes all = fused + unfused + scores;
  Bytes kept = all;
  if (job.recompute == Recompute::full) kept = residual;
  if (job.recompute == Recompute::selective)
    kept = software.selective == Selective::attention ? all - scores : fused / 2;
  return {.kept = kept, .working = all - kept, .for_weights = for_weights};
}

Activations output_activations(const TrainingWorkload& job, double vocab) {
  const TokenCounts tokens = token_counts(job);
  const Bytes value = value_width(job);
  // A fused loss writes each gradient over its logit.
  Bytes logit = std::max(value, job.software.logit_memory);
  if (job.loss == Loss::fused) logit = value;
  if (job.loss == Loss::chunked) logit = std::min(value, logit / loss_chunks);
  return {.kept = 2 * value * std::get<Transformer>(job.model.shape).hidden * tokens.own,
          .working = logit * tokens.all * vocab};
}

}  // namespace clustersim
