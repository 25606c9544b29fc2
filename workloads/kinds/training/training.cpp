#include "workloads/kinds/training/training.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "sim/error.h"
#include "workloads/job/world.h"
#include "workloads/kinds/training/memory.h"
#include "workloads/kinds/training/micro_batch.h"
#include "workloads/kinds/training/nvlink_groups.h"
#include "workloads/kinds/training/results.h"
#include "workloads/kinds/training/shared_plans.h"
#include "workloads/kinds/training/step.h"
#include "workloads/steps/step_parts.h"
#include "workloads/steps/stepper.h"
#include "workloads/steps/storage/checkpointer.h"
#include "workloads/steps/storage/loader.h"

namespace clustersim {

struct TrainingMemo {
  GroupMemo groups;
  std::optional<Seconds> even_bubble;
};

namespace {

TrainingMemo* memo_of(const Allocation& allocation) {
  if (allocation.restarts == 0) return nullptr;
  std::shared_ptr<TrainingMemo>& memo = allocation.results<TrainingResults>().memo;
  if (!memo)
    memo = std::make_shared<TrainingMemo>(TrainingMemo{{.alone = allocation.world.is_only_job(allocation.id)}});
  return memo.get();
}

class TrainingRun : public Run {
 public:
  TrainingRun(const TrainingWorkload& job, const Allocation& allocation)
      : job_(with_micro_batch(job, allocation)),
        allocation_(allocation),
        world_(allocation.world),
        memo_(memo_of(allocation)),
        site_{world_.cluster,
              world_.collectives,
              allocation.gpus,
              world_.settings.fold_ranks,
              memo_ != nullptr ? &memo_->groups : nullptr,
              world_.settings.replicas_apart},
        layout_(layout_of(job_)),
        stepper_(allocation, world_.shared<SharedPlans>().program(job_, site_),
                 std::llround(allocation.resume_from * static_cast<double>(layout_.steps))) {
    for (const std::string& warning : warnings(job.model)) world_.warn(allocation.job, warning, Severity::note);
    warn_of_search_gap();
    check_slow_gpus(allocation, job.slow_gpus);
    measure_memory();
    load_and_start();
  }

  double progress() const override {
    return static_cast<double>(stepper_.steps_done()) / static_cast<double>(layout_.steps);
  }

  Figures stop() override {
    const StepTotals totals = stepper_.stop();
    auto& results = allocation_.results<TrainingResults>();
    results.layout = layout_;
    results.recipe = recipe_of(job_, layout_, world_.cluster, site_.gpus.front());
    results.steps_done = stepper_.steps_done();
    results.fits = fits_;
    results.memory = fullest_;
    results.host_memory = host_memory_;
    results.loading = loader_ ? loader_->stop() : Seconds{};
    allocation_.ledger.finished_steps = totals.step_time * static_cast<double>(totals.steps);
    if (const std::optional<InputPipeline> input = input_of(job_, site_)) results.input = input->times();
    if (totals.steps > 0 && totals.step_time > Seconds{}) record_speed(totals, results);
    if (!checkpointer_) return {};
    // A restart that has timed no step yet has no spacing of its own.
    const CheckpointResults checkpoint = checkpointer_->stop();
    if (checkpoint.interval || !results.checkpoint) results.checkpoint = checkpoint;
    return {};
  }

 private:
  void record_speed(const StepTotals& totals, TrainingResults& results) {
    const Seconds step = totals.step_time;
    const Seconds held_up = results.loading + (checkpointer_ ? checkpointer_->expected_stall() : Seconds{});
    const auto batch = static_cast<double>(layout_.global_batch);
    results.hardware = held_hardware(world_.cluster, site_.gpus);
    results.speed = {
        .step_time = step,
        .samples = batch / step,
        .tokens = when(job_.seq_len.has_value(), batch * job_.seq_len.value_or(0) / step),
        .mfu = batch / (peak_sample_rate() * step),
        .scaling_efficiency = world_.shared<SharedPlans>().single_gpu_step(job_, site_) / (step * job_.gpus),
        .breakdown = with_even_bubble(totals.breakdown)};
    results.time_to_train = step * static_cast<double>(layout_.steps) + held_up;
    trace_step_parts(world_.trace, allocation_.id, totals.steps, results.speed->breakdown);
    warn_when_launch_bound(totals);
  }

  // A straggler holds up the other stages too. The bubble is only what they would wait without it.
  Breakdown with_even_bubble(Breakdown parts) const {
    if (job_.parallel.pipeline == 1 || (job_.slow_gpus.empty() && job_.jitter == 0)) return parts;
    constexpr auto bubble = static_cast<std::size_t>(Part::bubble);
    std::optional<Seconds> even = memo_ != nullptr ? memo_->even_bubble : std::nullopt;
    if (!even) {
      TrainingWorkload job = job_;
      job.slow_gpus.clear();
      job.jitter = 0;
      const Program program = step_program(job, {site_.cluster, site_.collectives, site_.gpus});
      even = step_alone(site_.cluster, program).breakdown[bubble];
    }
    if (memo_ != nullptr) memo_->even_bubble = even;
    const Seconds excess = std::max(Seconds{}, parts[bubble] - *even);
    parts[bubble] -= excess;
    parts[static_cast<std::size_t>(Part::straggler)] += excess;
    return parts;
  }

  void load_and_start() {
    std::vector<Transfer> reads;
    if (job_.checkpoint || job_.load_from) {
      const SavedState state = saved_state(job_, blocks_of(job_, layout_, world_.cluster.gpu(site_.gpus.front())));
      if (job_.checkpoint) {
        checkpointer_.emplace(allocation_, *job_.checkpoint, state.checkpoint, stepper_, layout_.steps);
        if (allocation_.resume_from > 0) reads.push_back(checkpointer_->restore());
      }
      // A checkpoint of adapters lacks the frozen weights.
      if (job_.load_from && (reads.empty() || job_.finetune != Finetune::full)) {
        const StoreAccess source(world_.cluster, job_.load_from, site_.gpus, {"load_from"});
        reads.push_back(source.read(state.weights, true));
      }
    }
    loader_.emplace(allocation_, std::move(reads), [this] {
      checkpointer_ ? checkpointer_->start() : stepper_.run_to(layout_.steps, allocation_.finish);
    });
  }

  Frequency peak_sample_rate() const {
    Frequency sum;
    Frequency each;
    const Gpu* type = nullptr;
    for (const GpuId id : allocation_.gpus) {
      const Gpu& gpu = world_.cluster.gpu(id);
      if (std::exchange(type, &gpu) != &gpu) each = 1 / sample_time_at_peak(job_, gpu);
      sum += each;
    }
    return sum;
  }

  void measure_memory() {
    const Cluster& cluster = world_.cluster;
    const Blocks blocks = blocks_of(job_, layout_, cluster.gpu(allocation_.gpus.front()));
    const std::vector<std::vector<int>> stages = ranks_by_stage(job_, layout_);
    std::map<NodeId, Bytes> offloaded;
    for (int stage = 0; stage < std::ssize(stages); ++stage) {
      const TrainingMemory memory = stage_memory(job_, layout_, blocks, stage);
      if (memory.total() > fullest_.total()) fullest_ = memory;
      for (const int rank : stages[stage]) {
        const GpuId gpu = allocation_.gpus[rank];
        fits_ = fits_ && memory.total() <= world_.settings.usable(cluster.gpu(gpu).memory);
        if (memory.host > Bytes{}) offloaded[cluster.node_of(gpu)] += memory.host;
      }
    }
    for (const auto& [node, bytes] : offloaded) {
      if (bytes <= host_memory_) continue;
      host_memory_ = bytes;
      const Bytes memory = cluster.server(node).memory;
      if (memory == Bytes{} || bytes <= memory) continue;
      fits_ = false;
      const std::string problem = fmt::format(
          "What is offloaded takes {} of a server's memory, which is {} more than it has. Offload less, use more "
          "servers, or give them more 'memory'.",
          human(bytes), human(bytes - memory));
      if (world_.settings.memory_check == MemoryCheck::error) throw InputError(problem, {"offload"});
      world_.warn(allocation_.job, problem, Severity::serious);
    }
  }

  void warn_of_search_gap() {
    if (!job_.searched || job_.searched->gap <= SearchRecord::gap_that_matters) return;
    world_.warn(allocation_.job,
                fmt::format("the search for its layout stopped early, and one that was not tried could "
                            "be up to {:.1f}% faster. 'clustersim tune --trials N' searches for longer.",
                            100 * job_.searched->gap));
  }

  void warn_when_launch_bound(const StepTotals& totals) {
    const Seconds waiting = totals.breakdown[static_cast<std::size_t>(Part::host)] - job_.software.step_overhead;
    if (waiting < totals.step_time / 4 || layout_.pipeline.micro_batches == 1) return;
    world_.warn(
        allocation_.job,
        fmt::format("with 'micro_batch: {}' the GPUs mostly wait for the host to launch kernels. Try a larger one.",
                    layout_.micro_batch));
  }

  TrainingWorkload job_;
  const Allocation& allocation_;
  World& world_;
  TrainingMemo* memo_;
  TrainingSite site_;
  Layout layout_;
  TrainingMemory fullest_;
  Bytes host_memory_;  // on the fullest server
  bool fits_ = true;
  Stepper stepper_;
  std::optional<Checkpointer> checkpointer_;
  std::optional<Loader> loader_;
};

}  // namespace

GpuRequest TrainingWorkload::request() const {
  // The innermost groups have the most traffic.
  const bool tensor_first = full_order(parallel).front() == Axis::tensor;
  return {.gpus = gpus,
          .together = tensor_first ? parallel.tensor : 1,
          .resumable = true,
          .communicates = true,
          .nvlink_groups = nvlink_groups_of(parallel, gpus)};
}

std::unique_ptr<Run> TrainingWorkload::start(const Allocation& allocation) const {
  return std::make_unique<TrainingRun>(*this, allocation);
}

JobTraits TrainingWorkload::traits() const {
  JobTraits traits{
      .work = fmt::format("{} {} {} {} {} {} {}", parameters(model), static_cast<int>(finetune), seq_len.value_or(0),
                          global_batch.value_or(0), steps.value_or(0), tokens.value_or(0), samples.value_or(0)),
      .searched = {"parallel"}};
  if (!open.parallel && recompute != Recompute::none) {
    traits.blind_spot =
        "recomputes to save memory, but its layout is fixed, so more memory cannot help it. With 'parallel: auto' and "
        "no 'recompute' it can";
  }
  return traits;
}

WorkloadPtr TrainingWorkload::on_faster_hosts(double time) const {
  auto faster = std::make_shared<TrainingWorkload>(*this);
  faster->software.scale_host_times(time);
  if (input) faster->input->cpu_time *= time;
  return faster;
}

}  // namespace clustersim
