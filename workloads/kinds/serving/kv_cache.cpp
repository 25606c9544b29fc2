#include "workloads/kinds/serving/kv_cache.h"

#include <algorithm>

namespace clustersim {

std::int64_t KvCache::cached_tokens(Blocks prefix) const {
  const auto missing = std::ranges::find_if(prefix, [&](std::int64_t id) { return !blocks_.contains(id); });
  return (missing - prefix.begin()) * block_tokens_;
}

double KvCache::shared_tokens(Blocks prefix) const {
  const auto held = [&](std::int64_t id) {
    const auto block = blocks_.find(id);
    return block != blocks_.end() && block->second.holders > 0;
  };
  return static_cast<double>(std::ranges::count_if(prefix, held) * block_tokens_);
}

void KvCache::acquire(double tokens, Blocks prefix) {
  ++holders_;
  for (const std::int64_t id : prefix) {
    const auto [block, is_new] = blocks_.try_emplace(id);
    if (block->second.holders++ > 0) {
      tokens -= static_cast<double>(block_tokens_);
    } else if (!is_new) {
      idle_.erase(block->second.idle);
    }
  }
  grow(tokens);
}

void KvCache::release(double tokens, Blocks prefix) {
  unshared_released_ += tokens - static_cast<double>(std::ssize(prefix) * block_tokens_);
  // A prefix can be reused only from its start, so its last blocks are queued for eviction first.
  for (std::size_t index = prefix.size(); index-- > 0;) {
    Block& block = blocks_.at(prefix[index]);
    if (--block.holders > 0) {
      tokens -= static_cast<double>(block_tokens_);
    } else {
      block.idle = idle_.insert(idle_.end(), {prefix[index], unshared_released_});
    }
  }
  held_ = --holders_ > 0 ? held_ - tokens : 0;
}

void KvCache::drop_idle() {
  for (; !idle_.empty(); idle_.pop_front()) blocks_.erase(idle_.front().id);
}

void KvCache::evict() {
  for (; !idle_.empty(); idle_.pop_front()) {
    const double newer_unshared = unshared_released_ - idle_.front().unshared_before;
    if (static_cast<double>(std::ssize(idle_) * block_tokens_) + newer_unshared <= free()) return;
    blocks_.erase(idle_.front().id);
  }
}

}  // namespace clustersim
