#pragma once

#include "workloads/kinds/training/blocks.h"

namespace clustersim {

// What one GPU holds at its peak.
struct TrainingMemory {
  Bytes weights, gradients, optimizer, activations, buffers;
  Bytes host;  // what it has offloaded

  Bytes total() const { return weights + gradients + optimizer + activations + buffers; }
};

TrainingMemory stage_memory(const TrainingWorkload& job, const Layout& layout, const Blocks& blocks, int stage);

// Of the fullest GPU, unless an earlier stage already needs more than `enough`. Throws InputError as `layout_of` and
// `blocks_of` do.
TrainingMemory memory_of(const TrainingWorkload& job, const Gpu& gpu, Bytes enough = Bytes{INFINITY});

// The parameters that a GPU of this stage updates.
double updated_parameters(const Layout& layout, const Blocks& blocks, int stage);

// What a job keeps in files: one copy of each thing, however many replicas hold it.
struct SavedState {
  Bytes weights;     // of the whole model
  Bytes checkpoint;  // the weights that are trained, and their optimizer's state
};

SavedState saved_state(const TrainingWorkload& job, const Blocks& blocks);

}  // namespace clustersim
