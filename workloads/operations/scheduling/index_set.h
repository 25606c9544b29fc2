#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace clustersim {

// A set of small numbers, as one bit each. It is visited in ascending order.
class IndexSet {
 public:
  bool empty() const { return size_ == 0; }
  bool contains(int index) const { return (word(index / 64) & bit_of(index)) != 0; }

  void insert(int index) {
    if (contains(index)) return;
    if (index / 64 >= std::ssize(words_)) words_.resize(index / 64 + 1);
    words_[index / 64] |= bit_of(index);
    ++size_;
  }
  void erase(int index) {
    if (!contains(index)) return;
    words_[index / 64] &= ~bit_of(index);
    --size_;
  }

  // Visits at most `most` of those that are not in `other`.
  void visit_first(int most, const IndexSet& other, const auto& visit) const {
    for (int at = 0; most > 0 && size_ > 0 && at < std::ssize(words_); ++at) {
      for (std::uint64_t bits = words_[at] & ~other.word(at); bits != 0 && most > 0; bits &= bits - 1, --most) {
        visit(at * 64 + std::countr_zero(bits));
      }
    }
  }
  void visit_common(const IndexSet& other, const auto& visit) const {
    for (int at = 0; size_ > 0 && at < std::ssize(words_); ++at) visit_bits(at, words_[at] & other.word(at), visit);
  }
  void visit_all(const auto& visit) const { visit_common(*this, visit); }
  // Visits all, and leaves none.
  void drain(const auto& visit) {
    if (std::exchange(size_, 0) == 0) return;
    for (int at = 0; at < std::ssize(words_); ++at) visit_bits(at, std::exchange(words_[at], 0), visit);
  }

 private:
  static std::uint64_t bit_of(int index) { return std::uint64_t{1} << (static_cast<unsigned>(index) % 64); }
  static void visit_bits(int at, std::uint64_t bits, const auto& visit) {
    for (; bits != 0; bits &= bits - 1) visit(at * 64 + std::countr_zero(bits));
  }
  std::uint64_t word(int at) const { return at < std::ssize(words_) ? words_[at] : 0; }

  std::vector<std::uint64_t> words_;
  int size_ = 0;
};

}  // namespace clustersim
