#include "workloads/kinds/serving/pool_index.h"

#include <algorithm>
#include <bit>

namespace clustersim {
namespace {

// A key is a load above a replica's number, so that the least key names the first of the least loaded.
constexpr unsigned replica_bits = 32;

std::size_t replica_in(MinTree::Key key) { return static_cast<std::uint32_t>(key); }

MinTree::Key less_loaded(MinTree::Key preferred, MinTree::Key other) {
  return other >> replica_bits < preferred >> replica_bits ? other : preferred;
}

}  // namespace

PoolIndex::PoolIndex(std::size_t replicas) : changed_(std::bit_ceil(replicas)) {
  loads_.assign(replicas, [](std::size_t replica) { return replica; });
}

void PoolIndex::set_load(std::size_t replica, std::optional<std::int64_t> load) {
  loads_.set(replica, load ? static_cast<MinTree::Key>(*load) << replica_bits | replica : MinTree::none);
  if (indexes_blocks_) changed_[changes_++ % changed_.size()] = replica;
}

void PoolIndex::set_cached(std::size_t replica, std::int64_t block, bool cached) {
  if (!indexes_blocks_) return;
  Holders& holders = holders_[block];
  holders.changes_seen.reset();
  if (cached) {
    holders.replicas.insert(std::ranges::lower_bound(holders.replicas, replica), replica);
  } else {
    std::erase(holders.replicas, replica);
    if (holders.replicas.empty()) holders_.erase(block);
  }
}

MinTree::Key PoolIndex::least_between(std::size_t first, std::size_t last) const {
  if (first <= last) return loads_.least(first, last + 1);
  return less_loaded(loads_.least(first, size()), loads_.least(0, last + 1));
}

std::size_t PoolIndex::least_loaded(std::size_t first, std::size_t last, std::size_t start) const {
  return replica_in(less_loaded(least_between(start, last), least_between(first, start)));
}

std::optional<std::size_t> PoolIndex::least_loaded_with(std::int64_t block) {
  indexes_blocks_ = true;
  const auto holders = holders_.find(block);
  if (holders == holders_.end()) return std::nullopt;
  catch_up(holders->second);
  const MinTree::Key least = holders->second.loads.least();
  return least == MinTree::none ? std::nullopt : std::optional(replica_in(least));
}

// A popular block has many holders, but is asked for so often that few loads have changed meanwhile.
void PoolIndex::catch_up(Holders& holders) const {
  constexpr std::size_t cost_of_change = 8;  // over that of a holder, when the tree is built anew
  auto& [replicas, loads, seen] = holders;
  if (seen && (changes_ - *seen) * cost_of_change < replicas.size()) {
    for (std::uint64_t change = *seen; change < changes_; ++change) {
      const std::size_t replica = changed_[change % changed_.size()];
      const auto place = std::ranges::lower_bound(replicas, replica);
      if (place != replicas.end() && *place == replica) loads.set(place - replicas.begin(), loads_.at(replica));
    }
  } else {
    loads.assign(replicas.size(), [&](std::size_t place) { return loads_.at(holders.replicas[place]); });
  }
  seen = changes_;
}

}  // namespace clustersim
