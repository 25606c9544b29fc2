#pragma once

#include <string>

#include "analysis/files/hdf5/stored_file.h"
#include "analysis/results/summary.h"

namespace clustersim {

// A run's summary for a person to read, within `line_width` columns.
std::string summary_text(const Figures& summary);

// What `run` printed when it wrote the trace.
struct StoredSummary {
  std::string text;
  std::vector<std::string> warnings;
};

// Throws InputError when /summary lacks a figure.
StoredSummary stored_summary(const StoredFile& trace);

}  // namespace clustersim
