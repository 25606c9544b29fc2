#include "analysis/files/checksum.h"

#include <fmt/core.h>
#include <isa-l/crc.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <filesystem>
#include <fstream>

namespace clustersim {
namespace {

constexpr std::string_view checksum_mark = "\nclustersim-crc32 ";
constexpr std::size_t checksum_line_size = checksum_mark.size() + 9;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string read_at(std::ifstream& file, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

std::string checksum_line(std::ifstream& file, std::uint64_t size) {
  constexpr std::uint64_t block = 1 << 16;
  std::uint32_t crc = 0;
  for (std::uint64_t offset = 0; offset < size; offset += block) {
    const std::string bytes = read_at(file, offset, std::min(block, size - offset));
    crc = crc32_gzip_refl(crc, bytes_of(bytes), bytes.size());
  }
  return fmt::format("{}{:08x}\n", checksum_mark, crc);
}

// A superblock of version 3 with addresses of 8 bytes has that of HDF5's own end at byte 28.
bool goes_on_past_hdf5(std::ifstream& file, std::uint64_t size) {
  const std::string superblock = read_at(file, 0, 36);
  return superblock.starts_with("\x89HDF\r\n\x1a\n\x03\x08") &&
         boost::endian::load_little_u64(bytes_of(superblock) + 28) < size;
}

}  // namespace

std::string crc32_text(std::string_view bytes) {
  return fmt::format("{:08x}", crc32_gzip_refl(0, bytes_of(bytes), bytes.size()));
}

void append_checksum(StagedFile& file) {
  std::ifstream written(file.temporary(), std::ios::binary);
  const std::string line = checksum_line(written, std::filesystem::file_size(file.temporary()));
  if (!written) throw_write_error(file.destination());
  file.append(line);
}

bool passes_checksum(const std::string& path) {
  const std::uint64_t size = std::filesystem::file_size(path);
  if (size < checksum_line_size) return true;
  std::ifstream file(path, std::ios::binary);
  const std::string last_line = read_at(file, size - checksum_line_size, checksum_line_size);
  if (!last_line.starts_with(checksum_mark)) return !goes_on_past_hdf5(file, size);
  return last_line == checksum_line(file, size - checksum_line_size);
}

}  // namespace clustersim
