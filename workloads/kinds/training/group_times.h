#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "workloads/kinds/training/process_groups.h"

namespace clustersim {

// Which of a stage's process groups set the time of a collective.
enum class Pace : std::uint8_t {
  first_node,  // those that begin on the stage's first node, all at once: few to plan, and never too slow
  slowest,     // all of them at once
  fastest      // the one that is fastest alone
};

// The times of collectives on an otherwise idle network. Layouts have many groups in common, so they are remembered.
class GroupTimes {
 public:
  // A stage's groups of one kind.
  struct Family {
    Pace pace;
    ConcurrentGroups* groups = nullptr;  // none when they are single GPUs
    int domains = 1;                     // the most that any of them is in
    std::map<std::pair<CollectiveOp, Bytes>, StageGroups::Plan> plans;
  };

  GroupTimes(const Cluster& cluster, const CollectiveLibrary& collectives)
      : cluster_(cluster), planner_(std::make_shared<GroupPlanner>(cluster, collectives)) {}
  // For sketches that the whole step follows, with the same planner.
  GroupTimes(const Cluster& cluster, std::shared_ptr<GroupPlanner> planner)
      : cluster_(cluster), planner_(std::move(planner)), before_folding_(true) {}

  // The site's list of GPUs must outlive this.
  Family& family(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site, GroupKind kind, int stage,
                 Pace pace);
  // Folding will ask for each group's time, which costs little if the groups are routed for it from the start.
  void prepare(Family& family, const Message& typical) const;
  // It has one transfer, which stands for the family's.
  const StageGroups::Plan& plan(Family& family, const Message& message);

  // About the time that planning has taken, but the same on every machine.
  Seconds effort() const { return effort_ + planner_->effort(); }

 private:
  const Cluster& cluster_;
  std::shared_ptr<GroupPlanner> planner_;
  bool before_folding_ = false;
  std::map<std::tuple<GroupKind, Pace, const ConcurrentGroups*>, Family> by_gpus_;  // only looked up
  std::map<std::pair<const GpuId*, std::array<int, 9>>, Family*> by_degrees_;       // only looked up
  std::pair<std::array<int, 4>, std::vector<std::vector<int>>> last_stages_;        // degrees, and their ranks by stage
  Seconds effort_;
};

// Groups for a sketch of a step: each stage is one class, and each collective one transfer. Groups that every
// replica waits for go at the slowest pace, and a replica's own at `pace`.
class SketchedGroups : public StageGroups {
 public:
  SketchedGroups(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site,
                 std::span<const Message> typical, GroupTimes& times, Pace pace);

  const std::vector<std::vector<int>>& classes() const override { return first_ranks_; }
  int stage_of(int rank) const override;
  std::vector<int> replicas_of(const std::vector<int>& /*ranks*/) const override { return {}; }
  const std::vector<FoldedGroup>& folded(GroupKind kind, int stage) const override {
    return stages_[stage][static_cast<std::size_t>(kind)].folded;
  }
  int domains(GroupKind kind) const override { return domains_[static_cast<std::size_t>(kind)]; }
  const Plan& plan(int stage, const Message& message) override;

 private:
  struct Groups {
    GroupTimes::Family* family = nullptr;
    std::vector<FoldedGroup> folded;
  };

  GroupTimes& times_;
  std::vector<std::vector<int>> first_ranks_;  // one stands for each stage
  std::vector<std::array<Groups, group_kind_count>> stages_;
  std::array<int, group_kind_count> domains_{};
  Plan none_;
};

}  // namespace clustersim
