#pragma once

#include "scenarios/keys/job_kinds.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

// All that a run reports: what `--json` prints, a trace stores and the terminal summary is drawn from.
Figures summary_of(const Scenario& scenario, const Result& result);

// Every figure that a summary can have outside its jobs, and every one that a job can: of this kind, or without one, of
// any. They are for their metrics; their values mean nothing.
Figures listed_summary();
Figures listed_job(WorkloadPtr kind = nullptr);

// For a summary that was read from a file. The own figures of a kind that is not among these get none.
void attach_summary_metrics(Figures& summary, const Registry<JobKind>& kinds);

// What a job's kind says of it.
JobBlock block_of(const Figures& job, const Registry<JobKind>& kinds = builtin_job_kinds());

// docs/metrics.md: every figure of a summary, as it is declared.
std::string metrics_page(const Registry<JobKind>& kinds);
// For a job with `ecmp` figures, and its block.
std::string hash_luck_in_words(const Figures& job, const JobBlock& block);
// Its main figure's interval and its grade: "-9% to +21%, measured". Empty for a job that has neither.
std::string trust_in_brief(const Figures& job, const JobBlock& block);

}  // namespace clustersim
