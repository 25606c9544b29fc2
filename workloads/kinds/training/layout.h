#pragma once

#include <cstdint>
#include <vector>

#include "workloads/kinds/training/training.h"

namespace clustersim {

// The GPUs that hold the same parameters: ZeRO splits their state over `shards`, and there are `copies` such sets.
struct Replication {
  int shards = 1, copies = 1;
};

// What follows from a job's keys.
struct Layout {
  int data = 1;
  int stage_gpus = 1;
  Replication dense, experts;
  // The ZeRO stage that holds between a step's passes. A pipeline stage keeps its weights and gradients whole.
  int zero_between_passes = 0;
  Pipeline pipeline;
  std::vector<int> chunk_layers;  // of a transformer
  int micro_batch = 1;
  std::int64_t global_batch = 1;
  std::int64_t steps = 1;
};

// Throws InputError, with a path below the job, when the keys are impossible together.
Layout layout_of(const TrainingWorkload& job);
bool is_valid(const TrainingWorkload& job);

// The fewest GPUs that the degrees other than `data` allow: one replica, or as many as an expert group needs.
std::int64_t gpu_multiple(const Parallel& parallel);

// The layers of each chunk of a transformer, with this many stages and chunks on each. Throws as `layout_of` does.
std::vector<int> layers_by_chunk(const TrainingWorkload& job, int stages, int interleave);

// Every axis once, from neighbouring GPUs outwards.
std::vector<Axis> full_order(const Parallel& parallel);

}  // namespace clustersim
