#include "workloads/kinds/serving/kv_cache.h"

#include <algorithm>

namespace clustersim {

std::size_t KvCache::cached_blocks(Blocks prefix) const {
  const auto missing = std::ranges::find_if(prefix, [&](std::int64_t id) { return !blocks_.contains(id); });
  return missing - prefix.begin();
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
    } else if (is_new) {
      listener_(id, true);
    } else {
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

void KvCache::drop_oldest() {
  listener_(idle_.front().id, false);
  blocks_.erase(idle_.front().id);
  idle_.pop_front();
}

void KvCache::drop_idle() {
  while (!idle_.empty()) drop_oldest();
}

void KvCache::evict() {
  while (!idle_.empty()) {
    const double newer_unshared = unshared_released_ - idle_.front().unshared_before;
    if (static_cast<double>(std::ssize(idle_) * block_tokens_) + newer_unshared <= free()) return;
    drop_oldest();
  }
}

}  // namespace clustersim
