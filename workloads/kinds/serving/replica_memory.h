#pragma once

#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// What the fullest GPU of a replica holds, and the batches that the whole replica may run.
struct ReplicaMemory {
  Bytes weights;
  Bytes workspace;  // the activations of the largest batch, CUDA graphs, and the runtime's own
  Bytes kv_cache;
  Bytes shortfall;  // what is missing for these and the least useful KV cache

  // What the KV caches of all its GPUs take for one token, and for a sequence's fixed state.
  Bytes token_bytes, state_bytes;
  double kv_tokens = 0;     // of the whole replica; infinite when the model needs none, or does not fit
  double state_tokens = 0;  // how many of those a sequence's state takes
  BatchLimits limits;
};

ReplicaMemory replica_memory(const ServingWorkload& service, const ReplicaPool& pool, const Gpu& gpu, Bytes usable);

}  // namespace clustersim
