#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clustersim {

// A kind of HDF5 file that the program writes. A new table or column raises the minor version; any other change, the
// major.
struct FileFormat {
  std::string_view name;  // the root's `format` attribute
  std::array<std::int64_t, 2> version;
};

constexpr FileFormat trace_format{"clustersim-trace", {1, 2}};  // docs/trace.md
constexpr FileFormat sweep_format{"clustersim-sweep", {1, 1}};  // docs/sweep-file.md

constexpr std::size_t chunk_rows = 16'384;

}  // namespace clustersim
