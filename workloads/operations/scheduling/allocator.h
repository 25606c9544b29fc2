#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "workloads/job/job.h"
#include "workloads/operations/scheduling/index_set.h"

namespace clustersim {

// How much of a physical GPU a job has to itself. Placement tries them in this order.
enum class Tenancy : std::uint8_t { whole, slice_of_idle_gpu, mig_instance, slice_of_busy_gpu };

// The GPUs of one type in one node group.
struct GpuKind {
  Tenancy best_tenancy() const {
    if (!mig.empty()) return Tenancy::mig_instance;
    return time_slices > 1 ? Tenancy::slice_of_idle_gpu : Tenancy::whole;
  }
  // How many a node offers. Short of the worst tenancy, that is one slice of each GPU.
  int offered(Tenancy worst) const {
    if (best_tenancy() > worst) return 0;
    return worst == Tenancy::slice_of_busy_gpu ? per_node : per_node / time_slices;
  }

  int group;
  const Gpu* gpu;
  double share;         // of a physical GPU
  std::string mig;      // its profile, or empty
  int time_slices = 1;  // this many consecutive ones take turns on one GPU or instance
  int per_node = 0;
};

// One way to place a pool of a job: on which kinds of GPU, and in what shape.
struct PlacementOption {
  std::vector<int> kinds;
  PlacementShape shape;
  int per_node;                   // at most
  int segment = 0;                // this many GPUs at a time come from nodes of one NVLink domain; 0 for no such rule
  bool segments_by_kind = false;  // they come from one kind of GPU instead
  // Bounds that speed up planning: it needs `nodes` nodes with `each` GPUs free, and none with fewer than `least`.
  int nodes = 1;
  int each = 1;
  int least = 1;
  bool scatters = false;  // any free blocks will do
  int node_count = 0;     // it takes some GPUs from each of just so many nodes; 0 for no such rule

  bool allows(int kind) const { return std::ranges::find(kinds, kind) != kinds.end(); }
  int most_of(int gpus_in_node) const { return std::min(per_node, gpus_in_node) / shape.block * shape.block; }
};

// Of GPU sets that are of one kind and have as many GPUs free, `pack` takes the first. So it need be offered only a few
// of each sort, however large the cluster is.
struct Shortlist {
  std::vector<int> kinds;
  int least = 1;                 // free GPUs, for a set to be of any use
  int most_sets = 0;             // that the job can be spread over
  bool only_idle_nodes = false;  // and those of one kind
  bool only_fullest = false;     // it is smaller than any node, and so takes the fullest that has room
};

// The GPUs that a job needs: for each pool, one of its options.
struct Footprint {
  std::vector<std::vector<PlacementOption>> pools;
  Placement placement;
  bool with_spares = false;
  std::size_t number = 0;  // from 0, among those of one simulation
  int gpus = 0;
  double whole_gpus = 0;
  std::vector<std::vector<NvlinkGroup>> nvlink_groups;  // by pool
  std::optional<Shortlist> shortlist;
};

// Some of the GPUs of one GPU set.
struct Piece {
  int gpu_set;
  int gpus;
};

// Whom a placement is for. Without a job it only asks whether there is room, which a built-in policy answers.
struct Applicant {
  const Job* job = nullptr;
  RandomStream random{0, ""};
};

struct Assignment {
  std::vector<GpuId> gpus;
  double fraction = 1;  // of each
  Time until;           // its planned end
};

// Knows which GPUs are free, and hands them out.
class Allocator {
 public:
  // The GPUs of one kind on one node: the unit that placement and planning count in.
  struct GpuSet {
    int kind;
    int free = 0;
    int filed_under = 0;  // its `free`, as `by_free_` has it
    std::uint64_t changes = 0;
    NodeId node;
    int domain, leaf, pod;
    bool spare;
    std::vector<GpuId> gpus;
  };
  // What no job holds, in physical GPUs.
  struct Unallocated {
    double idle = 0;
    double stranded = 0;  // the part of `idle` that is on partly used nodes
    double spare = 0;
    double down = 0;
  };

  // The last `spares` nodes are only for footprints `with_spares`.
  Allocator(const Cluster& cluster, int spares, const LinkLoads* links = nullptr);

  const Cluster& cluster() const { return cluster_; }

  std::span<const GpuKind> kinds() const { return kinds_; }
  std::span<const GpuSet> gpu_sets() const { return gpu_sets_; }
  const GpuKind& kind_of(GpuId gpu) const { return kinds_[gpu_sets_[gpu_set_of(gpu)].kind]; }
  int gpu_set_of(GpuId gpu) const { return slots_[gpu].gpu_set; }
  bool is_held(GpuId gpu) const { return slots_[gpu].load > 0; }
  bool is_down(GpuId gpu) const { return slots_[gpu].faults > 0; }
  Time down_until(GpuId gpu) const { return slots_[gpu].down_until; }  // 0 if it works
  std::optional<Time> last_failure(GpuId gpu) const {
    return when(slots_[gpu].last_failure != Time::never(), slots_[gpu].last_failure);
  }
  // When the GPU is planned to be free again; 0 if it is free.
  Time free_from(GpuId gpu) const { return std::max(slots_[gpu].held_until, slots_[gpu].down_until); }
  bool is_full() const { return free_ == 0 && shared_.empty(); }
  bool has_enough_for(const Footprint& footprint) const;         // a quick test, which may say yes wrongly
  bool has_suitable_gpus_for(const Footprint& footprint) const;  // free, wherever they are
  // Without spares.
  int working_of_kind(int kind) const { return totals_[kind].working; }
  int free_of_kind(int kind) const { return totals_[kind].free - totals_[kind].free_spares; }
  Unallocated unallocated() const;

  const IndexSet& open() const { return open_; }  // the GPU sets that have a free GPU
  IndexSet& changed() { return changed_; }        // those that have changed since the caller last drained it
  std::vector<Piece> openings() const;            // all that is free now
  // Adds what is free on other GPU sets than `except`, or the footprint's shortlist of it. Then sorts by GPU set.
  void add_openings(const Footprint& footprint, const IndexSet& except, std::vector<Piece>& openings) const;
  // Places each pool with the best tenancy that the openings allow, by the first of its options that has it. Empty
  // unless every pool fits.
  std::vector<Piece> fit(const Footprint& footprint, std::span<const Piece> openings, const Applicant& applicant) const;
  // The fullest partly held GPU that has room for `fraction` and is `acceptable`, or -1.
  GpuId find_shared(const Footprint& footprint, double fraction, const std::function<bool(GpuId)>& acceptable) const;

  void pick(Piece piece, std::vector<GpuId>& picked) const;  // appends the GPUs that `take` would give
  Assignment take(std::span<const Piece> pieces, double fraction, Time until);
  void hold(const Assignment& assignment) { hold(assignment.gpus, assignment.fraction, assignment.until); }
  void release(const Assignment& assignment);
  // A GPU works again once each of its faults is repaired.
  void fail(GpuId gpu, Time now, Time until);
  void repair(GpuId gpu);

 private:
  static constexpr int whole_load = 1'000'000;

  struct Slot {
    int gpu_set;
    int load = 0;  // out of `whole_load`
    int faults = 0;
    Time down_until;
    Time held_until;
    Time last_failure = Time::never();

    bool is_free() const { return load == 0 && faults == 0; }
  };
  // In units of `whole_load`.
  struct Totals {
    std::int64_t idle = 0, stranded = 0, spare = 0, down = 0;
    int free = 0;
    int free_spares = 0;  // of those
    int working = 0;      // held or not, without spares
  };

  static int load_of(double fraction) { return std::max(1, static_cast<int>(fraction * whole_load + 1e-6)); }
  int enter_kind(GpuId gpu);
  void locate_gpu_sets();
  void count(GpuId gpu, int sign);
  void count_working(const Slot& slot, int sign);
  std::size_t sort_of(int kind, bool spare, int free) const {
    return (free * kinds_.size() + kind) * 2 + (spare ? 1 : 0);
  }
  void file(int id);
  void change(std::span<const GpuId> gpus, const auto& change_slot);
  void hold(std::span<const GpuId> gpus, double fraction, Time until);
  std::vector<Vacancy> place(const Footprint& footprint, const std::vector<PlacementOption>& options,
                             std::span<const Piece> openings, const Applicant& applicant) const;
  std::vector<Vacancy> vacancies(const Footprint& footprint, const PlacementOption& option,
                                 std::span<const Piece> openings, Tenancy worst) const;
  int room_on_idle_gpus(int id) const;
  std::vector<GpuId> pick_slices(const GpuSet& gpu_set, int wanted) const;

  const Cluster& cluster_;
  const LinkLoads* links_;
  std::vector<GpuKind> kinds_;
  std::set<Tenancy> tenancies_;  // that the cluster has
  std::vector<Totals> totals_;   // by kind
  std::vector<GpuSet> gpu_sets_;
  std::vector<int> first_set_;  // by node
  IndexSet open_, changed_;
  std::vector<IndexSet> by_free_;           // the open GPU sets, by `sort_of`
  std::vector<Slot> slots_;                 // by GPU
  std::set<std::pair<int, GpuId>> shared_;  // working GPUs that are partly held, by the load that they have room for
  std::multiset<std::pair<GpuId, Time>> tenants_;  // of fractions, with their planned ends
  int free_ = 0;
  double uncut_ = 0;                // GPUs' worth of slices that are in no MIG instance
  mutable std::vector<int> room_;   // by GPU set; all 0 outside `fit`
  mutable std::vector<int> given_;  // the same, of what earlier pools have taken
};

}  // namespace clustersim
