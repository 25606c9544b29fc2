#pragma once

#include <optional>
#include <vector>

#include "workloads/performance/models/dispatch.h"
#include "workloads/performance/models/model.h"
#include "workloads/performance/models/shard.h"

namespace clustersim {

// One replica's GPUs: stage by stage, and within a stage tensor group by tensor group.
struct ServingLayout {
  int tensor = 1, pipeline = 1, expert = 1;
  int data = 1;  // tensor groups that attend to their own sequences and share the experts
  std::vector<int> stage_layers = {};

  // What serves wide expert parallelism. Those left empty follow `is_wide`.
  std::optional<Dispatch> dispatch = {};
  std::optional<bool> overlap_batches = {}, balance_experts = {};
  int redundant_experts = 0;

  int stage_gpus() const { return tensor * data; }
  int gpus() const { return stage_gpus() * pipeline; }
  Sharding sharding() const { return {.tensor = tensor, .expert = expert, .expert_tensor = stage_gpus() / expert}; }

  // Whole experts over more GPUs than a server has. Nobody deploys that without the engines' options for it.
  bool is_wide() const { return data > 1 && expert == stage_gpus() && expert > 8; }
  bool overlaps() const { return overlap_batches.value_or(is_wide()); }
  bool balances() const { return balance_experts.value_or(is_wide() || redundant_experts > 0); }
};

// Throws InputError, with the path of a key of `parallel`, when the model cannot be split so.
void check_serving_layout(const Model& model, const ServingLayout& layout);

// The layers of a pipeline stage. Where they do not divide, the last stage, which has the output layer, gets fewer.
struct LayerRange {
  int first, count;
};
LayerRange stage_layers(const Transformer& model, const ServingLayout& layout, int stage);

}  // namespace clustersim
