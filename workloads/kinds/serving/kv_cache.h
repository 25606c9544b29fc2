#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <span>
#include <unordered_map>
#include <utility>

namespace clustersim {

// A replica's room for keys and values, counted in tokens. Blocks of a prompt's prefix are held once for all the
// requests that share them, and stay after the last has left until their room is needed, least recently used first.
// A finished request's unshared tokens wait in the same eviction order: they are never reused, but they push older
// prefixes out.
class KvCache {
 public:
  using Blocks = std::span<const std::int64_t>;
  using Listener = std::function<void(std::int64_t block, bool cached)>;  // is told when a block comes or goes

  KvCache(double capacity, std::int64_t block_tokens, Listener listener)
      : capacity_(capacity), block_tokens_(block_tokens), listener_(std::move(listener)) {}

  double capacity() const { return capacity_; }
  double held() const { return held_; }
  double free() const { return capacity_ - held_; }

  // The leading blocks that are here, their tokens, and the tokens of those that another request holds already.
  std::size_t cached_blocks(Blocks prefix) const;
  std::int64_t cached_tokens(Blocks prefix) const {
    return prefix.empty() ? 0 : static_cast<std::int64_t>(cached_blocks(prefix)) * block_tokens_;
  }
  double shared_tokens(Blocks prefix) const;

  // `tokens` are all of a request's, its prefix included.
  void acquire(double tokens, Blocks prefix);
  void release(double tokens, Blocks prefix);
  // Forgets the prefixes that no request holds.
  void drop_idle();
  void grow(double tokens) {
    held_ += tokens;
    if (!idle_.empty()) evict();
  }

 private:
  struct IdleBlock {
    std::int64_t id;
    double unshared_before;  // `unshared_released_` when it fell idle
  };
  struct Block {
    std::int64_t holders = 0;
    std::list<IdleBlock>::iterator idle;  // without holders
  };

  void evict();
  void drop_oldest();

  double capacity_;
  std::int64_t block_tokens_;
  double held_ = 0;
  double unshared_released_ = 0;
  std::int64_t holders_ = 0;
  std::unordered_map<std::int64_t, Block> blocks_;  // only looked up
  std::list<IdleBlock> idle_;                       // the next to go is first
  Listener listener_;
};

}  // namespace clustersim
