#pragma once

#include "workloads/performance/models/shard.h"

// Sizes that models' authors publish, worked out from the shapes that the simulator times.
namespace clustersim {

// Those that one token uses, in a model with experts.
inline double active_parameters(const Transformer& model) {
  double routed = 0;
  for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) routed += count * shard.expert_parameters;
  return parameters(model) - model.other_parameters - (1 - (1.0 * model.top_k / model.experts)) * routed;
}

inline Bytes kv_bytes_per_token(const Transformer& model, Precision cache) {
  Bytes total;
  for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) {
    total += count * cache_bytes_per_token(shard.attention, cache);
  }
  return total;
}

inline Bytes state_bytes_per_sequence(const Transformer& model) {
  Bytes total;
  for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) total += count * state_bytes(shard.attention);
  return total;
}

}  // namespace clustersim
