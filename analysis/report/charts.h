#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "analysis/files/hdf5/stored_file.h"
#include "analysis/report/chart_table.h"
#include "analysis/sweep/result.h"
#include "scenarios/keys/job_kinds.h"
#include "scenarios/text/tree.h"

// Each reduces a file of any size to what a few charts can show. docs/commands.md says what is folded or left out.
namespace clustersim {

// Neighbouring GPUs that a job held for one time.
struct HeldBlock {
  std::int64_t job, gpu, gpus;
  double start, end;
};
void each_held_block(const StoredFile& trace, const std::function<void(const HeldBlock&)>& take);

// `devices`, in at most `most_groups` groups of each kind, and the `bundles` of links between the groups.
std::vector<ChartTable> topology_charts(const StoredFile& trace, std::size_t most_groups);
// `placements`, `spans`, `span_jobs`, `quantiles` and each `series/NAME`, in about `most_rows` rows in all, and the
// jobs that each has `left_out`.
std::vector<ChartTable> time_charts(const StoredFile& trace, Seconds warm_up, const std::vector<Seconds>& span_window,
                                    std::size_t most_rows);
// Why things were as they were: `link_traffic`, `latency_parts`, `wait_reasons` and `attempts`, each with at most
// `most_lines` links, services, names or jobs. None for a trace that does not record them.
std::vector<ChartTable> cause_charts(const StoredFile& trace, Seconds warm_up, std::size_t most_lines);
// Where jobs came from a stream or had to wait: `log_jobs`, their times back in the queue as `log_requeues`, and their
// GPUs as `log_held`. To keep within `most_bytes`, the last is dropped and then the jobs are sampled, as `log` says.
std::vector<ChartTable> job_log_tables(const StoredFile& trace, std::size_t most_bytes);
// Takes the jobs after the first `most_whole` out of the summary, and gives them as `further_jobs`, troubled ones
// first.
ChartTable set_aside_jobs(Figures& worded_summary, std::size_t most_whole, std::size_t most_rows);
// `settings`: those of a resolved scenario, by topic, with what comes from a catalog by its name alone.
ChartTable settings_table(const Tree& scenario, std::size_t most_rows);
// `points`, with the mean of each result and its half width, a description of their `columns`, and the `grades`
// of the jobs' evidence.
std::vector<ChartTable> sweep_charts(const SweepResult& sweep);

}  // namespace clustersim
