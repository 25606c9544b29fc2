#pragma once

#include "workloads/kinds/training/blocks.h"

namespace clustersim {

// What a job keeps in files: one copy of each thing, however many replicas hold it.
struct SavedState {
  Bytes weights;     // of the whole model
  Bytes checkpoint;  // the weights that are trained, and their optimizer's state
};

SavedState saved_state(const TrainingWorkload& job, const Blocks& blocks);

}  // namespace clustersim
