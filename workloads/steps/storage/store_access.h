#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/error.h"
#include "topology/cluster.h"

namespace clustersim {

std::string name_of(Store store);

// A store as some GPUs use it, each for an equal part of the bytes.
class StoreAccess {
 public:
  // Without a `wanted` store: the file system if there is one, or else the nodes' drives. Throws InputError at `path`
  // when the cluster lacks the store.
  StoreAccess(const Cluster& cluster, std::optional<Store> wanted, std::span<const GpuId> gpus, KeyPath path);

  Store store() const { return store_; }
  Seconds open_time() const { return open_time_; }

  // `bytes` are those of all the GPUs together. The other end is the GPUs, or else their hosts' memory.
  Transfer read(Bytes bytes, bool to_gpus) const;
  Transfer write(Bytes bytes, bool from_gpus) const;

  // Throws InputError when `bytes` of `what` exceed the store's capacity, where that is known.
  void check_room(Bytes bytes, std::string_view what) const;

 private:
  const Cluster* cluster_;
  Store store_;
  std::vector<StoreUser> users_;
  KeyPath path_;
  Seconds open_time_;
  mutable std::shared_ptr<const Demand> to_gpus_, to_hosts_;  // routed when first asked for
};

}  // namespace clustersim
