#include "workloads/steps/storage/store_access.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace clustersim {

std::string name_of(Store store) {
  constexpr std::array names{"memory", "local", "shared"};
  return names[static_cast<std::size_t>(store)];
}

StoreAccess::StoreAccess(const Cluster& cluster, std::optional<Store> wanted, std::span<const GpuId> gpus, KeyPath path)
    : cluster_(&cluster),
      store_(wanted.value_or(cluster.spec().storage ? Store::shared : Store::local)),
      path_(std::move(path)) {
  if (store_ == Store::shared) {
    const std::optional<FileSystem>& shared = cluster.spec().storage;
    if (!shared) {
      throw InputError("The cluster has no shared file system. Add one, as 'cluster.storage: {bandwidth: 250 GB/s}'.",
                       path_);
    }
    open_time_ = shared->latency;
  }
  for (const GpuId gpu : gpus) {
    users_.push_back({gpu, 1});
    if (store_ != Store::local) continue;
    const Storage& drives = cluster.server(cluster.node_of(gpu)).storage;
    if (drives.bandwidth == Bandwidth{}) {
      throw InputError(fmt::format("node{} has no drives. Give its server 'storage: {{bandwidth: 6 GB/s}}', or use a "
                                   "shared file system: 'cluster.storage: {{bandwidth: 250 GB/s}}'.",
                                   cluster.node_of(gpu)),
                       path_);
    }
    open_time_ = std::max(open_time_, drives.latency);
  }
}

Transfer StoreAccess::read(Bytes bytes, bool to_gpus) const {
  std::shared_ptr<const Demand>& demand = to_gpus ? to_gpus_ : to_hosts_;
  if (!demand) {
    std::vector<LinkWeight> trunks;
    cluster_->route_from_store(store_, users_, to_gpus, trunks);
    demand = shared_demand(std::move(trunks));
  }
  return {demand, bytes / static_cast<double>(users_.size()), open_time_};
}

Transfer StoreAccess::write(Bytes bytes, bool from_gpus) const {
  Transfer transfer = read(bytes, from_gpus);
  Demand back = *transfer.demand;
  for (std::size_t i = 0; i < back.size(); ++i) {
    back[i].link ^= 1;
    // Only the two directions of one trunk can be out of order.
    if (i > 0 && back[i].link < back[i - 1].link) std::swap(back[i], back[i - 1]);
  }
  transfer.demand = std::make_shared<const Demand>(std::move(back));
  return transfer;
}

void StoreAccess::check_room(Bytes bytes, std::string_view what) const {
  const auto check = [&](Bytes needed, Bytes room, const std::string& place) {
    if (room == Bytes{} || needed <= room) return;
    throw InputError(fmt::format("{} takes {} of {}, which has room for {}.", what, human(needed), place, human(room)),
                     path_);
  };
  if (const std::optional<FileSystem>& shared = cluster_->spec().storage; shared && store_ == Store::shared) {
    check(bytes, shared->capacity, "the file system");
    return;
  }
  std::map<NodeId, double> users_of_node;
  for (const StoreUser& user : users_) ++users_of_node[cluster_->node_of(user.gpu)];
  for (const auto& [node, users] : users_of_node) {
    const Server& server = cluster_->server(node);
    const bool local = store_ == Store::local;
    check(bytes * users / static_cast<double>(users_.size()), local ? server.storage.capacity : server.memory,
          fmt::format("node{}'s {}", node, local ? "storage" : "memory"));
  }
}

}  // namespace clustersim
