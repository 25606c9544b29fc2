#pragma once

#include <cstdint>
#include <string_view>

#include "analysis/files/hdf5/file_writer.h"
#include "analysis/results/json.h"

namespace clustersim {

// Writes the trace that docs/trace.md specifies, as the run goes.
class TraceWriter : public FileWriter {
 public:
  // `scenario` is the resolved scenario as YAML.
  TraceWriter(StagedFile& file, std::string_view scenario, std::uint64_t seed) : FileWriter(file, trace_format) {
    write_attribute("seed", static_cast<std::int64_t>(seed));
    write_text("scenario", scenario);
  }

  void finish(const Figures& summary) {
    write_text("summary", json_text(summary));
    commit();
  }
};

}  // namespace clustersim
