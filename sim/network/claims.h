#pragma once

#include <array>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/network/transfer.h"

namespace clustersim {

class Sender;

// What one sender's routes ask of one link.
struct Claim {
  Sender* sender = nullptr;
  int streams = 0;
  int last_stream = 0;
  Bandwidth earlier_peak;  // of the streams before the last, together
  Bandwidth last_peak;
  std::uint64_t signature = 0;

  Bandwidth peak() const { return earlier_peak + last_peak; }
};

// The claims on every link. A large job uses its millions of links in only a few ways, so links that have had the same
// edits share one list of claims, which is copied when an edit reaches only some of them.
class Claims {
 public:
  using OnLink = boost::container::small_vector<Claim, 2>;

  void resize(std::size_t links) { list_of_.resize(links, unclaimed); }

  std::span<const Claim> on(LinkId link) const {
    const OnLink& claims = lists_[list_of_[link]].claims;
    return {claims.data(), claims.size()};
  }

  // An edit visits each link at most once, and its `change` to a list depends only on that list and the weight.
  void begin_edit() { ++edit_; }
  template <class Change>
  void edit(LinkId link, double weight, const Change& change) {
    const Index before = list_of_[link];
    Copy& copy = copies_[(std::bit_cast<std::uint64_t>(weight) + before) * golden_ratio >> (64 - copy_bits)];
    if (copy.edit == edit_ && copy.before == before && copy.weight == weight) return move(link, copy.after);
    const bool shared = before == unclaimed || lists_[before].links > 1;
    if (shared) move(link, copy_of(before));
    OnLink& claims = lists_[list_of_[link]].claims;
    change(claims);
    if (claims.empty()) move(link, unclaimed);
    if (shared) copy = {edit_, weight, before, list_of_[link]};
  }

 private:
  using Index = std::int32_t;  // into `lists_`
  static constexpr Index unclaimed = 0;
  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // for Fibonacci hashing
  static constexpr int copy_bits = 8;

  struct List {
    int links = 0;
    OnLink claims;
  };
  // What an edit has made of a list. One that is forgotten only costs another copy.
  struct Copy {
    std::uint64_t edit = 0;
    double weight = 0;
    Index before = unclaimed, after = unclaimed;
  };

  Index copy_of(Index list) {
    if (free_.empty()) {
      free_.push_back(static_cast<Index>(lists_.size()));
      lists_.emplace_back();
    }
    const Index copy = free_.back();
    free_.pop_back();
    lists_[copy].claims = lists_[list].claims;
    return copy;
  }

  void move(LinkId link, Index list) {
    const Index before = list_of_[link];
    if (before != unclaimed && --lists_[before].links == 0) free_.push_back(before);
    if (list != unclaimed) ++lists_[list].links;
    list_of_[link] = list;
  }

  std::vector<Index> list_of_;  // by link
  std::vector<List> lists_{1};
  std::vector<Index> free_;
  std::array<Copy, 1U << copy_bits> copies_;
  std::uint64_t edit_ = 0;
};

}  // namespace clustersim
