#pragma once

#include <cstddef>
#include <vector>

#include "analysis/files/hdf5/stored_file.h"
#include "analysis/report/chart_table.h"
#include "analysis/sweep/result.h"
#include "scenarios/keys/job_kinds.h"
#include "scenarios/text/tree.h"

// Each reduces a file of any size to what a few charts can show. docs/commands.md says what is folded or left out.
namespace clustersim {

// `devices`, in at most `most_groups` groups of each kind, and the `bundles` of links between the groups.
std::vector<ChartTable> topology_charts(const StoredFile& trace, std::size_t most_groups);
// `placements`, `spans`, `span_jobs`, `quantiles` and each `series/NAME`, in about `most_rows` rows in all.
std::vector<ChartTable> time_charts(const StoredFile& trace, Seconds warm_up, std::size_t most_rows);
// `settings`: those of a resolved scenario, by topic, with what comes from a catalog by its name alone.
ChartTable settings_table(const Tree& scenario, std::size_t most_rows);
// `points`, with the mean of each result and its half width, a description of their `columns`, and the measured
// `errors`.
std::vector<ChartTable> sweep_charts(const SweepResult& sweep);

}  // namespace clustersim
