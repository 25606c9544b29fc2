#pragma once

#include "scenarios/importers/job_logs/job_rows.h"

namespace clustersim {

// Gives the log its `jobs` and its `load`: relates each row to the other runs and components of its job, and finds when
// it joins the queue. There is at least one row, and each has a duration and some time.
void list_submissions(std::vector<JobRow> rows, bool has_unique_ids, double speed_up, JobLog& log);

}  // namespace clustersim
