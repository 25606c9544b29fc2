#pragma once

#include "workloads/steps/executor.h"
#include "workloads/steps/program.h"

namespace clustersim {

// Where a finished step's time went, as the mean over GPUs. Each class's main stream either works, or waits for
// whatever held up its next operation.
Breakdown breakdown_of(const Program& program, const Timeline& timeline);

}  // namespace clustersim
