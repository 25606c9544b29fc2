#include "workloads/kinds/training/step.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>

#include "sim/error.h"
#include "workloads/kinds/training/memory.h"
#include "workloads/kinds/training/segments.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

constexpr double most_segments = 4e6;  // over all rank classes

// A message of each circle that the job uses.
std::vector<Message> typical_messages(const TrainingWorkload& job, const Layout& layout, const Blocks& blocks) {
  std::vector<Message> messages;
  const auto use = [&](Circle circle, CollectiveOp op, Bytes size) {
    if (size == Bytes{}) return;
    const auto known = std::ranges::find(messages, circle, &Message::circle);
    if (known == messages.end()) {
      messages.push_back({circle, op, size});
    } else if (size > known->size) {
      *known = {circle, op, size};
    }
  };
  for (const Block& block : blocks.kinds) {
    for (const Message& message : block.forward.messages) use(message.circle, message.op, message.size);
    use(Circle::shards, CollectiveOp::all_gather, block.dense.bytes);
    use(Circle::copies, CollectiveOp::all_reduce, block.dense.bytes / layout.dense.shards);
    use(Circle::expert_shards, CollectiveOp::all_gather, block.experts.bytes);
    use(Circle::expert_copies, CollectiveOp::all_reduce, block.experts.bytes / layout.experts.shards);
    if (!job.offload.optimizer && !job.offload.weights && !job.offload.activations) continue;
    for (const Circle circle : {Circle::to_host, Circle::from_host}) {
      use(circle, CollectiveOp::send_recv, block.dense.bytes + block.kept);
    }
  }
  if (layout.pipeline.stages > 1) {
    use(Circle::next_stage, CollectiveOp::send_recv, blocks.boundary);
    use(Circle::previous_stage, CollectiveOp::send_recv, blocks.boundary);
    use(Circle::embedding, CollectiveOp::all_reduce, gradient_width(job) * blocks.tied_parameters);
  }
  return messages;
}

// The blocks' times on each type of GPU, and each rank's type and slowdown.
class RankPaces {
 public:
  RankPaces(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site) {
    std::map<GpuId, double> slowdowns;
    for (const SlowGpu& slow : job.slow_gpus) slowdowns[slow.gpu] = slow.slowdown;
    std::vector<const Gpu*> types;
    for (const GpuId id : site.gpus) {
      const Gpu& gpu = site.cluster.gpu(id);
      const auto type = static_cast<std::size_t>(std::ranges::find(types, &gpu) - types.begin());
      if (type == types.size()) {
        types.push_back(&gpu);
        blocks_.push_back(blocks_of(job, layout, gpu));
      }
      const auto slow = slowdowns.find(id);
      paces_.push_back({&blocks_[type], slow == slowdowns.end() ? 1 : slow->second});
      colours_.push_back(mix(type, std::bit_cast<std::uint64_t>(paces_.back().slowdown)));
    }
  }

  const Blocks& blocks() const { return blocks_.front(); }
  ClassPace of(int rank) const { return paces_[rank]; }
  const std::vector<std::uint64_t>& colours() const { return colours_; }

 private:
  std::deque<Blocks> blocks_;
  std::vector<ClassPace> paces_;
  std::vector<std::uint64_t> colours_;
};

class StepWriter {
 public:
  StepWriter(const TrainingWorkload& job, const TrainingSite& site)
      : job_(job),
        site_(site),
        layout_(layout_of(job)),
        ranks_(job, layout_, site),
        blocks_(ranks_.blocks()),
        circles_(job, layout_, site, ranks_.colours(), typical_messages(job, layout_, blocks_)) {}

  Program write() {
    check_size();
    for (const std::vector<int>& ranks : circles_.classes()) {
      std::vector<GpuId> gpus;
      gpus.reserve(ranks.size());
      for (const int rank : ranks) gpus.push_back(site_.gpus[rank]);
      program_.add_class(std::move(gpus), circles_.stage_of(ranks.front()));
      paces_.push_back(ranks_.of(ranks.front()));
    }
    const Pipeline& pipeline = layout_.pipeline;
    if (pipeline.stages > 1) sent_.resize(pipeline.micro_batches * pipeline.chunks() * 2);
    for (int stage = 0; stage < pipeline.stages; ++stage) {
      stages_.emplace_back(program_, circles_, stage, job_.software);
      write_passes(stage);
    }
    join_tied_embeddings();
    for (int stage = 0; stage < pipeline.stages; ++stage) {
      write_update(stage);
      stages_[stage].connect();
    }
    if (const auto input = input_of(job_, site_)) input->add_to(program_);
    program_.jitter = job_.jitter;
    return std::move(program_);
  }

 private:
  // A segment at its place in a stage's order.
  struct Turn {
    const Pass* pass;
    const PassPlan* plan;
    const Segment* segment;
    Issued fetched, reloaded;
  };

  void check_size() const {
    const Pipeline& pipeline = layout_.pipeline;
    const bool each = moves_every_micro_batch(job_, layout_);
    const auto all = static_cast<double>(pipeline.micro_batches);
    const double micro_batches = each || pipeline.stages > 1 ? all : std::min(all, 16.0);
    double blocks = 0;
    for (const std::vector<int>& chunk : blocks_.chunks) blocks += static_cast<double>(chunk.size());
    const double classes = static_cast<double>(circles_.classes().size()) / pipeline.stages;
    const double segments = 2 * classes * (each ? micro_batches * blocks : micro_batches * pipeline.chunks() + blocks);
    if (segments <= most_segments) return;
    throw InputError(
        fmt::format("One step has {} passes through layers ({} micro-batches, on {} classes of ranks), and "
                    "at most {} can be simulated. Lower the batch or raise 'micro_batch'{}.",
                    human(segments), pipeline.micro_batches, circles_.classes().size(), human(most_segments),
                    site_.fold_ranks ? "" : ", or turn 'fold_ranks' on"));
  }

  Issued& sent(int chunk, const Pass& pass) {
    return sent_[(pass.micro_batch * layout_.pipeline.chunks() + chunk) * 2 + (pass.backward ? 1 : 0)];
  }

  // Gradients on their way to the other replicas, and those that wait for the last pass.
  struct Reductions {
    std::vector<Issued> started;
    std::vector<const Segment*> deferred;
  };

  static Issued start_all(StageLanes& lanes, const std::vector<const Move*>& moves) {
    Issued last;
    for (const Move* move : moves) last = lanes.start(move, last);
    return last;
  }

  void write_passes(int stage) {
    StageLanes& lanes = stages_[stage];
    PassPlanner planner(job_, layout_, paces_, lanes);
    const std::vector<Pass> passes = passes_of(layout_.pipeline, stage, !moves_every_micro_batch(job_, layout_));
    std::vector<Turn> turns;
    for (const Pass& pass : passes) {
      const PassPlan& plan = planner.plan(pass);
      for (const Segment& segment : plan.segments) turns.push_back({&pass, &plan, &segment});
    }
    const auto send = [&](Circle circle, std::string_view name) {
      return lanes.transfers(name, Part::pipeline, name, {{{{circle, CollectiveOp::send_recv, blocks_.boundary}}}});
    };
    const std::array sends{send(Circle::next_stage, "send forward"), send(Circle::previous_stage, "send backward")};

    std::size_t fetched = 0;
    Reductions reductions;
    Issued stored;
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const Turn& turn = turns[i];
      fetch_for(lanes, turns, i, fetched);
      write_turn(lanes, turn, sends[turn.pass->backward ? 1 : 0]);
      // One block's activations may be on their way out while the next one runs.
      lanes.await(std::exchange(stored, lanes.start(turn.segment->store)));
      reduce_after(lanes, *turn.segment, reductions);
    }
    for (const Segment* segment : reductions.deferred) reductions.started.push_back(start_all(lanes, segment->reduce));
    for (const Issued& reduction : reductions.started) lanes.await(reduction);
    wait_for_slowest_gpu(stage, planner);
  }

  // Awaits what turn `i` needs, and starts fetching for later ones. `fetched` counts the turns already seen to.
  void fetch_for(StageLanes& lanes, std::vector<Turn>& turns, std::size_t i, std::size_t& fetched) const {
    // Below ZeRO-3 the weights have their place, so all the gathers are queued when the step begins.
    auto ahead = static_cast<std::size_t>(job_.overlap.data ? job_.prefetch : 0);
    if (job_.zero < 3) ahead = turns.size();
    for (; fetched < std::min(i + ahead + 1, turns.size()); ++fetched) {
      turns[fetched].fetched = start_all(lanes, turns[fetched].segment->fetch);
      if (!job_.overlap.data) lanes.await(turns[fetched].fetched);
    }
    if (i + 1 < turns.size()) turns[i + 1].reloaded = lanes.start(turns[i + 1].segment->reload);
    if (job_.overlap.data) lanes.await(turns[i].fetched);
    lanes.await(turns[i].reloaded);
  }

  void write_turn(StageLanes& lanes, const Turn& turn, const Move* send) {
    const Pass& pass = *turn.pass;
    const int step = pass.backward ? -1 : 1;
    const auto exists = [&](int chunk) { return chunk >= 0 && chunk < layout_.pipeline.chunks(); };
    if (turn.segment == &turn.plan->segments.front()) {
      if (exists(pass.chunk - step)) lanes.receive(sent(pass.chunk - step, pass));
      lanes.run(turn.plan->host);
    }
    write_segment(lanes, *turn.segment);
    if (turn.segment == &turn.plan->segments.back() && exists(pass.chunk + step)) {
      sent(pass.chunk, pass) = lanes.start(send);
      if (!job_.overlap.pipeline) lanes.await(sent(pass.chunk, pass));
    }
  }

  void reduce_after(StageLanes& lanes, const Segment& segment, Reductions& reductions) const {
    if (segment.reduce.empty()) return;
    if (job_.overlap.data) {
      reductions.started.push_back(start_all(lanes, segment.reduce));
    } else if (job_.zero >= 2) {
      lanes.await(start_all(lanes, segment.reduce));
    } else {
      reductions.deferred.push_back(&segment);
    }
  }

  void wait_for_slowest_gpu(int stage, const PassPlanner& planner) {
    StageLanes& lanes = stages_[stage];
    // The slowest of n GPUs is about sqrt(2 ln n) standard deviations behind.
    const double lag = job_.software.speed_spread * std::sqrt(2 * std::log(job_.gpus));
    lanes.run(lanes.timed("waiting for the slowest GPU", Part::straggler, [&](int c) {
      Seconds busy;
      for (int chunk = stage; chunk < layout_.pipeline.chunks(); chunk += layout_.pipeline.stages) {
        for (const bool backward : {false, true}) busy += planner.kernel_time(c, blocks_.chunks[chunk], backward);
      }
      return busy * static_cast<double>(layout_.pipeline.micro_batches) * lag;
    }));
  }

  static void write_segment(StageLanes& lanes, const Segment& segment) {
    for (const Move* move : segment.exposed) lanes.run(move);
    std::array<Issued, circle_count> hidden;
    for (std::size_t i = 0; i < segment.hidden.size(); ++i) hidden[i] = lanes.start(segment.hidden[i]);
    lanes.run(segment.kernels);
    for (std::size_t i = 0; i < segment.hidden.size(); ++i) lanes.await(hidden[i]);
  }

  void join_tied_embeddings() {
    const Message gradients{Circle::embedding, CollectiveOp::all_reduce,
                            gradient_width(job_) * blocks_.tied_parameters};
    StageLanes& first = stages_.front();
    const Issued joined = first.start(first.transfers("embedding all-reduce", Part::pipeline, "data", {{{gradients}}}));
    if (joined.move == nullptr) return;
    stages_.back().precede(joined);
    first.await(joined);
    stages_.back().await(joined);
  }

  void write_update(int stage) {
    StageLanes& lanes = stages_[stage];
    const double parameters = updated_parameters(layout_, blocks_, stage);
    const Bytes weights = value_width(job_) * parameters;
    const Bytes traffic =
        ((2 * optimizer_width(job_) + gradient_width(job_)) * parameters + weights) * job_.software.optimizer_traffic;
    const bool on_host = job_.offload.optimizer;
    lanes.run(lanes.timed("optimizer", on_host ? Part::offload : Part::compute, [&](int c) {
      const GpuId gpu = program_.classes[c].gpus.front();
      if (parameters == 0) return Seconds{};
      if (!on_host) return elementwise_time(site_.cluster.gpu(gpu), traffic) * paces_[c].slowdown;
      const Server& server = site_.cluster.server(site_.cluster.node_of(gpu));
      const int sharing = std::min(job_.gpus, (server.gpus - 1) / server.socket_count() + 1);
      return traffic * sharing / server.cpu.memory_bandwidth;
    }));
    if (on_host != job_.offload.weights) {
      const Message updated{on_host ? Circle::from_host : Circle::to_host, CollectiveOp::send_recv, weights};
      lanes.run(lanes.transfers("updated weights", Part::offload, "compute", {{{updated}}}));
    }
    // A solver has no optimizer for the host to drive, and no loss to read back.
    const auto* list = std::get_if<LayerList>(&job_.model.shape);
    if (list != nullptr && !list->backward) return;
    lanes.run(lanes.timed("between steps", Part::host, [&](int) { return job_.software.step_overhead; }));
  }

  const TrainingWorkload& job_;
  const TrainingSite& site_;
  Layout layout_;
  RankPaces ranks_;
  const Blocks& blocks_;
  Circles circles_;
  Program program_;
  std::vector<ClassPace> paces_;  // by class
  std::deque<StageLanes> stages_;
  std::vector<Issued> sent_;  // by micro-batch, sending chunk and direction
};

}  // namespace

Program step_program(const TrainingWorkload& job, const TrainingSite& site) { return StepWriter(job, site).write(); }

std::optional<InputPipeline> input_of(const TrainingWorkload& job, const TrainingSite& site) {
  if (!job.input) return std::nullopt;
  const Layout layout = layout_of(job);
  const std::vector<std::vector<int>> stages = ranks_by_stage(job, layout);
  std::vector<GpuId> readers;
  for (const int rank : stages.front()) readers.push_back(site.gpus[rank]);
  return InputPipeline(site.cluster, *job.input, readers, static_cast<double>(layout.global_batch));
}

Seconds single_gpu_step_time(const TrainingWorkload& job, const TrainingSite& site) {
  TrainingWorkload alone = job;
  const std::int64_t batch = layout_of(job).global_batch;
  alone.global_batch = batch;
  // An expert sees the tokens of a whole expert group at once. With fewer, its GEMMs would be smaller than the job's.
  const Parallel& parallel = job.parallel;
  const int joined = std::max(1, parallel.expert * parallel.expert_tensor / (parallel.tensor * parallel.context));
  if (parallel.expert > 1) alone.micro_batch *= static_cast<int>(std::gcd(batch / job.micro_batch, joined));
  alone.batch_per_replica.reset();
  alone.gpus = 1;
  alone.parallel = {};
  alone.shard_group.reset();
  alone.offload = {};
  alone.slow_gpus.clear();
  std::map<const Gpu*, Frequency> rates;
  Frequency sum;
  for (const GpuId& gpu : site.gpus) {
    const auto [rate, is_new] = rates.try_emplace(&site.cluster.gpu(gpu));
    if (is_new) {
      const Program program = step_program(alone, {site.cluster, site.collectives, std::span(&gpu, 1)});
      rate->second = 1 / step_alone(site.cluster, program).step_time;
    }
    sum += rate->second;
  }
  return static_cast<double>(site.gpus.size()) / sum;
}

}  // namespace clustersim
