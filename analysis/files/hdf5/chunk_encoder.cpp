#include "analysis/files/hdf5/chunk_encoder.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <stdexcept>

namespace clustersim::hdf5 {
namespace {

constexpr std::size_t room_for_headers = 1024;  // of a chunk that does not shrink, and is stored as it is

std::uint8_t byte_of(const std::uint64_t& number, std::size_t place) {
  return reinterpret_cast<const std::uint8_t*>(&number)[place];
}

// Every number's first byte, then every second byte, and so on. Most bytes are the same all through a column.
void shuffle_bytes(std::span<const std::uint64_t> numbers, std::uint8_t* next) {
  std::uint64_t changing = 0;
  for (const std::uint64_t number : numbers) changing |= number ^ numbers.front();
  for (std::size_t place = 0; place < sizeof(std::uint64_t); ++place) {
    if (byte_of(changing, place) == 0) {
      next = std::fill_n(next, numbers.size(), byte_of(numbers.front(), place));
    } else {
      for (const std::uint64_t& number : numbers) *next++ = byte_of(number, place);
    }
  }
}

}  // namespace

std::span<const std::uint8_t> ChunkEncoder::encode(std::span<const std::uint64_t> numbers) {
  shuffled_.resize(numbers.size_bytes());
  shuffle_bytes(numbers, shuffled_.data());
  deflated_.resize(shuffled_.size() + room_for_headers);

  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.gzip_flag = IGZIP_ZLIB;
  stream.level = 0;  // the next two compress a little more, but their bytes depend on the stream's address
  stream.next_in = shuffled_.data();
  stream.avail_in = shuffled_.size();
  stream.next_out = deflated_.data();
  stream.avail_out = deflated_.size();
  stream.end_of_stream = 1;
  if (isal_deflate_stateless(&stream) != COMP_OK) throw std::logic_error("a chunk could not be compressed");
  return std::span(deflated_).first(stream.total_out);
}

}  // namespace clustersim::hdf5
