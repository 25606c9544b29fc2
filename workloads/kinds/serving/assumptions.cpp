#include "workloads/kinds/serving/assumptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "workloads/kinds/serving/model_slice.h"

namespace clustersim {

std::optional<std::string> assumptions_of(const ServingWorkload& service, bool chose_deepep) {
  const auto* model = std::get_if<Transformer>(&service.model.shape);
  if (model == nullptr) return std::nullopt;
  const std::vector<ReplicaPool> pools = service.pools();
  const auto in_a_pool = [&](auto holds) { return std::ranges::any_of(pools, holds, &ReplicaPool::parallel); };
  std::vector<std::string_view> options;
  if (chose_deepep) options.emplace_back("DeepEP");
  if (in_a_pool([](const ServingLayout& layout) { return layout.is_wide() && !layout.overlap_batches; })) {
    options.emplace_back("two batches overlapped");
  }
  if (in_a_pool([](const ServingLayout& layout) { return layout.is_wide() && !layout.balance_experts; })) {
    options.emplace_back("experts placed by their load");
  }

  std::vector<std::string> sentences;
  if (!options.empty()) {
    sentences.push_back(fmt::format("Wide expert parallelism, with what engines leave off unless asked: {}.",
                                    fmt::join(options, ", ")));
  }
  if (!describes_checkpoint(model->quantization, service.weights) &&
      !served_quantization(*model, service.weights).unquantized.empty()) {
    sentences.emplace_back("Attention stays in 16 bits, as in the 4-bit checkpoints of such models.");
  }
  if (service.speculative && !service.speculative->draft_model && !service.speculative->draft_layers) {
    sentences.emplace_back(service.draft_layers() > 0 ? "The model's own prediction layer proposes tokens."
                                                      : "Proposed tokens are looked up, and need no kernels.");
  }
  if (sentences.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace clustersim
