#pragma once

#include <array>
#include <string>
#include <vector>

#include "workloads/kinds/training/training.h"

namespace clustersim {

// The keys of a training job that a search may set. `expert` goes with `expert_tensor`, and `zero` with `shard_group`.
inline constexpr std::array<std::string_view, 9> layout_keys{
    "gpus", "tensor", "pipeline", "context", "expert", "interleave", "micro_batch", "zero", "recompute"};

struct LayoutChoice {
  int gpus = 1;
  int tensor = 1, pipeline = 1, context = 1, expert = 1, expert_tensor = 1;
  int micro_batch = 1;
  int interleave = 1;
  int zero = 0;
  std::optional<int> shard_group;
  Recompute recompute = Recompute::none;

  int data() const { return gpus / tensor / pipeline / context; }
  // How the model is cut up. The rest only tunes that.
  std::array<int, 5> split() const { return {tensor, pipeline, context, expert, expert_tensor}; }
};

// The layouts that are worth trying for a job, as a tree. Some of them are impossible: ask `layout_of`.
class LayoutSpace {
 public:
  // The `kept` keys stay as the job has them. `domain` GPUs share a server or NVSwitches.
  LayoutSpace(TrainingWorkload job, std::vector<std::string> kept, int domain);

  const TrainingWorkload& job() const { return job_; }

  // Each way to split a layer, with each micro-batch, on the fewest GPUs that it takes.
  std::vector<LayoutChoice> shapes(bool least_micro_batch = false) const;
  // A shape with each number of stages, and the most replicas that there is room for.
  std::vector<LayoutChoice> families(const LayoutChoice& shape) const;
  // The next family of that many stages, if the job may leave GPUs idle.
  std::optional<LayoutChoice> on_fewer_gpus(const LayoutChoice& family) const;
  std::vector<int> interleavings(const LayoutChoice& family) const;
  std::vector<LayoutChoice> shardings(const LayoutChoice& choice) const;

  LayoutChoice most_sharded(LayoutChoice choice) const;
  // False when there is no more to recompute.
  bool recompute_more(LayoutChoice& choice) const;

  std::int64_t global_batch(const LayoutChoice& choice) const;
  Pipeline pipeline_of(const LayoutChoice& choice) const;
  TrainingWorkload job_with(const LayoutChoice& choice) const;
  // A job with the choice's shape and nothing else that costs time: one stage, no ZeRO, and every overlap allowed.
  TrainingWorkload job_of_shape(LayoutChoice choice) const;

 private:
  bool is_open(std::string_view key) const;
  int most_zero(const LayoutChoice& choice) const;
  std::vector<int> values(std::string_view key, int given, int most, const std::function<bool(int)>& suits) const;
  std::vector<LayoutChoice> layer_splits() const;
  std::optional<LayoutChoice> on_at_most(LayoutChoice choice, int gpus) const;

  TrainingWorkload job_;
  std::vector<std::string> kept_;
  int domain_;
  Transformer shape_;  // all zero for a list of layers, which cannot be split
  std::vector<int> pipelines_;
  std::vector<int> replica_counts_;  // that divide the batch, in ascending order
};

}  // namespace clustersim
