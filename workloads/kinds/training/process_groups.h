#pragma once

#include <array>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "workloads/kinds/training/blocks.h"
#include "workloads/kinds/training/group_memo.h"
#include "workloads/steps/folding.h"

namespace clustersim {

// Where a job runs.
struct TrainingSite {
  const Cluster& cluster;
  const CollectiveLibrary& collectives;
  std::span<const GpuId> gpus;  // in rank order
  bool fold_ranks = true;
  GroupMemo* memo = nullptr;    // of a job that has restarted
  bool replicas_apart = false;  // as in Settings

  std::vector<GpuId> gpus_of(const std::vector<int>& ranks) const;
  int domains_of(const std::vector<int>& ranks) const;
};

// Each stage's ranks, in ascending order.
std::vector<std::vector<int>> ranks_by_stage(const TrainingWorkload& job, const Layout& layout);

// The groups of a kind that begin in this stage. A pair between stages lists its sender first.
std::vector<std::vector<int>> groups_of(const TrainingWorkload& job, const Layout& layout,
                                        const std::vector<std::vector<int>>& stages, int stage, GroupKind kind);

Coupling coupling_of(const TrainingWorkload& job, const Layout& layout, GroupKind kind);

// The two kinds of message that are not one communicator's collective.
Transfer host_transfer(const Cluster& cluster, GpuId gpu, const Message& message);
Transfer halo_transfer(Communicator& back, Communicator& forth, const Message& message, TransferMerger& merger);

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
  ProcessGroups(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site,
                std::vector<std::uint64_t> colours, std::span<const Message> typical, bool at_one_pace);

  const std::vector<std::vector<int>>& classes() const override { return folding_.classes; }
  int stage_of(int rank) const override { return stage_of_[rank]; }
  std::vector<int> replicas_of(const std::vector<int>& ranks) const override;
  const std::vector<FoldedGroup>& folded(GroupKind kind, int stage) const override;
  int domains(GroupKind kind) const override { return families_[static_cast<std::size_t>(kind)].domains; }
  const Plan& plan(int stage, const Message& message) override;

 private:
  struct Family {
    std::vector<RankGroup> groups;
    std::vector<std::shared_ptr<Communicator>> communicators;  // by group; for `neighbours`, one each way
    std::vector<std::vector<FoldedGroup>> folded;              // by stage
    int domains = 1;
  };

  void add_group(const Message& typical, std::vector<int> ranks);
  Transfer send_between(const Message& message, const std::vector<GpuId>& pair) const;
  std::shared_ptr<Communicator> communicator_of(GroupKind kind, const std::vector<GpuId>& gpus) const;
  Transfer transfer_of(const Message& message, int group);

  TrainingSite site_;
  std::vector<int> stage_of_;
  std::array<Family, group_kind_count> families_;
  Folding folding_;
  TransferMerger merger_;
  std::map<std::tuple<int, GroupKind, CollectiveOp, Bytes>, Plan> plans_;
};

}  // namespace clustersim
