#pragma once

#include <string>
#include <string_view>

#include "scenarios/keys/job_kinds.h"
#include "sim/results/figures.h"

// What the page is told about figures, so that it needs to know no unit and no kind of job.
namespace clustersim {

// Gives the summary and each of its jobs their `words`, which hold each number as text, and their `headlines`. A job
// also gets its kind's `verdict`.
Figures with_wording(Figures summary, const Registry<JobKind>& kinds);

// `display_scales`, for the numbers that only the page knows, and the one of them that suits a metric. Money's is the
// currency.
Figures page_scales();
std::string page_scale(const Metric& metric, std::string_view currency);

// `verdict_figures` with its tiles and tables in words.
Figures with_verdict_wording(const Figures& verdict);
// A summary's bill of materials and cash flow.
std::vector<Figures> finance_tables(const Figures& summary);

}  // namespace clustersim
