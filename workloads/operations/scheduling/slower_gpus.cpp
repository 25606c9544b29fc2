#include "workloads/operations/scheduling/slower_gpus.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace clustersim {
namespace {

// A generation of GPUs gains about twice, and one with only new memory much less.
constexpr double much_faster = 1.5;

// By the datasheets. Work is bound partly by arithmetic and partly by memory, so it is their geometric mean.
double times_faster(const Gpu& gpu, const Gpu& than) {
  const double memory = gpu.memory_bandwidth / than.memory_bandwidth;
  return than.flops.bf16 > FlopRate{} ? std::sqrt(memory * (gpu.flops.bf16 / than.flops.bf16)) : memory;
}

std::optional<std::string> faster_gpus_idle(const Cluster& cluster, const Allocator& allocator,
                                            const Footprint& footprint, std::size_t pool, const Gpu& own) {
  const GpuKind* fastest = nullptr;
  double best = much_faster;
  for (const PlacementOption& option : footprint.pools[pool]) {
    const GpuKind& kind = allocator.kinds()[option.kinds.front()];
    const double gain = times_faster(*kind.gpu, own);
    if (option.kinds.size() > 1 || kind.best_tenancy() != Tenancy::whole || gain <= best) continue;
    const Footprint there{.pools = {{option}}, .placement = footprint.placement, .gpus = option.shape.gpus};
    if (!allocator.has_enough_for(there) || allocator.fit(there, allocator.openings(), {}).empty()) continue;
    fastest = &kind;
    best = gain;
  }
  if (fastest == nullptr) return std::nullopt;
  return fmt::format(
      "it took {} GPUs while much faster {} were idle, since node groups are tried in file order. For those, give it "
      "'placement.group: {}'.",
      own.name, fastest->gpu->name, cluster.spec().nodes[fastest->group].name);
}

}  // namespace

std::vector<std::string> slower_gpu_warnings(const Cluster& cluster, const Allocator& allocator, const Job& job,
                                             const Footprint& footprint, std::span<const GpuId> gpus) {
  const Placement& placement = job.placement;
  if (placement.group || placement.mig || !placement.node_ids.empty()) return {};
  const bool has_whole = std::ranges::count(allocator.kinds(), Tenancy::whole, &GpuKind::best_tenancy) > 0;
  const auto is_part = [&](GpuId gpu) { return allocator.kind_of(gpu).best_tenancy() != Tenancy::whole; };
  const std::vector<GpuRequest::Pool> pools = job.workload->request().all_pools();
  std::vector<std::string> warnings;
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    const std::span<const GpuId> own = gpus.first(pools[pool].gpus);
    gpus = gpus.subspan(own.size());
    if (pools[pool].group) continue;
    if (const auto part = std::ranges::find_if(own, is_part); has_whole && part != own.end()) {
      warnings.push_back(
          fmt::format("it took parts of GPUs ({}), since too few whole ones were free for it. 'placement.group' keeps "
                      "it to one node group.",
                      cluster.gpu(*part).name));
    } else if (auto warning = faster_gpus_idle(cluster, allocator, footprint, pool, cluster.gpu(own.front()))) {
      warnings.push_back(std::move(*warning));
    }
  }
  return warnings;
}

}  // namespace clustersim
