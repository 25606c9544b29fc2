#pragma once

#include "scenarios/keys/job_kinds.h"

namespace clustersim {

// docs/metrics.md: every figure of a summary, as it is declared.
std::string metrics_page(const Registry<JobKind>& kinds);

}  // namespace clustersim
