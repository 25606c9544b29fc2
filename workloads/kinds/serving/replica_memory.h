#pragma once

#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// Of a whole replica.
BatchLimits batch_limits(const ServingWorkload& service, const ServingLayout& layout, const Gpu& gpu);

// What the fullest GPU of a replica holds.
struct ReplicaMemory {
  Bytes weights;
  Bytes workspace;  // the activations of the largest batch, and the runtime's own
  Bytes kv_cache;
  Bytes shortfall;       // what is missing for these and the least useful KV cache
  Bytes token_bytes;     // what one token takes of the KV caches of all its GPUs
  double kv_tokens = 0;  // of the whole replica; infinite when the model needs none, or does not fit
};

ReplicaMemory replica_memory(const ServingWorkload& service, const ServingLayout& layout, const Gpu& gpu, Bytes usable);

}  // namespace clustersim
