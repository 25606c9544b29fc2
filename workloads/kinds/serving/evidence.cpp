// What a service resembles.

#include "workloads/kinds/serving/results.h"

namespace clustersim {

std::optional<Features> ServingWorkload::features(const Outcome& outcome) const {
  using Role = Feature::Role;
  const auto& results = outcome.results<ServiceResults>();
  if (!results.latency) return std::nullopt;
  Features features{.verb = "serves", .figures = {"speed", "ttft"}};
  add_model_features(features, model);
  add_gpu_features(features, results.hardware, weights);
  // A replica does not keep account of its waits. A fifth is usual for one that is split.
  add_link_features(features, results.hardware, parallel.gpus() > 1 ? 0.2 : 0);
  features.word("software", software.name, 0.7, Role::major, "with " + software.name);
  features.word("pools", prefill ? "separate" : "one", 0.7, prefill ? Role::major : Role::minor, "in separate pools");
  features.word("speculation", speculative ? "yes" : "no", 0.5, speculative ? Role::major : Role::minor,
                "with speculation");
  features.word("load", results.loads.highest() ? "open" : is_offline(requests) ? "offline" : "closed", 0.3);
  features.amount("batch", std::max(1.0, results.batch_size.value_or(1)), 0.1);
  features.amount("tokens", std::max(1.0, mean_tokens(requests)), 0.1, "tokens in a request");
  features.unchecked(true, "prompts that are found in the cache", results.prefix_hit_rate.value_or(0) / 3);
  return features;
}

}  // namespace clustersim
