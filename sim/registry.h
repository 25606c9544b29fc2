#pragma once

#include <string>
#include <vector>

namespace clustersim {

template <class T>
struct Named {
  std::string name;
  T value;

  bool operator==(const Named&) const = default;
};

// The things that a scenario key may name: fabric kinds, policies, the spellings of an enum.
template <class T>
using Registry = std::vector<Named<T>>;

}  // namespace clustersim
