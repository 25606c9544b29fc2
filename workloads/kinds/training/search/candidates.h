#pragma once

#include <map>
#include <queue>
#include <vector>

#include "sim/error.h"
#include "workloads/kinds/training/search/layout_space.h"
#include "workloads/kinds/training/search/placements.h"
#include "workloads/kinds/training/search/step_bound.h"

namespace clustersim {

// Times are for one sample, since `batch_per_replica` lets the batch vary with the layout.
struct LayoutCandidate {
  LayoutChoice choice;
  Seconds time;
};

// Gives the layouts that fit, in the order of a time that each cannot beat. There are millions, so it opens a branch of
// the space only when the branch's own bound comes up, and each level's bound is tighter and dearer than the last.
class LayoutCandidates {
 public:
  LayoutCandidates(const LayoutSpace& space, LayoutPlacements& placements, GroupTimes& times, const Gpu& gpu,
                   Bytes usable);

  // Nothing when all that are left take at least `limit`.
  std::optional<LayoutCandidate> next(Seconds limit = Seconds{INFINITY});
  Seconds least_left() const { return queue_.empty() ? Seconds{INFINITY} : queue_.top().bound; }

  // The layout that needs the least memory, and how much.
  std::optional<std::pair<LayoutChoice, Bytes>> leanest();
  // Whether any layout, fitting or not, has all the job's GPUs.
  bool can_use_all_gpus();
  // Why the first layout that was impossible was so. Its path is below the job.
  const std::optional<InputError>& refusal() const { return refusal_; }
  // About the time that it has taken, but the same on every machine.
  Seconds effort() const { return effort_; }

 private:
  // What is settled: a layer's split and the micro-batch; the stages and GPUs; the chunks; their placement;
  // everything.
  enum class Level : std::uint8_t { shape, family, pipeline, placed, layout };
  struct Branch {
    Seconds bound;
    std::int64_t order;  // of two with one bound, the earlier comes first
    Level level;
    LayoutChoice choice;

    bool operator>(const Branch& other) const { return std::tie(bound, order) > std::tie(other.bound, other.order); }
  };

  void add(Level level, const LayoutChoice& choice, Seconds step);
  const ModelCost* cost_of(const LayoutChoice& choice);
  const std::vector<int>* chunk_layers(const Pipeline& pipeline);
  Bytes least_memory(const LayoutChoice& choice, const BlockCost& stage, double in_flight) const;
  Bytes least_mean_memory(const LayoutChoice& family, const ModelCost& cost) const;
  void add_family(LayoutChoice family);
  void add_pipeline(LayoutChoice choice);
  void add_placed(Level level, const LayoutChoice& choice);
  void open(const Branch& branch);

  const LayoutSpace& space_;
  LayoutPlacements& placements_;
  GroupTimes& times_;
  const Gpu& gpu_;
  Bytes usable_;
  std::priority_queue<Branch, std::vector<Branch>, std::greater<>> queue_;
  std::int64_t added_ = 0;
  std::map<std::array<int, 6>, std::optional<ModelCost>> costs_;                 // by shape; none if impossible
  std::map<std::pair<int, int>, std::optional<std::vector<int>>> chunk_layers_;  // by stages and interleaving
  std::optional<InputError> refusal_;
  Seconds effort_;
};

}  // namespace clustersim
