#pragma once

#include <map>
#include <vector>

#include "workloads/kinds/training/stage_streams.h"

namespace clustersim {

// How fast a class of ranks computes.
struct ClassSpeed {
  const Blocks* blocks;
  double slowdown = 1;
};

// Blocks that run as one operation, and the traffic that goes with them. Any task may be null.
struct Segment {
  std::vector<const StageTask*> fetch;    // in order, before it: weights, from the host and from the other shards
  const StageTask* reload = nullptr;      // offloaded activations
  std::vector<const StageTask*> exposed;  // on the main stream
  std::vector<const StageTask*> hidden;   // beside its kernels
  const StageTask* kernels = nullptr;
  const StageTask* store = nullptr;      // activations, to the host
  std::vector<const StageTask*> reduce;  // in order, after it: gradients, to the other replicas and to the host
};

struct PassPlan {
  const StageTask* host = nullptr;  // the GPU's wait for kernels to be launched
  std::vector<Segment> segments;
};

// Whether weights, gradients or activations move for every micro-batch, and not only once a step.
bool moves_every_micro_batch(const TrainingWorkload& job, const Layout& layout);

// The GPU's wait for the host, in a pass that keeps it `busy` and takes the host `launching`.
Seconds launch_wait(const TrainingSoftware& software, Seconds busy, Seconds launching);

// The most that can be hidden of a kind of group's traffic, when its groups are in this many `domains`.
double overlap_efficiency(const TrainingSoftware& software, GroupKind kind, int domains);

// Cuts a stage's passes into segments: a whole chunk, unless traffic has to overlap with it block by block.
class PassPlanner {
 public:
  PassPlanner(const TrainingWorkload& job, const Layout& layout, std::span<const ClassSpeed> speeds,
              StageStreams& streams)
      : job_(job), layout_(layout), speeds_(speeds), blocks_(*speeds.front().blocks), streams_(streams) {}

  const PassPlan& plan(const Pass& pass);
  Seconds kernel_time(int rank_class, std::span<const int> kinds, PassPhase phase) const;

 private:
  // All that a segment depends on, beside its blocks.
  struct Role {
    PassPhase phase;
    std::int64_t count;
    bool gathers, scatters, finishes;  // weights; gradients; gradients for the last time in the step
    bool receives;

    auto operator<=>(const Role&) const = default;
  };

  std::vector<std::vector<int>> cut(const Pass& pass, const Role& role) const;
  const Segment& segment(const std::vector<int>& kinds, const Role& role);
  void add_activation_traffic(Segment& segment, const std::vector<int>& kinds, const Role& role);
  void add_replica_traffic(Segment& segment, const std::vector<int>& kinds, const Role& role);
  // Returns the time of the experts' traffic that runs beside the kernels.
  Seconds add_model_traffic(Segment& segment, const std::vector<int>& kinds, const Role& role);
  const StageTask* one_message(std::string_view activity, const Message& message);

  const TrainingWorkload& job_;
  const Layout& layout_;
  std::span<const ClassSpeed> speeds_;
  const Blocks& blocks_;
  StageStreams& streams_;
  std::map<std::pair<int, Role>, PassPlan> plans_;
  std::map<std::pair<std::vector<int>, Role>, Segment> segments_;
};

}  // namespace clustersim
