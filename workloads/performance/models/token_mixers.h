#pragma once

#include <cmath>

#include "workloads/performance/models/shard.h"

// The first half of a layer's shard: its weights, its memory-bound operators and the shape of its kernel.
namespace clustersim {

inline double slice_of(double size, int ways) { return std::ceil(size / ways); }

void add_projection(LayerShard& shard, const Projection& projection, bool bias);

// `type` is as `layer_type` gives it.
void add_attention(LayerShard& shard, const Transformer& model, const LayerType& type, int tensor);
void add_recurrence(LayerShard& shard, const Transformer& model, const Recurrence& recurrence, int tensor);

}  // namespace clustersim
