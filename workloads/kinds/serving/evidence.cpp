// What a service resembles.

#include "workloads/kinds/serving/results.h"

namespace clustersim {
namespace {

std::string_view kind_of_load(const Requests& requests, const OfferedLoads& loads) {
  if (!loads.highest()) return is_offline(requests) ? "offline" : "closed";
  return loads.highest() < 0.75 ? "open" : "saturated";
}

}  // namespace

std::optional<Features> ServingWorkload::features(const Outcome& outcome) const {
  const auto& results = outcome.results<ServiceResults>();
  if (!results.latency) return std::nullopt;
  Features features{.verb = "serves", .figures = {"speed", "ttft"}};
  add_model_features(features, model);
  add_gpu_features(features, results.hardware, weights);
  // A replica does not keep account of its waits. A fifth is usual for one that is split.
  add_link_features(features, results.hardware, parallel.gpus() > 1 ? 0.2 : 0);
  features.word("software", software.name, 0.7, Feature::Role::major, "with " + software.name);
  features.flag("pools", prefill.has_value(), 0.7, "in separate pools");
  features.flag("speculation", speculative.has_value(), 0.5, "with speculation");
  features.word("load", kind_of_load(requests, results.loads), 0.3);
  features.amount("batch", std::max(1.0, results.batch_size.value_or(1)), 0.1);
  features.amount("tokens", std::max(1.0, mean_tokens(requests)), 0.1, "tokens in a request");
  return features;
}

}  // namespace clustersim
