#pragma once

#include <string>
#include <vector>

#include "analysis/files/hdf5/stored_file.h"

namespace clustersim {

// What `run` printed when it wrote the trace.
struct StoredSummary {
  std::string text;
  std::vector<std::string> warnings;
};

// Throws InputError when /summary lacks a figure.
StoredSummary stored_summary(const StoredFile& trace);

}  // namespace clustersim
