#pragma once

#include "scenarios/language/form.h"
#include "workloads/kinds/stream.h"

namespace clustersim {

// The `job` of a stream's template. The template's `draw` reads the job's keys again with new random numbers.
Slot template_slot(JobTemplate& entry);

}  // namespace clustersim
