#include "workloads/kinds/training/dispatch.h"

#include "workloads/kinds/training/activations.h"

namespace clustersim {

std::vector<Message> expert_messages(const TrainingWorkload& job, const Recipe& recipe, Seconds kernels) {
  const TokenCounts tokens = token_counts(job);
  const auto& model = std::get<Transformer>(job.model.shape);
  const double hidden = routed_width(model);
  const Bytes wide = value_width(job);
  const Bytes out =
      recipe.dispatch == Dispatch::deepep && is_narrow(job.precision) ? deepep_width(job.precision) : wide;
  const double sent = hidden * tokens.routed / job.parallel.expert_tensor;
  std::vector<Message> messages;
  for (const Bytes each : {out, wide}) {
    const Seconds overlappable = recipe.overlaps_experts ? kernels * (each / (out + wide)) : Seconds{};
    messages.push_back({GroupKind::expert, CollectiveOp::all_to_all, each * sent, 1, overlappable});
  }
  messages.push_back({GroupKind::expert_tensor, CollectiveOp::all_gather, wide * hidden * tokens.routed});
  messages.push_back({GroupKind::expert_tensor, CollectiveOp::reduce_scatter, wide * hidden * tokens.routed});
  if (!job.parallel.sequence) {
    messages.push_back({GroupKind::tensor, CollectiveOp::all_gather, wide * hidden * tokens.all});
  }
  return messages;
}

Message as_dispatched(Message message, const TrainingWorkload& job, const Recipe& recipe, int domains) {
  if (message.group != GroupKind::expert || recipe.dispatch != Dispatch::deepep) return message;
  const auto& model = std::get<Transformer>(job.model.shape);
  message.size *= deepep_copies(model, job.parallel.expert, domains) / model.top_k;
  return message;
}

}  // namespace clustersim
