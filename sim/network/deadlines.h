#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/time.h"

namespace clustersim {

// An indexed binary min-heap with one deadline for each id; ties go to the lower id. A deadline changes in place, which
// for a small change costs a comparison or two. Boost.Heap's mutable heaps are slower, since they allocate each entry.
class Deadlines {
 public:
  using Id = std::int32_t;

  Time first_time() const { return heap_.empty() ? Time::never() : heap_.front().first; }
  Id first() const { return heap_.front().second; }

  void set(Id id, Time time) {
    if (std::cmp_greater_equal(id, positions_.size())) positions_.resize(static_cast<std::size_t>(id) + 1, absent);
    if (positions_[id] == absent) {
      positions_[id] = static_cast<std::uint32_t>(heap_.size());
      heap_.emplace_back();
    }
    sift(positions_[id], {time, id});
  }

  void erase(Id id) {
    if (std::cmp_greater_equal(id, positions_.size()) || positions_[id] == absent) return;
    const std::size_t hole = std::exchange(positions_[id], absent);
    const Entry last = heap_.back();
    heap_.pop_back();
    if (hole < heap_.size()) sift(hole, last);
  }

 private:
  using Entry = std::pair<Time, Id>;
  static constexpr std::uint32_t absent = ~0U;

  void put(std::size_t position, Entry entry) {
    heap_[position] = entry;
    positions_[entry.second] = static_cast<std::uint32_t>(position);
  }

  void sift(std::size_t hole, Entry entry) {
    for (; hole > 0 && entry < heap_[(hole - 1) / 2]; hole = (hole - 1) / 2) put(hole, heap_[(hole - 1) / 2]);
    for (std::size_t child = 2 * hole + 1; child < heap_.size(); hole = child, child = 2 * hole + 1) {
      if (child + 1 < heap_.size() && heap_[child + 1] < heap_[child]) ++child;
      if (entry < heap_[child]) break;
      put(hole, heap_[child]);
    }
    put(hole, entry);
  }

  std::vector<Entry> heap_;
  std::vector<std::uint32_t> positions_;
};

}  // namespace clustersim
