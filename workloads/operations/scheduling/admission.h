#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "workloads/job/settings.h"
#include "workloads/operations/scheduling/allocator.h"

namespace clustersim {

// Where a job could run.
struct Eligibility {
  const Footprint* footprint = nullptr;  // null for a job that holds no GPUs
  double fraction = 1;
  bool preemptible = true;
  std::optional<std::string> shortfall;  // under `memory_check: warn`
};

// Tries jobs on the idle cluster, so that one that can never be placed is reported and not waited for.
class Admission {
 public:
  Admission(const Cluster& cluster, const Settings& settings, Allocator idle);

  // Throws InputError, with a path below the job. Jobs that ask for the same share one Footprint.
  Eligibility admit(const Job& job, bool with_spares);
  // For jobs that start together, with a pool for each. Throws InputError if they never could.
  const Footprint& admit_together(const std::vector<const Footprint*>& components);
  // Where a job may run within one node group, if it has `usual`. Null if it cannot run there.
  const Footprint* within_group(const Job& job, const Footprint& usual, int group);
  // Where one block of a running job may go in place of GPUs `like` this one: on the same type, spares included.
  Footprint replacement(const Job& job, const RankBlock& block, GpuId like) const;
  // Where a job that was admitted would start on the idle cluster, in rank order.
  std::vector<GpuId> idle_placement(const Footprint& footprint) const;

 private:
  struct PoolKey {
    int gpus, together;
    std::vector<int> kinds;
    std::vector<NvlinkGroup> nvlink_groups;
    int communicating = 1;  // each run of this many ranks runs collectives
    auto operator<=>(const PoolKey&) const = default;
  };
  struct FootprintKey {
    std::vector<PoolKey> pools;  // first, since they differ most often
    std::string policy;
    std::vector<int> node_ids;
    std::optional<int> gpus_per_node;
    int node_count;
    bool independent, with_spares;
    auto operator<=>(const FootprintKey&) const = default;
  };
  // An option, and what it does for the pool's NVLink groups.
  struct Offer {
    PlacementOption option;
    int kept_span = 1;    // each run of this many ranks is in one domain
    bool splits = false;  // a group that is no larger than a domain
  };

  void check_node_ids(const Placement& placement) const;
  void list_allowed_kinds(const Placement& placement, const GpuRequest::Pool& pool, std::vector<int>& kinds) const;
  void keep_types(std::vector<int>& kinds, const std::vector<std::string>& types) const;
  void keep_profile(std::vector<int>& kinds, const std::string& profile) const;
  void keep_suitable(std::vector<int>& kinds, const Job& job, int pool, Eligibility& eligibility) const;
  Footprint footprint_of(const FootprintKey& key, const Placement& placement) const;
  std::vector<PlacementOption> options_for(const Footprint& blank, const PoolKey& pool, bool independent) const;
  std::vector<Offer> offers_on(const Footprint& blank, const std::vector<int>& kinds, const PoolKey& pool,
                               bool independent) const;
  std::vector<Offer> spanning_offers(const Footprint& blank, const std::vector<int>& kinds, const PoolKey& pool,
                                     bool independent) const;
  std::set<std::string> makers_of(const std::vector<int>& kinds) const;
  std::optional<Offer> best_offer(const Footprint& blank, const std::vector<int>& kinds, const PoolKey& pool,
                                  bool independent) const;
  std::optional<PlacementOption> on_node_count(const Footprint& blank, const std::vector<int>& kinds, int gpus) const;
  Offer keeping_groups(const Footprint& blank, PlacementOption plain, const PoolKey& pool, bool independent) const;
  std::optional<PlacementOption> if_possible(Footprint trial, PlacementOption option, bool independent) const;
  const NodeGroup& group_with_largest_domain(const std::vector<int>& kinds) const;
  PlacementOption with_bounds(PlacementOption option, const Placement& placement) const;
  std::size_t next_number() const { return footprints_.size() + together_.size(); }
  bool fits_idle(const Footprint& footprint) const;
  [[noreturn]] void refuse(const Footprint& footprint, const PoolKey& pool, int gpus) const;

  const Cluster& cluster_;
  const Settings& settings_;
  Allocator idle_;
  std::vector<std::string> groups_;
  std::vector<int> kinds_;  // all, with the best tenancy first
  std::map<FootprintKey, Footprint> footprints_;
  std::map<std::vector<std::size_t>, Footprint> together_;                     // by those of the components
  mutable std::map<std::vector<std::string>, std::vector<bool>> open_groups_;  // by a job's types of GPU
  std::map<std::pair<std::size_t, int>, const Footprint*> within_groups_;      // by footprint and group
  FootprintKey key_{};                                                         // scratch
};

}  // namespace clustersim
