#include "workloads/kinds/serving/software.h"

#include <algorithm>

namespace clustersim {
namespace {

bool in_tier(const Gpu& gpu, const GpuTier& tier) {
  return gpu.memory < tier.below || (tier.from && gpu.memory >= *tier.from) ||
         (tier.named && gpu.name.starts_with(*tier.named));
}

EngineCorrection engine_correction(const ServingSoftware& software, const Architecture& architecture) {
  EngineCorrection correction;
  for (const std::string& name : {std::string("generic"), architecture.name}) {
    const auto found = std::ranges::find(software.architectures, name, &Named<EngineCorrection>::name);
    if (found != software.architectures.end()) correction = found->value;
  }
  correction.arithmetic_speed = architecture.serving_speed.value_or(correction.arithmetic_speed);
  correction.streaming_speed = architecture.serving_memory_speed.value_or(correction.streaming_speed);
  return correction;
}

}  // namespace

ServingSoftware running_on(const Gpu& gpu, ServingSoftware software) {
  for (const GpuTier* tier : {&software.large_gpus, &software.medium_gpus, &software.small_gpus}) {
    if (!in_tier(gpu, *tier)) continue;
    software.limits.max_batch = tier->max_batch.value_or(software.limits.max_batch);
    software.limits.max_batch_tokens = tier->max_batch_tokens.value_or(software.limits.max_batch_tokens);
    software.reserved_memory = tier->reserved_memory.value_or(software.reserved_memory);
    software.graph_tokens = tier->graph_tokens.value_or(software.graph_tokens);
    if (tier->graph_batch) software.graph_batch = tier->graph_batch;
  }
  const EngineCorrection correction = engine_correction(software, gpu.architecture);
  software.arithmetic_speed *= correction.arithmetic_speed;
  software.streaming_speed *= correction.streaming_speed;
  software.expert_speed *= correction.expert_speed;
  software.kernel_floors *= correction.kernel_floors;
  return software;
}

Gpu driven_by(const ServingSoftware& software, Gpu gpu) {
  Architecture& architecture = gpu.architecture;
  const auto scale = [](double& efficiency, double speed) { efficiency = std::min(1.0, efficiency * speed); };
  scale(architecture.gemm_efficiency, software.arithmetic_speed);
  scale(architecture.memory_efficiency, software.streaming_speed);
  scale(architecture.kv_cache_efficiency, software.decode_attention_speed);
  architecture.convolution_efficiency = software.convolution_efficiency.value_or(architecture.convolution_efficiency);
  architecture.kernel_floor *= software.kernel_floors;
  architecture.attention_floor *= software.kernel_floors;
  return gpu;
}

}  // namespace clustersim
