#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <vector>

#include "analysis/files/hdf5/stored_file.h"
#include "sim/units.h"

namespace clustersim {

struct TimelineFilter {
  struct GpuRange {
    std::int64_t first, last;
  };

  Seconds from;
  Seconds to{std::numeric_limits<double>::infinity()};
  std::vector<GpuRange> gpus;  // empty: all
};

// A trace in the Trace Event JSON format that Perfetto opens, handed to `write` piece by piece.
void export_perfetto(const StoredFile& trace, const TimelineFilter& filter,
                     const std::function<void(std::string_view)>& write);

}  // namespace clustersim
