#pragma once

#include "scenarios/importers/job_logs/job_rows.h"

// One reader for each layout of job log. Their errors name the place in the file.
namespace clustersim {

bool is_philly_log(const InputFile& file);
void read_philly_log(const InputFile& file, JobRows& rows);

bool is_sacct_json(const InputFile& file);
void read_sacct_json(const InputFile& file, JobRows& rows);

bool is_pbs_log(const InputFile& file);
void read_pbs_log(const InputFile& file, JobRows& rows);

void read_job_table(const InputFile& file, JobRows& rows);

}  // namespace clustersim
