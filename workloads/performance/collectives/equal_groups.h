#pragma once

#include <span>
#include <vector>

namespace clustersim {

// Groups of one size, of ranks or of GPUs.
struct EqualGroups {
  int size = 1;
  std::vector<int> members;  // group after group

  int count() const { return static_cast<int>(members.size()) / size; }
  std::span<const int> operator[](int group) const {
    return std::span(members).subspan(static_cast<std::size_t>(group) * size, size);
  }
  void add(std::span<const int> groups) { members.insert(members.end(), groups.begin(), groups.end()); }

  auto operator<=>(const EqualGroups&) const = default;
};

}  // namespace clustersim
