#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace clustersim {

// A row of keys, which finds the least of any stretch of them in logarithmic time: a segment tree.
class MinTree {
 public:
  using Key = std::uint64_t;
  static constexpr Key none = std::numeric_limits<Key>::max();

  std::size_t size() const { return nodes_.size() / 2; }
  Key at(std::size_t place) const { return nodes_[size() + place]; }

  template <class KeyAt>
  void assign(std::size_t count, const KeyAt& key_at) {
    nodes_.resize(2 * count);
    for (std::size_t place = 0; place < count; ++place) nodes_[count + place] = key_at(place);
    for (std::size_t node = count; node-- > 1;) nodes_[node] = std::min(nodes_[2 * node], nodes_[2 * node + 1]);
  }

  void set(std::size_t place, Key key) {
    std::size_t node = size() + place;
    for (; node > 1; node /= 2) {
      nodes_[node] = key;
      key = std::min(key, nodes_[node ^ 1U]);
    }
    nodes_[node] = key;
  }

  Key least() const { return nodes_[1]; }
  Key least(std::size_t begin, std::size_t end) const {
    Key key = none;
    for (begin += size(), end += size(); begin < end; begin = (begin + 1) / 2, end /= 2) {
      key = std::min(key, std::min(nodes_[begin], nodes_[end - 1]));
    }
    return key;
  }

 private:
  std::vector<Key> nodes_;  // the keys are the second half, and node n holds the lesser of nodes 2n and 2n + 1
};

}  // namespace clustersim
