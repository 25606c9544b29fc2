#pragma once

#include <string>
#include <string_view>

#include "analysis/files/staged_file.h"

// HDF5 checks only some of a file's bytes, and can crash or hang on the others. So a file ends with a line that holds
// the CRC-32 of all before it, past what HDF5 reads. docs/trace.md specifies it.
namespace clustersim {

std::string crc32_text(std::string_view bytes);  // eight hexadecimal digits

// Call it once HDF5 has closed the temporary file.
void append_checksum(StagedFile& file);
// Also true of a file without that line: an older one, or one that has been edited with HDF5, which cuts the line off.
bool passes_checksum(const std::string& path);

}  // namespace clustersim
