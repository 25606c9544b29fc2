#include "topology/sharing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "sim/error.h"

namespace clustersim {
namespace {

using MigInstance = const Named<MigProfile>*;

MigProfile whole_of(const Gpu& gpu) {
  MigProfile whole;
  for (const auto& [name, profile] : gpu.mig_profiles) {
    whole.compute_slices = std::max(whole.compute_slices, profile.compute_slices);
    whole.memory_slices = std::max(whole.memory_slices, profile.memory_slices);
  }
  return whole;
}

// Whether each instance can begin at one of its starts without overlapping another. `taken` has a bit for each slice.
bool can_place(std::span<const MigInstance> instances, std::uint64_t taken) {
  if (instances.empty()) return true;
  const MigProfile& profile = instances.front()->value;
  return std::ranges::any_of(profile.starts, [&](int start) {
    const std::uint64_t slices = ((std::uint64_t{1} << profile.memory_slices) - 1) << start;
    return (slices & taken) == 0 && can_place(instances.subspan(1), taken | slices);
  });
}

std::vector<MigInstance> mig_instances(const Gpu& gpu, const std::vector<std::string>& names) {
  if (gpu.mig_profiles.empty()) {
    throw InputError(fmt::format("The GPU '{}' has no MIG profiles. Share it with time_slices instead.", gpu.name),
                     {"mig"});
  }
  std::vector<std::string> known;
  known.reserve(gpu.mig_profiles.size());
  for (const auto& profile : gpu.mig_profiles) known.push_back(profile.name);
  std::vector<MigInstance> instances;
  int compute = 0;
  int memory = 0;
  for_each_under("mig", names, [&](const std::string& name) {
    const auto found = std::ranges::find(gpu.mig_profiles, name, &Named<MigProfile>::name);
    if (found == gpu.mig_profiles.end()) {
      throw InputError(fmt::format("The GPU '{}' has no MIG profile '{}'.{}", gpu.name, name, suggest(name, known)));
    }
    instances.push_back(&*found);
    compute += found->value.compute_slices;
    memory += found->value.memory_slices;
  });
  const MigProfile whole = whole_of(gpu);
  if (compute > whole.compute_slices || memory > whole.memory_slices) {
    throw InputError(
        fmt::format("These instances need {} compute and {} memory slices, and the GPU '{}' has {} and {}.", compute,
                    memory, gpu.name, whole.compute_slices, whole.memory_slices),
        {"mig"});
  }
  if (!can_place(instances, 0)) {
    throw InputError(
        "These instances cannot be placed together: each profile may begin only at certain memory slices. "
        "Use fewer or smaller ones.",
        {"mig"});
  }
  return instances;
}

Gpu instance_of(Gpu gpu, const Named<MigProfile>& named) {
  const MigProfile whole = whole_of(gpu);
  const MigProfile& profile = named.value;
  const double memory = static_cast<double>(profile.memory_slices) / whole.memory_slices;
  const double slices = static_cast<double>(profile.compute_slices) / whole.compute_slices;
  const double compute =
      profile.sms > 0 && gpu.sms >= profile.sms ? static_cast<double>(profile.sms) / gpu.sms : slices;
  gpu.name += " " + named.name;
  gpu.memory *= memory;
  gpu.memory_bandwidth *= memory;
  PeakFlops& flops = gpu.flops;
  for (FlopRate* rate : {&flops.fp64, &flops.fp32, &flops.tf32, &flops.bf16, &flops.fp8, &flops.int8, &flops.fp4}) {
    *rate *= compute;
  }
  gpu.sms = static_cast<int>(std::lround(gpu.sms * compute));
  gpu.power_limit *= compute;
  gpu.price *= slices;
  gpu.p2p = false;
  gpu.peer_link.rate = {};
  gpu.mig_profiles.clear();
  return gpu;
}

}  // namespace

GpuSharing::GpuSharing(const NodeGroup& group) {
  const Gpu& physical = group.server.gpu;
  const int slices = group.time_slices;
  const auto add = [&](Gpu gpu, double share) {
    if (slices > 1) {
      gpu.name += fmt::format(" 1/{}", slices);
      gpu.memory = gpu.memory / slices;
      gpu.price = gpu.price / slices;
    }
    const auto kind = std::ranges::find(gpus, gpu.name, &Gpu::name) - gpus.begin();
    if (kind == std::ssize(gpus)) gpus.push_back(std::move(gpu));
    parts.insert(parts.end(), slices, {static_cast<int>(kind), share / slices});
  };
  if (group.mig.empty()) {
    add(physical, 1);
    return;
  }
  for (const MigInstance instance : mig_instances(physical, group.mig)) {
    add(instance_of(physical, *instance),
        static_cast<double>(instance->value.compute_slices) / whole_of(physical).compute_slices);
  }
}

}  // namespace clustersim
