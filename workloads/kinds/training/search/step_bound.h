#pragma once

#include <array>
#include <vector>

#include "workloads/kinds/training/group_times.h"

// Times that a training step cannot beat, and memory that it cannot do without, in microseconds of work.
namespace clustersim {

// One GPU's part of one micro-batch, in one block or in several.
struct BlockCost {
  std::array<Seconds, 2> busy, launching;  // forward and backward; `busy` has the traffic that is not hidden
  Seconds kernels;
  Bytes kept;
  Weights dense, experts;

  void add(const BlockCost& more, double times = 1);
  Seconds time(const TrainingSoftware& software) const;
};

// The cost of each of the model's blocks. How they are dealt out to stages makes no difference to it.
struct ModelCost {
  std::vector<BlockCost> kinds;
  std::vector<int> blocks;  // their kinds, in the model's order
  BlockCost total;
  Bytes boundary;  // what goes from stage to stage
  bool awaits_sends = false;

  // With the embedding in the first, and the loss in the last. No layers stand for the whole model.
  std::vector<BlockCost> chunks(std::span<const int> layers) const;
};

// Throws InputError when the job cannot run.
ModelCost model_cost(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site, GroupTimes& times);

// The time that a stage's messages take, to the next stage and to the one before.
struct StageSends {
  Seconds forward, backward;
};

// The slowest stage, with the pipeline's filling and draining. `sends` are by stage, or else free.
Seconds pipeline_bound(const TrainingSoftware& software, const Pipeline& pipeline, std::span<const BlockCost> chunks,
                       int gpus, std::span<const StageSends> sends = {}, bool awaited = false);

struct StepBounds {
  Seconds passes;  // the same on the job's own GPUs, with the traffic between stages; more ZeRO only adds to it
  Seconds step;    // also with the replicas' traffic and the update
};

// Throws InputError when the job cannot run.
StepBounds step_bounds(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site, GroupTimes& times);

}  // namespace clustersim
