#pragma once

#include "scenarios/importers/job_logs/job_log.h"

// The columns that a table of jobs may have.
namespace clustersim {

// The columns that a user may name come first.
struct JobColumn {
  enum : std::uint8_t {
    user,
    submit,
    start,
    end,
    duration,
    gpus,
    limit,
    eligible,
    nodes,
    instances,
    gpu_type,
    id,
    het_job,
    fallback_duration,
    tres,
    gres,
    gpus_per_instance,
    gpus_per_node,
    gpu_milli,
    gpu_percent,
    requested,
    state,
    wait,
    suspended,
    of_database,  // any that only Slurm's database has
    passed_over   // and all after it: a scheduler heeds these, and a replay does not
  };
};

std::vector<CsvColumn> job_log_columns(const JobLogFormat& format);

// The Standard Workload Format and Open XDMoD's sacct output have fixed columns and no header. Empty for other logs.
std::vector<std::string> implied_header(const InputFile& file);

// Whether the name of a column that is not read hints at a job's size, or at when it may start.
bool may_matter(std::string_view column);

}  // namespace clustersim
