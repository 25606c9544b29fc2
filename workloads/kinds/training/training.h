#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "workloads/job/job.h"
#include "workloads/job/slow_gpus.h"
#include "workloads/kinds/training/pipeline.h"
#include "workloads/kinds/training/software.h"
#include "workloads/performance/models/model.h"
#include "workloads/steps/storage/settings.h"

namespace clustersim {

enum class Axis : std::uint8_t { tensor, context, expert, data, pipeline };
enum class Recompute : std::uint8_t { none, selective, full };
enum class Finetune : std::uint8_t { full, lora, qlora };
enum class Loss : std::uint8_t { plain, fused, chunked };
enum class Optimizer : std::uint8_t { adam, adam_bf16, adam_8bit, sgd };

inline constexpr std::array<std::string_view, 3> recompute_names{"none", "selective", "full"};

struct Parallel {
  int tensor = 1, pipeline = 1, context = 1, expert = 1, expert_tensor = 1, interleave = 1;
  std::optional<int> data;  // by default what is left
  bool sequence = false;
  Named<PipelineSchedule> schedule = pipeline_schedules().front();
  std::vector<int> stage_layers;  // of each chunk; empty to leave that to the software
  std::vector<Axis> order;        // from neighbouring GPUs outwards; those left out follow in the enumeration's order

  bool operator==(const Parallel&) const = default;
};

// What lives in host memory.
struct Offload {
  bool optimizer = false, weights = false, activations = false;

  bool any() const { return optimizer || weights || activations; }

  bool operator==(const Offload&) const = default;
};

// What `parallel: auto` leaves to the search. While `gpus` is open, it is the most that the job may use.
struct OpenTrainingKeys {
  bool parallel = false, micro_batch = false, zero = false, recompute = false, gpus = false;

  bool operator==(const OpenTrainingKeys&) const = default;
};

// What the results of a job must say of the search that gave it its layout.
struct SearchRecord {
  static constexpr double gap_that_matters = 0.02;

  int gpus = 1;              // that it could have used
  bool indivisible = false;  // no layout uses them all
  double gap = 0;            // the share by which a layout that was not simulated could be faster

  std::string idle_reason() const {
    return indivisible ? "the model and the batch do not divide over them all, and this is the fastest layout on fewer"
                       : "no layout that fits on more of them was found to be faster";
  }

  bool operator==(const SearchRecord&) const = default;
};

// Apart from the Workload, so that two jobs can be compared.
struct TrainingKeys {
  Model model;
  Media media;
  TrainingSoftware software;
  int gpus = 1;
  std::optional<int> seq_len;
  std::optional<std::int64_t> global_batch, batch_per_replica;  // one of them
  std::optional<int> micro_batch;                               // by default it follows from the GPUs that a Run gets
  std::optional<std::int64_t> steps, tokens, samples;           // one of them
  Precision precision = Precision::bf16;

  Parallel parallel;
  int zero = 0;
  std::optional<int> shard_group;
  int prefetch = 1;
  Overlap overlap;
  std::optional<Dispatch> dispatch;  // by default the software's, where that suits the GPU and the layout
  bool cuda_graphs = false;
  Recompute recompute = Recompute::none;
  bool flash_attention = true;
  Loss loss = Loss::plain;
  Offload offload;

  Finetune finetune = Finetune::full;
  int lora_rank = 16;
  Optimizer optimizer = Optimizer::adam;

  std::optional<InputSettings> input;
  std::optional<CheckpointSettings> checkpoint;
  std::optional<Store> load_from;

  double expert_imbalance = 1;  // the tokens of the busiest GPU of an expert group, over the mean
  std::vector<SlowGpu> slow_gpus;
  double jitter = 0;
  OpenTrainingKeys open;
  std::optional<SearchRecord> searched;  // if it left GPUs idle, or a gap that matters

  bool operator==(const TrainingKeys&) const = default;
};

// A plain value: a search copies it, edits it, and asks `layout_of`, `memory_of` and `step_program` about the copy.
struct TrainingWorkload : Workload, TrainingKeys {
  int samples_at_once() const { return micro_batch.value_or(1); }  // the fewest, while `micro_batch` is open

  GpuRequest request() const override;
  std::optional<MemoryShortfall> memory_shortfall(const Gpu& gpu, Bytes usable, int pool) const override;
  std::unique_ptr<Run> start(const Allocation& allocation) const override;

  KindTraits kind() const override {
    return {.growth = KindTraits::Growth::wider_layout,
            .evidence = "training",
            .work_keys = {"model", "parameters", "steps", "global_batch", "seq_len"}};
  }
  void report(Metrics& metrics, const Outcome& outcome) const override;
  JobBlock describe(const Figures& job) const override;
  std::optional<Features> features(const Outcome& outcome) const override;
  void report_if_slower(Metrics& metrics, const Outcome& outcome, const JobBill& bill,
                        const Slowdown& slowdown) const override;
  JobTraits traits() const override;
  Achievement achieved(const Job& job, const Outcome& outcome) const override;
  WorkloadPtr on_faster_hosts(double time) const override;
  std::vector<JobRepair> repairs() const override;
  WorkloadPtr with_better_layout(const Scenario& setting, const Job& job) const override;

  WorkloadPtr sized(const Scenario& setting, const Job& job) const override;
  std::function<WorkloadPtr(const Job&)> sizer_of_draws(const Scenario& setting) const override;
  std::optional<SpeedLimit> speed_limit(const Scenario& setting, const Job& job) const override;
};

// Its figures under `layout` in a few letters: "tp8 pp4 dp8 mb2 zero1".
std::string short_layout(const Figures& layout);

}  // namespace clustersim
