#pragma once

namespace clustersim {

// The base of an object that may be neither copied nor moved, as when events point at it or it owns a file.
struct NonCopyable {
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

}  // namespace clustersim
