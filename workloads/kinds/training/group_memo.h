#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "workloads/kinds/training/blocks.h"

namespace clustersim {

// What was planned for a job's groups when it last started. After a restart most groups are on the same GPUs as before,
// and their plans depend on nothing else.
class GroupMemo {
 public:
  struct Entry {
    std::vector<GpuId> gpus;
    std::shared_ptr<Communicator> communicator;
    Transfer send;  // of a pair between stages, whose messages have one size
    bool used = false;
  };

  // Its plans are empty when the group is new.
  Entry& of(GroupKind kind, const std::vector<GpuId>& gpus) {
    Entry& entry = entries_[static_cast<std::size_t>(gpus.front()) * group_kind_count + static_cast<std::size_t>(kind)];
    if (entry.gpus != gpus) entry = {gpus};
    entry.used = true;
    return entry;
  }

  // Drops the groups that were not asked for since the last call.
  void forget_unused() {
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      entry = std::exchange(entry->second.used, false) ? std::next(entry) : entries_.erase(entry);
    }
  }

  std::optional<bool> at_one_pace;  // whether its replicas are folded whatever their groups' pace

 private:
  std::unordered_map<std::size_t, Entry> entries_;  // by first GPU and kind
};

}  // namespace clustersim
