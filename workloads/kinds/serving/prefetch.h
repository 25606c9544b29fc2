#pragma once

#include <cstddef>

namespace clustersim {

// Asks the processor for all of an object at once. Waiting for its cache lines one by one takes many times as long.
template <class T>
void prefetch(const T& object) {
  constexpr std::size_t line = 64;
  const auto* bytes = reinterpret_cast<const std::byte*>(&object);
  for (std::size_t offset = 0; offset < sizeof(T); offset += line) __builtin_prefetch(bytes + offset);
  __builtin_prefetch(bytes + sizeof(T) - 1);
}

}  // namespace clustersim
