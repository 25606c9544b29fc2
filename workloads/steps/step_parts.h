#pragma once

#include <optional>

#include "sim/results/metrics.h"
#include "workloads/job/trace.h"
#include "workloads/steps/program.h"

namespace clustersim {

// Declares `breakdown_s`, whose parts are null without a breakdown.
void report_breakdown(Metrics& metrics, const std::optional<Breakdown>& breakdown);

// Adds an attempt's row to /step_parts. The jobs of a stream have no summary to hold it.
void trace_step_parts(Trace& trace, std::int64_t job, std::int64_t steps, const Breakdown& breakdown);

}  // namespace clustersim
