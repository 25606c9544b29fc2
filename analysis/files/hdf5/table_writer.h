#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/files/hdf5/handle.h"
#include "sim/results/recorder.h"

namespace clustersim::hdf5 {

// A group with a compressed dataset for each column. It holds at most one chunk of rows in memory.
class TableWriter {
 public:
  TableWriter(const Handle& file, const TableSchema& schema);

  void append(std::span<const Cell> row);
  void close();

 private:
  struct Buffer {
    Column column;
    Handle dataset;
    // The rows not yet written, in the one that suits the column.
    std::vector<std::int64_t> integers;
    std::vector<double> reals;
    std::vector<std::string> texts;
  };

  void write_chunk();
  Handle create_column(const Column& column) const;

  std::string path_;
  Handle group_;
  std::vector<Buffer> buffers_;
  hsize_t written_ = 0;
  hsize_t held_ = 0;
};

}  // namespace clustersim::hdf5
