#include "analysis/studies/typical_jobs.h"

#include <fmt/core.h>

#include "analysis/studies/designs.h"
#include "workloads/kinds/serving/serving.h"
#include "workloads/kinds/training/training.h"

namespace clustersim {

std::string workload_in_words(const Job& job, ModelUse use) {
  if (use == ModelUse::finetune) {
    const auto& training = workload_as<TrainingWorkload>(job);
    constexpr std::array methods{"every weight", "LoRA adapters", "QLoRA adapters"};
    return fmt::format("Fine-tuning {} of {} in {}, in batches of {}{}.",
                       methods[static_cast<std::size_t>(training.finetune)], training.model.name,
                       name_of(training.precision),
                       training.global_batch.value_or(training.batch_per_replica.value_or(0)),
                       training.seq_len ? fmt::format(" x {} tokens", *training.seq_len) : "");
  }
  const auto& service = workload_as<ServingWorkload>(job);
  const Requests& requests = service.requests;
  const std::optional<std::int64_t> users = load_of(requests).arrival->most_in_flight();
  return fmt::format("Serving {} in {}{}{}{}.", service.model.name, name_of(service.weights),
                     users ? fmt::format(" to {} users at a time", *users) : "",
                     requests.input_tokens ? fmt::format(", with {:.0f} tokens in", requests.input_tokens->mean()) : "",
                     requests.output_tokens ? fmt::format(" and {:.0f} out", requests.output_tokens->mean()) : "");
}

ScenarioSource typical_workload(const std::string& model, ModelUse use,
                                const std::shared_ptr<const Registries>& registries) {
  const std::string quoted = to_json(*make_text(model));
  const auto source = [&](const std::string& job, const std::string& keys) {
    return ScenarioSource::from_text(
        fmt::format("name: {0}\njobs:\n  {0}:\n    model: {1}\n    <<: {{{2}}}\n", job, quoted, keys),
        use == ModelUse::serve ? "--serve" : "--finetune", registries);
  };
  const std::string training = "kind: training, gpus: 1, parallel: auto, global_batch: 64, steps: 1000";
  const Scenario probe = source("probe", training).load(Design{0, "dgx-h100", 1}.laid_over({.sizing = false})).scenario;
  const Model& shape = workload_as<TrainingWorkload>(probe.jobs.front()).model;
  const bool reads_tokens = std::holds_alternative<Transformer>(shape.shape);
  const int tokens = generates_tokens(shape) ? 2048 : 512;
  if (use == ModelUse::finetune)
    return source("finetune", training + (reads_tokens ? fmt::format(", seq_len: {}", tokens) : ""));
  return source(
      "serve",
      fmt::format(
          "kind: serving, parallel: auto, requests: {{count: 32, arrival: {{kind: closed, concurrency: 8}}{}{}}}",
          reads_tokens ? fmt::format(", input_tokens: {}", tokens) : "",
          generates_tokens(shape) ? ", output_tokens: 256" : ""));
}

}  // namespace clustersim
