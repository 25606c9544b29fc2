#pragma once

#include <algorithm>
#include <map>

#include "sim/units.h"

namespace clustersim {

// What a sequence holds of the KV cache.
struct SequenceCache {
  Bytes token;                      // for each of its tokens
  Bytes state;                      // whatever its length
  std::map<double, Bytes> windows;  // for each token that is still within a window of so many

  // The part that stops growing.
  Bytes bounded(double tokens) const {
    Bytes bytes = state;
    for (const auto& [window, each] : windows) bytes += each * std::min(window, tokens);
    return bytes;
  }
  Bytes of(double tokens) const { return token * tokens + bounded(tokens); }

  void add(const SequenceCache& other, double times) {
    token += other.token * times;
    state += other.state * times;
    for (const auto& [window, each] : other.windows) windows[window] += each * times;
  }
};

}  // namespace clustersim
