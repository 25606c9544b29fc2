// Chunks are compressed here and expanded by HDF5's zlib, which also checks their sums.

#include <cmath>
#include <filesystem>

#include "analysis/files/hdf5/file_writer.h"
#include "analysis/files/hdf5/stored_file.h"
#include "sim/random.h"
#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"

namespace clustersim {
namespace {

DataColumn column_by_row(const std::string& name, std::size_t rows,
                         const std::function<std::uint64_t(std::size_t)>& at) {
  std::vector<std::int64_t> values(rows);
  for (std::size_t row = 0; row < rows; ++row) values[row] = static_cast<std::int64_t>(at(row));
  return {name, "1", name, values};
}

void write_one_table(const std::string& path, const DataTable& table) {
  StagedFile file(path);
  FileWriter writer(file, trace_format);
  writer.write_table(table);
  writer.commit();
}

TEST_CASE("columns of every length and pattern are read back as they were written") {
  const std::size_t rows = GENERATE(0, 1, 7, 259, chunk_rows, chunk_rows + 5);
  const DataTable table{
      "numbers",
      "",
      {column_by_row("constant", rows, [](std::size_t) { return 0xff00'90fe'0000'8f01; }),
       column_by_row("rising", rows, [](std::size_t row) { return row; }),
       column_by_row("noise", rows, [](std::size_t row) { return mix(1, row); }),
       column_by_row("few values", rows, [](std::size_t row) { return mix(2, row) & 0x0301'8100'0001'0703; }),
       column_by_row("long period", rows, [](std::size_t row) { return mix(3, row % 9001); }),
       // Squares are ever further apart, so this has repeats of every length.
       column_by_row("runs", rows, [](std::size_t row) { return mix(4, static_cast<int>(std::sqrt(row / 2))); })}};
  const ScratchFolder folder;
  const std::string path = folder.write("t.h5", "");
  write_one_table(path, table);
  const DataTable read = StoredFile(path).read("numbers");
  for (const DataColumn& column : table.columns) {
    CAPTURE(rows, column.name);
    CHECK((read.integers(column.name) == table.integers(column.name)));
  }
}

TEST_CASE("a column that repeats from node to node takes little room") {
  const ScratchFolder folder;
  const std::string path = folder.write("t.h5", "");
  const std::size_t rows = 4 * chunk_rows;
  write_one_table(path,
                  {"links", "", {column_by_row("bytes", rows, [](std::size_t row) { return mix(1, row % 62); })}});
  CHECK(std::filesystem::file_size(path) < rows * sizeof(std::int64_t) / 10);
}

}  // namespace
}  // namespace clustersim
