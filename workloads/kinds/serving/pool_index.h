#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "workloads/kinds/serving/min_tree.h"

namespace clustersim {

class BatchScheduler;

// The loads and the cached prefixes of a pool's replicas, so that a router need not ask each of them. Replicas are
// named by their numbers in the pool.
class PoolIndex {
 public:
  explicit PoolIndex(std::size_t replicas);

  std::size_t size() const { return loads_.size(); }
  // Returns its number.
  std::size_t add(const BatchScheduler& replica) {
    replicas_.push_back(&replica);
    return replicas_.size() - 1;
  }
  const BatchScheduler* replica(std::size_t number) const { return replicas_[number]; }

  void set_load(std::size_t replica, std::optional<std::int64_t> load);  // none while it is down
  void set_cached(std::size_t replica, std::int64_t block, bool cached);

  // Of those from `first` to `last`, which may wrap round. Ties go to the first from `start` on, which must be up.
  std::size_t least_loaded(std::size_t first, std::size_t last, std::size_t start) const;
  // Of those that are up and have the block cached. Ties go to the lowest number. Most policies never ask, so blocks
  // are indexed only from the first call on.
  std::optional<std::size_t> least_loaded_with(std::int64_t block);

 private:
  // A replica holds many blocks, so their trees learn of its load only when they are asked.
  struct Holders {
    std::vector<std::size_t> replicas;  // ascending
    MinTree loads;
    std::optional<std::uint64_t> changes_seen;  // none once `replicas` have changed
  };

  MinTree::Key least_between(std::size_t first, std::size_t last) const;
  void catch_up(Holders& holders) const;

  std::vector<const BatchScheduler*> replicas_;
  MinTree loads_;
  std::uint64_t changes_ = 0;         // of loads
  std::vector<std::size_t> changed_;  // a ring of the replicas that had the latest
  bool indexes_blocks_ = false;
  std::unordered_map<std::int64_t, Holders> holders_;  // by block; only looked up
};

}  // namespace clustersim
