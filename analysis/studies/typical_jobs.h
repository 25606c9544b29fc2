#pragma once

#include "scenarios/load.h"

namespace clustersim {

enum class ModelUse : std::uint8_t { serve, finetune };

// A typical workload for a question that names only a model. Its one job is named after the use.
ScenarioSource typical_workload(const std::string& model, ModelUse use,
                                const std::shared_ptr<const Registries>& registries);
// What such a job assumes, as a sentence.
std::string workload_in_words(const Job& job, ModelUse use);

}  // namespace clustersim
