#include <fmt/format.h>

#include <vector>

#include "sim/error.h"
#include "workloads/kinds/serving/replica_memory.h"

namespace clustersim {
namespace {

std::vector<std::string> serving_remedies(const ServingWorkload& service, const ReplicaPool& pool, const Gpu& gpu,
                                          Bytes usable) {
  std::vector<std::string> remedies;
  const auto offer = [&](const ServingWorkload& other, const ReplicaPool& its_pool, std::string remedy) {
    try {
      check_serving_layout(other.model, its_pool.parallel);
    } catch (const InputError&) {
      return false;
    }
    if (replica_memory(other, its_pool, gpu, usable).shortfall > Bytes{}) return false;
    remedies.push_back(std::move(remedy));
    return true;
  };
  const char* place = pool.decodes ? "" : "prefill.";
  constexpr int most_degree = 64;
  for (const auto& [degree, name] :
       {std::pair(&ServingLayout::tensor, "tensor"), {&ServingLayout::pipeline, "pipeline"}}) {
    for (ReplicaPool wider = pool; (wider.parallel.*degree *= 2) <= most_degree;) {
      if (offer(service, wider, fmt::format("{}parallel.{}: {}", place, name, wider.parallel.*degree))) break;
    }
  }
  ServingWorkload other = service;
  for (const Precision narrower : {Precision::fp8, Precision::int4}) {
    other.weights = narrower;
    if (!std::holds_alternative<Transformer>(service.model.shape) && gpu.flops.at(narrower) <= FlopRate{}) continue;
    if (offer(other, pool, fmt::format("precision.weights: {}", name_of(narrower)))) break;
  }
  other = service;
  other.software.memory_utilization = 1;
  offer(other, pool, "a higher software.memory_utilization");
  ReplicaPool smaller = pool;
  smaller.max_batch = smaller.max_batch_tokens = 1;
  offer(service, smaller, fmt::format("a lower {0}max_batch and {0}max_batch_tokens", place));
  other = service;
  other.max_context.reset();
  offer(other, pool, "a lower max_context");
  other = service;
  other.kv_cache_memory.reset();
  offer(other, pool, "less kv_cache_memory");
  return remedies;
}

}  // namespace

std::optional<MemoryShortfall> ServingWorkload::memory_shortfall(const Gpu& gpu, Bytes usable, int pool) const {
  // Engines unpack a transformer's narrow weights on a GPU that cannot compute in them.
  const bool unpacks = is_narrow(weights) && std::holds_alternative<Transformer>(model.shape);
  run_under({"precision", "weights"}, [&] { peak_rate(gpu, unpacks ? Precision::bf16 : weights); });
  const ReplicaPool replicas_of = pools()[pool];
  const ReplicaMemory memory = replica_memory(*this, replicas_of, gpu, usable);
  if (kv_cache_memory && max_context) {
    const ServingLayout& layout = replicas_of.parallel;
    const Bytes needed = memory.sequence.of(static_cast<double>(*max_context)) / (layout.tensor * layout.pipeline);
    if (needed > *kv_cache_memory) {
      throw InputError(fmt::format("one request of 'max_context' needs a KV cache of {} on each GPU", human(needed)),
                       {"kv_cache_memory"});
    }
  }
  if (memory.shortfall <= Bytes{}) return std::nullopt;
  const Bytes needed = memory.weights + memory.workspace + memory.kv_cache;
  const std::vector<std::string> remedies = serving_remedies(*this, replicas_of, gpu, usable);
  return MemoryShortfall{fmt::format(
      "a replica{} needs {} on each GPU (weights {}, workspace {}, KV cache at least {}), {} more than the {} it may "
      "use "
      "of {}. {}",
      replicas_of.decodes ? "" : " that prefills", human(needed), human(memory.weights), human(memory.workspace),
      human(memory.kv_cache), human(memory.shortfall), human(needed - memory.shortfall), gpu.name,
      remedies.empty() ? "It takes GPUs with more memory, or several of: more GPUs in 'parallel', narrower weights."
                       : fmt::format("It would fit with {}.", fmt::join(remedies, ", or ")))};
}

}  // namespace clustersim
