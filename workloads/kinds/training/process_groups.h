#pragma once

#include <array>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "workloads/kinds/training/blocks.h"
#include "workloads/kinds/training/one_pace.h"
#include "workloads/performance/collectives/concurrent_groups.h"
#include "workloads/steps/folding.h"

namespace clustersim {

// What a job keeps from one start to the next, when most of its groups have the same shapes, and many the same GPUs.
struct GroupMemo {
  bool alone = false;  // no other job can ever meet its traffic
  std::shared_ptr<GroupPlanner> planner;
  bool replicas_differ = false;  // too much to be folded at one pace
  std::optional<OnePace> one_pace;
};

// Where a job runs.
struct TrainingSite {
  const Cluster& cluster;
  const CollectiveLibrary& collectives;
  std::span<const GpuId> gpus;  // in rank order
  bool fold_ranks = true;
  GroupMemo* memo = nullptr;    // of a job that has restarted
  bool replicas_apart = false;  // as in Settings

  std::vector<GpuId> gpus_of(std::span<const int> ranks) const;
  int most_domains(const EqualGroups& groups) const;  // that any of these groups of ranks is in
};

// Pipelines drift apart under ECMP, where no two meet the same collisions.
bool pipelines_drift(const Pipeline& pipeline, const TrainingSite& site);

// Each stage's ranks, in ascending order.
std::vector<std::vector<int>> ranks_by_stage(const TrainingWorkload& job, const Layout& layout);

// The groups of a kind that begin in this stage. A pair between stages lists its sender first.
EqualGroups groups_of(const TrainingWorkload& job, const Layout& layout, const std::vector<std::vector<int>>& stages,
                      int stage, GroupKind kind);

Coupling coupling_of(const TrainingWorkload& job, const Layout& layout, GroupKind kind);

// The plans of groups of one kind, given their GPUs, and what a message asks of them. Neighbours count as two groups,
// one each way round, with half of the message each.
ConcurrentGroups& plans_of(GroupPlanner& planner, GroupKind kind, EqualGroups gpus);
std::pair<GroupOp, Bytes> operation_of(const Message& message);

// What writing a step needs to know of a job's ranks: their classes, and the transfers of each stage's collectives.
class StageGroups {
 public:
  // One operation in all of a stage's groups of one kind.
  struct Plan {
    std::vector<Transfer> transfers;  // of each folded group
    Seconds time;                     // when they all run at once, alone on the network
  };

  virtual ~StageGroups() = default;

  virtual const std::vector<std::vector<int>>& classes() const = 0;
  virtual int stage_of(int rank) const = 0;
  virtual std::vector<int> replicas_of(const std::vector<int>& ranks) const = 0;

  // Empty where the groups are single GPUs.
  virtual const std::vector<FoldedGroup>& folded(GroupKind kind, int stage) const = 0;
  // The most servers or NVLink domains that any of its groups is in.
  virtual int domains(GroupKind kind) const = 0;
  virtual const Plan& plan(int stage, const Message& message) = 0;
};

// A job's process groups of every kind, folded into classes.
class ProcessGroups : public StageGroups {
 public:
  // `typical` has a message for each kind that is used. Ranks of different `colours` or stages never fold. With
  // `at_one_pace`, groups fold whatever their pace.
  ProcessGroups(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site, GroupPlanner& planner,
                std::vector<std::uint64_t> colours, std::span<const Message> typical, bool at_one_pace);

  const std::vector<std::vector<int>>& classes() const override { return folding_.classes; }
  int stage_of(int rank) const override { return stage_of_[rank]; }
  std::vector<int> replicas_of(const std::vector<int>& ranks) const override;
  const std::vector<FoldedGroup>& folded(GroupKind kind, int stage) const override;
  int domains(GroupKind kind) const override { return families_[static_cast<std::size_t>(kind)].domains; }
  const Plan& plan(int stage, const Message& message) override;

 private:
  struct Family {
    std::vector<std::vector<FoldedGroup>> folded;       // by stage
    std::vector<std::vector<ConcurrentGroups*>> plans;  // of the same
    int domains = 1;
  };

  ConcurrentGroups& plans_for(GroupKind kind, const EqualGroups& all, std::span<const int> groups);

  TrainingSite site_;
  GroupPlanner& planner_;
  std::vector<int> stage_of_;
  std::array<Family, group_kind_count> families_;
  Folding folding_;
  TransferMerger merger_;
  std::map<const Demand*, Bandwidth> rates_alone_;  // only looked up
  std::map<std::tuple<int, GroupKind, CollectiveOp, Bytes>, Plan> plans_;
};

}  // namespace clustersim
