#pragma once

#include "scenarios/language/keys.h"
#include "workloads/job/job.h"

namespace clustersim {

using JobKind = Kind<Workload>;

// A row is `{"fixed", kind_of<FixedWorkload, Workload>("Holds GPUs for a set time.")}`, and needs a
// `void declare(Keys&, FixedWorkload&)` from scenarios/keys/. That declares only the kind's own keys: `kind`, `submit`,
// `priority`, `user`, `time_limit` and `placement` belong to every job.
Registry<JobKind> builtin_job_kinds();

// One of that kind with no keys read, to ask about the kind. Null when there is no such row.
WorkloadPtr blank_workload(const Registry<JobKind>& kinds, std::string_view kind);

}  // namespace clustersim
