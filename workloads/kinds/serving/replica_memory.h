#pragma once

#include "workloads/kinds/serving/sequence_cache.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// What the fullest GPU of a replica holds, and the batches that the whole replica may run.
struct ReplicaMemory {
  Bytes weights;
  Bytes workspace;  // the activations of the largest batch, CUDA graphs, and the runtime's own
  Bytes kv_cache;
  Bytes shortfall;  // what is missing for these and the least useful KV cache

  // Of the whole replica. Both sizes are infinite when the model needs no cache, or does not fit.
  SequenceCache sequence;
  double capacity = 0;   // of its cache, counted in `sequence.token`
  double kv_tokens = 0;  // the same in tokens of the mean request, with those that windows keep
  BatchLimits limits;
};

ReplicaMemory replica_memory(const ServingWorkload& service, const ReplicaPool& pool, const Gpu& gpu, Bytes usable);

}  // namespace clustersim
