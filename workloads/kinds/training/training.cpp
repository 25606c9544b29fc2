#include "workloads/kinds/training/training.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "sim/error.h"
#include "workloads/job/world.h"
#include "workloads/kinds/training/memory.h"
#include "workloads/kinds/training/saved_state.h"
#include "workloads/kinds/training/step.h"
#include "workloads/operations/scheduling/scheduler.h"
#include "workloads/steps/stepper.h"
#include "workloads/steps/storage/checkpointer.h"
#include "workloads/steps/storage/loader.h"

namespace clustersim {
namespace {

Figures layout_figures(const TrainingWorkload& job, const Layout& layout) {
  const Parallel& parallel = job.parallel;
  const auto count = [](int number) { return std::int64_t{number}; };
  return {{"tensor", count(parallel.tensor)},
          {"pipeline", count(parallel.pipeline)},
          {"data", count(layout.data)},
          {"context", count(parallel.context)},
          {"expert", count(parallel.expert)},
          {"expert_tensor", count(parallel.expert_tensor)},
          {"interleave", count(layout.pipeline.interleave)},
          {"sequence", parallel.sequence && parallel.tensor > 1},
          {"zero", count(job.zero)},
          {"shard_group", count(layout.dense.shards)},
          {"recompute", std::string(recompute_names[static_cast<std::size_t>(job.recompute)])},
          {"micro_batch", count(job.micro_batch)},
          {"micro_batches", layout.pipeline.micro_batches}};
}

Figures memory_figures(const TrainingMemory& memory) {
  return {{"total", memory.total().value},           {"weights", memory.weights.value},
          {"gradients", memory.gradients.value},     {"optimizer", memory.optimizer.value},
          {"activations", memory.activations.value}, {"buffers", memory.buffers.value}};
}

// What a job need not work out again each time that it restarts.
struct TrainingMemo {
  GroupMemo groups;
  std::vector<const Gpu*> types;  // by rank, when `single_gpu_step` was found
  Seconds single_gpu_step;
};

TrainingMemo* memo_of(const Allocation& allocation) {
  if (allocation.restarts == 0) return nullptr;
  std::any& kept = allocation.world.scheduler.kept_by(allocation.id);
  return kept.has_value() ? std::any_cast<TrainingMemo>(&kept) : &kept.emplace<TrainingMemo>();
}

class TrainingRun : public Run {
 public:
  TrainingRun(const TrainingWorkload& job, const Allocation& allocation)
      : job_(job),
        allocation_(allocation),
        world_(allocation.world),
        memo_(memo_of(allocation)),
        site_{world_.cluster, world_.collectives, allocation.gpus, world_.settings.fold_ranks,
              memo_ != nullptr ? &memo_->groups : nullptr},
        layout_(layout_of(job)),
        start_(world_.events.now()),
        stepper_(allocation, step_program(job, site_),
                 std::llround(allocation.resume_from * static_cast<double>(layout_.steps))) {
    for (const std::string& warning : warnings(job.model)) warn(warning);
    check_slow_gpus();
    measure_memory();
    load_and_start();
  }

  double progress() const override {
    return static_cast<double>(stepper_.steps_done()) / static_cast<double>(layout_.steps);
  }

  Figures stop() override {
    const StepTotals totals = stepper_.stop();
    const Seconds loading = loader_ ? loader_->stop() : Seconds{};
    const Seconds held_up = loading + (checkpointer_ ? checkpointer_->expected_stall() : Seconds{});
    const std::optional<InputPipeline> input = input_of(job_, site_);
    const Seconds step = totals.step_time;
    const bool stepped = totals.steps > 0 && step > Seconds{};
    const auto known = [stepped](double value) { return stepped ? Figure::Value(value) : Figure::Value(); };
    const auto batch = static_cast<double>(layout_.global_batch);
    const Seconds elapsed = (world_.events.now() - start_).seconds();
    Figures breakdown;
    for (std::size_t part = 0; part < part_names.size(); ++part) {
      breakdown.push_back({std::string(part_names[part]), known(totals.breakdown[part].value)});
    }
    if (stepped) warn_when_launch_bound(totals);
    return {{"model", job_.model.name.empty() ? Figure::Value() : job_.model.name},
            {"parameters", parameters(job_.model)},
            {"software", job_.software.name},
            {"precision", std::string(name_of(job_.precision))},
            {"layout", layout_figures(job_, layout_)},
            {"global_batch", layout_.global_batch},
            {"steps", layout_.steps},
            {"steps_done", stepper_.steps_done()},
            {"step_time_s", known(step.value)},
            {"time_to_train_s", known((step * static_cast<double>(layout_.steps) + held_up).value)},
            {"samples_per_s", known(batch / step.value)},
            {"tokens_per_s", job_.seq_len ? known(batch * *job_.seq_len / step.value) : Figure::Value()},
            {"mfu", known(batch / (peak_sample_rate() * step))},
            {"goodput", stepped ? std::min(1.0, step * static_cast<double>(totals.steps) / elapsed) : 0.0},
            {"scaling_efficiency", known(single_gpu_step() / (step * job_.gpus))},
            {"fits", fits_},
            {"memory_bytes", memory_figures(fullest_)},
            {"host_memory_bytes", host_memory_.value},
            {"load_s", loading.value},
            {"input", input ? Figure::Value(input->figures()) : Figure::Value()},
            {"checkpoint", checkpointer_ ? Figure::Value(checkpointer_->stop()) : Figure::Value()},
            {"breakdown_s", std::move(breakdown)}};
  }

 private:
  void warn(const std::string& warning) { world_.warn(fmt::format("Job '{}': {}", allocation_.job.name, warning)); }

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

  Seconds single_gpu_step() const {
    if (memo_ == nullptr) return single_gpu_step_time(job_, site_);
    std::vector<const Gpu*> types;
    types.reserve(site_.gpus.size());
    for (const GpuId gpu : site_.gpus) types.push_back(&world_.cluster.gpu(gpu));
    if (std::exchange(memo_->types, types) != types) memo_->single_gpu_step = single_gpu_step_time(job_, site_);
    return memo_->single_gpu_step;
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

  void check_slow_gpus() {
    for (const SlowGpu& slow : job_.slow_gpus) {
      if (slow.gpu >= world_.cluster.gpu_count()) {
        throw InputError(
            fmt::format("There is no GPU {}: the cluster's are 0 to {}.", slow.gpu, world_.cluster.gpu_count() - 1),
            {"slow_gpus"});
      }
      if (std::ranges::find(allocation_.gpus, slow.gpu) == allocation_.gpus.end()) {
        warn(fmt::format("slow GPU {} is not one of its GPUs, so it has no effect.", slow.gpu));
      }
    }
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
      warn(problem);
    }
  }

  void warn_when_launch_bound(const StepTotals& totals) {
    const Seconds waiting = totals.breakdown[static_cast<std::size_t>(Part::host)] - job_.software.step_overhead;
    if (waiting < totals.step_time / 4 || layout_.pipeline.micro_batches == 1) return;
    warn(fmt::format("with 'micro_batch: {}' the GPUs mostly wait for the host to launch kernels. Try a larger one.",
                     job_.micro_batch));
  }

  const TrainingWorkload& job_;
  const Allocation& allocation_;
  World& world_;
  TrainingMemo* memo_;
  TrainingSite site_;
  Layout layout_;
  Time start_;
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
  return {.gpus = gpus, .together = tensor_first ? parallel.tensor : 1};
}

std::unique_ptr<Run> TrainingWorkload::start(const Allocation& allocation) const {
  return std::make_unique<TrainingRun>(*this, allocation);
}

}  // namespace clustersim
