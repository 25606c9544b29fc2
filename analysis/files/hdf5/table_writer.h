#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/files/hdf5/chunk_encoder.h"
#include "analysis/files/hdf5/handle.h"
#include "sim/results/recorder.h"

namespace clustersim::hdf5 {

// A group with a compressed dataset for each column. It holds at most one chunk of rows in memory.
class TableWriter {
 public:
  TableWriter(const Handle& file, const TableSchema& schema);

  // Does not call the library. Returns whether a chunk is full, which must then be written before the next row.
  bool hold(std::span<const Cell> row);
  void write_chunk();
  void close(const Handle& file);

 private:
  struct Buffer {
    Column column;
    Handle dataset;
    // The rows not yet written, in the one that suits the column.
    std::vector<std::uint64_t> numbers;  // as their bits
    std::string texts;                   // each ends in a NUL
  };

  void write_numbers(Buffer& buffer, ChunkEncoder& encoder) const;
  void write_texts(const Buffer& buffer) const;
  void create_columns();

  std::string path_;
  Handle group_;
  std::vector<Buffer> buffers_;
  hsize_t written_ = 0;
  hsize_t held_ = 0;
};

}  // namespace clustersim::hdf5
