#include "workloads/kinds/training/blocks.h"

#include <algorithm>

#include "sim/error.h"

namespace clustersim {
namespace {

// The GPU as this software finds it through a long run, and not as a short benchmark of its best kernels does.
Gpu in_training(Gpu gpu, const TrainingSoftware& software) {
  Architecture& architecture = gpu.architecture;
  const double speed = architecture.training_speed;
  architecture.gemm_efficiency *= speed;
  // Power then caps every kernel at one share of its peak, which FP8 and attention may have been below already.
  if (speed < 1) architecture.narrow_gemm_efficiency = std::min(1.0, architecture.narrow_gemm_efficiency / speed);
  architecture.attention_efficiency = std::min(1.0, architecture.attention_efficiency / speed);
  if (software.portable_attention) {
    architecture.attention_efficiency *= architecture.portable_attention_speed;
    architecture.attention_startup *= architecture.portable_attention_speed;  // in keys, which now take longer
  }
  return gpu;
}

}  // namespace

Weights Blocks::weights_of(const std::vector<int>& blocks, bool experts, Weights sum) const {
  for (const int kind : blocks) {
    const Weights& more = experts ? kinds[kind].experts : kinds[kind].dense;
    sum = {sum.bytes + more.bytes, sum.trained + more.trained};
  }
  return sum;
}

Blocks blocks_of(const TrainingWorkload& job, const Layout& layout, const Gpu& gpu) {
  run_under({"precision"}, [&] { peak_rate(gpu, job.precision); });
  const Gpu running = in_training(gpu, job.software);
  Blocks blocks = std::holds_alternative<Transformer>(job.model.shape) ? transformer_blocks(job, layout, running)
                                                                       : layer_list_blocks(job, running);
  const auto bookkeeping = [&job](const Weights& weights, const Replication& replication) {
    const bool sharded = job.zero >= 2 && replication.shards > 1;
    return (job.software.accumulation_traffic + (sharded ? job.software.sharding_traffic : Bytes{})) * weights.trained;
  };
  for (Block& block : blocks.kinds) {
    const Bytes traffic = bookkeeping(block.dense, layout.dense) + bookkeeping(block.experts, layout.experts);
    block.backward.kernels += elementwise_time(gpu, traffic, 0);
  }
  return blocks;
}

Bytes value_width(const TrainingWorkload& job) { return unquantized_width(job.precision); }

Bytes gradient_width(const TrainingWorkload& job) { return std::max(value_width(job), width(job.software.gradients)); }

Bytes optimizer_width(const TrainingWorkload& job) {
  if (job.optimizer == Optimizer::adam_bf16) return 2 * width(Precision::bf16);
  if (job.optimizer == Optimizer::adam_8bit) return 2 * width(Precision::int8);
  const Bytes moment = std::max(value_width(job), width(Precision::fp32));
  const Bytes master = value_width(job) < moment ? moment : Bytes{};
  return master + (job.optimizer == Optimizer::adam ? 2 : 1) * moment;
}

Seconds sample_time_at_peak(const TrainingWorkload& job, const Gpu& gpu) {
  if (const auto* model = std::get_if<Transformer>(&job.model.shape)) {
    const double tokens = job.seq_len.value_or(1);
    const Flops skipped_weight_gradients =
        job.finetune == Finetune::full ? Flops{} : forward_flops_per_token(*model, 1);
    return tokens * (3 * forward_flops_per_token(*model, tokens) - skipped_weight_gradients) /
           peak_rate(gpu, job.precision);
  }
  const auto& model = std::get<LayerList>(job.model.shape);
  Seconds forward;
  for (const Layer& layer : passes(model, job.media, job.precision).step) {
    if (layer.flops == Flops{}) continue;
    forward += layer.flops * layer.repeat / peak_rate(gpu, layer.precision.value_or(job.precision));
  }
  return forward * (model.backward ? 3 : 1);
}

}  // namespace clustersim
