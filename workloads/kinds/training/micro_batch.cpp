#include "workloads/kinds/training/micro_batch.h"

#include <algorithm>

#include "workloads/job/world.h"
#include "workloads/kinds/training/memory.h"

namespace clustersim {
namespace {

bool fits_on(const TrainingWorkload& job, const Allocation& allocation) {
  const World& world = allocation.world;
  const Gpu* checked = nullptr;
  return std::ranges::all_of(allocation.gpus, [&](GpuId id) {
    const Gpu& gpu = world.cluster.gpu(id);
    if (std::exchange(checked, &gpu) == &gpu) return true;
    const TrainingMemory memory = memory_of(job, gpu);
    const Server& server = world.cluster.server(world.cluster.node_of(id));
    const bool fits_host = server.memory == Bytes{} || memory.host * std::min(server.gpus, job.gpus) <= server.memory;
    return fits_host && memory.total() <= world.settings.usable(gpu.memory);
  });
}

}  // namespace

int largest_usual_micro_batch(const TrainingWorkload& job) {
  constexpr int any_that_fits = 1 << 16;
  constexpr int long_sequence = 2048;  // it keeps a GPU busy alone
  constexpr int tokens_at_once = 4096;
  // A pipeline's bubble grows with the micro-batch.
  if (job.parallel.pipeline > 1) return 1;
  const auto* transformer = std::get_if<Transformer>(&job.model.shape);
  if (transformer == nullptr || !transformer->causal) return any_that_fits;
  const int tokens = job.seq_len.value_or(long_sequence);
  return tokens >= long_sequence ? 1 : tokens_at_once / tokens;
}

TrainingWorkload with_micro_batch(TrainingWorkload job, const Allocation& allocation) {
  if (job.micro_batch) return job;
  const std::int64_t batch = layout_of(job).pipeline.micro_batches;
  for (auto size = std::min<std::int64_t>(batch, largest_usual_micro_batch(job)); size > 0; --size) {
    if (batch % size != 0) continue;
    job.micro_batch = static_cast<int>(size);
    if (size == 1 || fits_on(job, allocation)) break;
  }
  return job;
}

}  // namespace clustersim
