#include "cli/summary/stored.h"

#include <stdexcept>

#include "analysis/results/summary.h"
#include "cli/summary/summary.h"

namespace clustersim {

StoredSummary stored_summary(const StoredFile& trace) {
  Figures summary = trace.summary();
  try {
    attach_summary_metrics(summary, builtin_job_kinds());
    return {summary_text(summary), std::get<std::vector<std::string>>(figure_at(summary, "warnings"))};
  } catch (const std::out_of_range& error) {
    trace.refuse_as_damaged(std::string("in /summary, ") + error.what());
  } catch (const std::bad_variant_access&) {
    trace.refuse_as_damaged("in /summary, a figure has the wrong type");
  }
}

}  // namespace clustersim
