#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace clustersim::hdf5 {

// Does the work of HDF5's shuffle and deflate filters, with ISA-L. HDF5's own zlib would take longer to compress a
// large cluster's links than it takes to simulate it.
class ChunkEncoder {
 public:
  // Valid until the next call.
  std::span<const std::uint8_t> encode(std::span<const std::uint64_t> numbers);

 private:
  std::vector<std::uint8_t> shuffled_, deflated_;
};

}  // namespace clustersim::hdf5
