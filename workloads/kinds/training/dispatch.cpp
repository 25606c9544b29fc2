#include "workloads/kinds/training/dispatch.h"

#include <algorithm>

#include "workloads/kinds/training/activations.h"

namespace clustersim {
namespace {

constexpr Bytes scaled_fp8_width{1 + 4.0 / 128};  // DeepEP sends an FP32 scale with each 128 values

// The mean number of places that hold any of a token's experts, when routing is even.
double places_reached(const Transformer& model, int places) {
  const double elsewhere = model.experts * (1 - 1.0 / places);
  double missed = 1;
  for (int i = 0; i < model.top_k; ++i) missed *= std::max(0.0, elsewhere - i) / (model.experts - i);
  return places * (1 - missed);
}

}  // namespace

std::vector<Message> expert_messages(const TrainingWorkload& job, const Recipe& recipe, Seconds kernels) {
  const TokenCounts tokens = token_counts(job);
  const auto& model = std::get<Transformer>(job.model.shape);
  const double hidden = routed_width(model);
  const Bytes wide = value_width(job);
  const Bytes out = recipe.dispatch == Dispatch::deepep && is_narrow(job.precision) ? scaled_fp8_width : wide;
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

// DeepEP sends a token once to each server that has any of its experts, where NVLink forwards it in the network's
// shadow. Inside one domain it goes once to each such GPU.
Message as_dispatched(Message message, const TrainingWorkload& job, const Recipe& recipe, int domains) {
  if (message.group != GroupKind::expert || recipe.dispatch != Dispatch::deepep) return message;
  const auto& model = std::get<Transformer>(job.model.shape);
  message.size *= places_reached(model, domains > 1 ? domains : job.parallel.expert) / model.top_k;
  return message;
}

}  // namespace clustersim
