#include "workloads/kinds/training/saved_state.h"

#include <variant>

namespace clustersim {

SavedState saved_state(const TrainingWorkload& job, const Blocks& blocks) {
  const double tensor = job.parallel.tensor;
  const double experts = static_cast<double>(job.parallel.expert) * job.parallel.expert_tensor;
  Bytes weights;
  Bytes tables;
  double trained = 0;
  for (const std::vector<int>& chunk : blocks.chunks) {
    for (const int kind : chunk) {
      const Block& block = blocks.kinds[kind];
      weights += block.dense.bytes * tensor + block.experts.bytes * experts;
      trained += block.dense.trained * tensor + block.experts.trained * experts;
      tables += block.tables * job.gpus;
    }
  }
  // The GPUs also hold padding, and copies of norms and tied embeddings.
  if (job.finetune == Finetune::full && std::holds_alternative<Transformer>(job.model.shape)) {
    trained = parameters(job.model);
    weights = value_width(job) * trained;
  }
  return {weights + tables, (value_width(job) + optimizer_width(job)) * trained + tables};
}

}  // namespace clustersim
