#pragma once

#include <string>
#include <vector>

#include "analysis/files/hdf5/stored_file.h"
#include "analysis/files/staged_file.h"
#include "analysis/results/data_table.h"
#include "analysis/sweep/plan.h"
#include "scenarios/keys/job_kinds.h"

namespace clustersim {

// A sweep that has run, or one shard of it: what a sweep file holds.
struct SweepResult {
  SweepIdentity identity;
  Shard shard;
  DataTable swept;
  DataTable points;
  DataTable intervals;
};

// Adds the results' metrics and, unless it is a shard, the intervals.
SweepResult sweep_result(SweepIdentity identity, Shard shard, DataTable swept, DataTable points,
                         const Registry<JobKind>& kinds);

void write_sweep(const SweepResult& result, StagedFile& file);
SweepResult read_sweep_result(const StoredFile& file);
// What running the whole sweep at once gives. Throws InputError, naming the shards that are missing, foreign or
// doubled.
SweepResult merge_shards(const std::vector<std::string>& paths);

// What --json prints.
Figures sweep_summary(const SweepResult& result);
Figures identity_figures(const SweepIdentity& identity, Shard shard);

}  // namespace clustersim
