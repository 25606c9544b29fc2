#include "workloads/kinds/training/step.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <map>
#include <memory>
#include <numeric>

#include "sim/error.h"
#include "workloads/kinds/training/memory.h"
#include "workloads/kinds/training/segments.h"
#include "workloads/steps/critical_path.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

constexpr double most_segments = 4e6;  // over all rank classes

// What a GPU of this stage adds up with its mirror image, which has trained the same weights on other samples.
Bytes mirrored_gradients(const TrainingWorkload& job, const Layout& layout, const Blocks& blocks, int stage) {
  if (!layout.pipeline.schedule.value.mirrored) return gradient_width(job) * (stage == 0 ? blocks.tied_parameters : 0);
  return gradient_width(job) * updated_parameters(job, layout, blocks, stage) *
         (job.zero > 0 ? layout.pipeline.copies() : 1);
}

// The largest message of each kind of group that the job uses.
std::vector<Message> typical_messages(const TrainingWorkload& job, const Layout& layout, const Blocks& blocks) {
  std::vector<Message> messages;
  const auto use = [&](GroupKind kind, CollectiveOp op, Bytes size) {
    if (size == Bytes{}) return;
    const auto known = std::ranges::find(messages, kind, &Message::group);
    if (known == messages.end()) {
      messages.push_back({kind, op, size});
    } else if (size > known->size) {
      *known = {kind, op, size};
    }
  };
  for (const Block& block : blocks.kinds) {
    for (const Message& message : block.forward.messages) use(message.group, message.op, message.size);
    use(GroupKind::shards, CollectiveOp::all_gather, block.dense.bytes);
    use(GroupKind::copies, CollectiveOp::all_reduce, block.dense.bytes / layout.dense.shards);
    use(GroupKind::expert_shards, CollectiveOp::all_gather, block.experts.bytes);
    use(GroupKind::expert_copies, CollectiveOp::all_reduce, block.experts.bytes / layout.experts.shards);
    if (!job.offload.any()) continue;
    for (const GroupKind kind : {GroupKind::to_host, GroupKind::from_host}) {
      use(kind, CollectiveOp::send_recv, block.dense.bytes + block.activations.kept);
    }
  }
  if (layout.pipeline.stages > 1) {
    use(GroupKind::next_stage, CollectiveOp::send_recv, blocks.boundary);
    use(GroupKind::previous_stage, CollectiveOp::send_recv, blocks.boundary);
    use(GroupKind::mirror, CollectiveOp::all_reduce, mirrored_gradients(job, layout, blocks, 0));
  }
  return messages;
}

// The blocks' times on each type of GPU, and each rank's type and slowdown.
struct RankSpeeds {
  std::deque<Blocks> blocks;  // by type
  std::vector<ClassSpeed> speeds;
  std::vector<std::uint64_t> colours;

  RankSpeeds(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site) {
    std::map<GpuId, double> slowdowns;
    for (const SlowGpu& slow : job.slow_gpus) slowdowns[slow.gpu] = slow.slowdown;
    std::vector<const Gpu*> types;
    for (const GpuId id : site.gpus) {
      const Gpu& gpu = site.cluster.gpu(id);
      const auto type = static_cast<std::size_t>(std::ranges::find(types, &gpu) - types.begin());
      if (type == types.size()) {
        types.push_back(&gpu);
        blocks.push_back(blocks_of(job, layout, gpu, recipe_of(job, layout, site.cluster, site.gpus.front())));
      }
      const auto slow = slowdowns.find(id);
      speeds.push_back({&blocks[type], slow == slowdowns.end() ? 1 : slow->second});
      colours.push_back(mix(type, std::bit_cast<std::uint64_t>(speeds.back().slowdown)));
    }
  }
};

class StepWriter {
 public:
  // `make_groups` is given the layout, the ranks' colours and the typical messages.
  template <class MakeGroups>
  StepWriter(const TrainingWorkload& job, const TrainingSite& site, MakeGroups make_groups)
      : job_(job),
        site_(site),
        layout_(layout_of(job)),
        ranks_(job, layout_, site),
        blocks_(ranks_.blocks.front()),
        groups_(make_groups(layout_, ranks_.colours, typical_messages(job, layout_, blocks_))) {}

  Program write() {
    check_size();
    for (const std::vector<int>& ranks : groups_->classes()) {
      program_.add_class(site_.gpus_of(ranks), groups_->stage_of(ranks.front()), groups_->replicas_of(ranks));
      speeds_.push_back(ranks_.speeds[ranks.front()]);
    }
    const Pipeline& pipeline = layout_.pipeline;
    if (pipeline.stages > 1) sent_.resize(pipeline.micro_batches * pipeline.chunks() * 2);
    for (int stage = 0; stage < pipeline.stages; ++stage) {
      stages_.emplace_back(program_, *groups_, stage, job_.software);
      write_passes(stage);
    }
    for (int stage = 0; stage < pipeline.stages / 2; ++stage) join_mirror_images(stage);
    for (int stage = 0; stage < pipeline.stages; ++stage) {
      write_update(stage);
      stages_[stage].connect();
    }
    if (const auto input = input_of(job_, site_)) input->add_to(program_);
    program_.jitter = job_.jitter;
    return std::move(program_);
  }

 private:
  // One execution of a segment, in the stage's schedule.
  struct Turn {
    const Pass* pass;
    const PassPlan* plan;
    const Segment* segment;
    StageOp fetched, reloaded;
  };

  struct Sends {
    const StageTask *to_next, *to_previous;
  };

  void check_size() const {
    const Pipeline& pipeline = layout_.pipeline;
    const bool each = moves_every_micro_batch(job_, layout_);
    const auto all = static_cast<double>(pipeline.micro_batches);
    const double micro_batches = each || pipeline.stages > 1 ? all : std::min(all, 16.0);
    double blocks = 0;
    for (const std::vector<int>& chunk : blocks_.chunks) blocks += static_cast<double>(chunk.size());
    const double classes = static_cast<double>(groups_->classes().size()) / pipeline.stages;
    const double phases = pipeline.schedule.value.splits_backward ? 3 : 2;
    const double segments =
        phases * classes * (each ? micro_batches * blocks : micro_batches * pipeline.chunks() + blocks);
    if (segments <= most_segments) return;
    throw InputError(
        fmt::format("One step has {} passes through layers ({} micro-batches, on {} classes of ranks), and "
                    "at most {} can be simulated. Lower the batch or raise 'micro_batch'{}.",
                    human(segments), pipeline.micro_batches, groups_->classes().size(), human(most_segments),
                    site_.fold_ranks ? "" : ", or turn 'fold_ranks' on"));
  }

  StageOp& sent(int chunk, const Pass& pass) {
    return sent_[(pass.micro_batch * layout_.pipeline.chunks() + chunk) * 2 +
                 (pass.phase == PassPhase::forward ? 0 : 1)];
  }

  // Gradients on their way to the other replicas, and those that wait for the last pass.
  struct Reductions {
    std::vector<StageOp> started;
    std::vector<const Segment*> deferred;
  };

  static StageOp start_all(StageStreams& streams, const std::vector<const StageTask*>& tasks) {
    StageOp last;
    for (const StageTask* task : tasks) last = streams.start(task, last);
    return last;
  }

  void write_passes(int stage) {
    StageStreams& streams = stages_[stage];
    PassPlanner planner(job_, layout_, speeds_, streams);
    const std::vector<Pass> passes = passes_of(layout_.pipeline, stage, !moves_every_micro_batch(job_, layout_));
    std::vector<Turn> turns;
    for (const Pass& pass : passes) {
      const PassPlan& plan = planner.plan(pass);
      for (const Segment& segment : plan.segments) turns.push_back({&pass, &plan, &segment});
    }
    const auto send = [&](GroupKind kind, std::string_view name) {
      return streams.transfers(name, Part::pipeline, name, {{{{kind, CollectiveOp::send_recv, blocks_.boundary}}}});
    };
    const Sends sends{send(GroupKind::next_stage, "send forward"), send(GroupKind::previous_stage, "send backward")};

    std::size_t fetched = 0;
    Reductions reductions;
    StageOp stored;
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const Turn& turn = turns[i];
      fetch_for(streams, turns, i, fetched);
      write_turn(streams, turn, sends);
      // One block's activations may be on their way out while the next one runs.
      streams.await(std::exchange(stored, streams.start(turn.segment->store)));
      reduce_after(streams, *turn.segment, reductions);
    }
    for (const Segment* segment : reductions.deferred)
      reductions.started.push_back(start_all(streams, segment->reduce));
    for (const StageOp& reduction : reductions.started) streams.await(reduction);
    wait_for_slowest_gpu(stage, planner);
  }

  // Awaits what turn `i` needs, and starts fetching for later ones. `fetched` counts the turns whose fetches have
  // started.
  void fetch_for(StageStreams& streams, std::vector<Turn>& turns, std::size_t i, std::size_t& fetched) const {
    // Below ZeRO-3 every GPU has memory for all the weights, so all the gathers are queued when the step begins.
    auto ahead = static_cast<std::size_t>(job_.overlap.data ? job_.prefetch : 0);
    if (layout_.zero_between_passes < 3) ahead = turns.size();
    for (; fetched < std::min(i + ahead + 1, turns.size()); ++fetched) {
      turns[fetched].fetched = start_all(streams, turns[fetched].segment->fetch);
      if (!blocks_.recipe.overlaps_gather) streams.await(turns[fetched].fetched);
    }
    if (i + 1 < turns.size()) turns[i + 1].reloaded = streams.start(turns[i + 1].segment->reload);
    if (blocks_.recipe.overlaps_gather) streams.await(turns[i].fetched);
    streams.await(turns[i].reloaded);
  }

  // The chunk `steps` further along the pass's way, if there is one. Weight gradients go nowhere.
  std::optional<int> chunk_along(const Pass& pass, int steps) const {
    const int chunk = pass.chunk + (pass.phase == PassPhase::forward ? steps : -steps);
    return when(pass.phase != PassPhase::weight_gradient && chunk >= 0 && chunk < layout_.pipeline.chunks(), chunk);
  }

  void write_turn(StageStreams& streams, const Turn& turn, const Sends& sends) {
    const Pass* pass = turn.pass;
    const bool ends_pair = !pass->first && std::prev(pass)->paired;
    if (turn.segment == &turn.plan->segments.front()) {
      if (!ends_pair) receive_for(streams, *pass);
      if (pass->paired) receive_for(streams, *std::next(pass));
      streams.run(turn.plan->host);
    }
    write_segment(streams, *turn.segment);
    if (turn.segment != &turn.plan->segments.back()) return;
    if (ends_pair) send_on(streams, *std::prev(pass), sends);
    if (!pass->paired) send_on(streams, *pass, sends);
  }

  void receive_for(StageStreams& streams, const Pass& pass) {
    if (const std::optional<int> sender = chunk_along(pass, -1)) streams.receive(sent(*sender, pass));
  }

  void send_on(StageStreams& streams, const Pass& pass, const Sends& sends) {
    if (!chunk_along(pass, 1)) return;
    const bool to_next = (pass.phase == PassPhase::forward) != pass.reversed;
    sent(pass.chunk, pass) = streams.start(to_next ? sends.to_next : sends.to_previous);
    if (!blocks_.recipe.overlaps_pipeline) streams.await(sent(pass.chunk, pass));
  }

  void reduce_after(StageStreams& streams, const Segment& segment, Reductions& reductions) const {
    if (segment.reduce.empty()) return;
    if (job_.overlap.data) {
      reductions.started.push_back(start_all(streams, segment.reduce));
    } else if (layout_.zero_between_passes >= 2) {
      streams.await(start_all(streams, segment.reduce));
    } else {
      reductions.deferred.push_back(&segment);
    }
  }

  void wait_for_slowest_gpu(int stage, const PassPlanner& planner) {
    StageStreams& streams = stages_[stage];
    const double lag = straggler_lag(job_.software, job_.gpus);
    streams.run(streams.timed("waiting for the slowest GPU", Part::straggler, [&](int c) {
      Seconds busy;
      for (const int chunk : layout_.pipeline.chunks_on(stage)) {
        for (const PassPhase phase : {PassPhase::forward, PassPhase::backward})
          busy += planner.kernel_time(c, blocks_.chunks[chunk], phase);
      }
      return busy * static_cast<double>(layout_.pipeline.micro_batches) / layout_.pipeline.copies() * lag;
    }));
  }

  static void write_segment(StageStreams& streams, const Segment& segment) {
    for (const StageTask* task : segment.exposed) streams.run(task);
    std::array<StageOp, group_kind_count> hidden;
    for (std::size_t i = 0; i < segment.hidden.size(); ++i) hidden[i] = streams.start(segment.hidden[i]);
    streams.run(segment.kernels);
    for (std::size_t i = 0; i < segment.hidden.size(); ++i) streams.await(hidden[i]);
  }

  void join_mirror_images(int stage) {
    const Message gradients{GroupKind::mirror, CollectiveOp::all_reduce,
                            mirrored_gradients(job_, layout_, blocks_, stage)};
    const std::string_view activity = blocks_.tied_parameters > 0 ? "embedding all-reduce" : "mirror all-reduce";
    StageStreams& near = stages_[stage];
    StageStreams& far = stages_[layout_.pipeline.stages - 1 - stage];
    const StageOp joined = near.start(near.transfers(activity, Part::pipeline, "data", {{{gradients}}}));
    if (joined.task == nullptr) return;
    far.precede(joined);
    near.await(joined);
    far.await(joined);
  }

  void write_update(int stage) {
    StageStreams& streams = stages_[stage];
    const double parameters = updated_parameters(job_, layout_, blocks_, stage);
    const Bytes weights = value_width(job_) * parameters;
    const Bytes traffic = update_traffic(job_, parameters);
    const bool on_host = job_.offload.optimizer;
    streams.run(streams.timed("optimizer", on_host ? Part::offload : Part::compute, [&](int c) {
      const GpuId gpu = program_.classes[c].gpus.front();
      if (parameters == 0) return Seconds{};
      if (!on_host) return elementwise_time(site_.cluster.gpu(gpu), traffic) * speeds_[c].slowdown;
      const Server& server = site_.cluster.server(site_.cluster.node_of(gpu));
      const int sharing = std::min(job_.gpus, divided_up(server.gpus, server.socket_count()));
      return traffic * sharing / server.cpu.memory_bandwidth;
    }));
    if (on_host != job_.offload.weights) {
      const Message updated{on_host ? GroupKind::from_host : GroupKind::to_host, CollectiveOp::send_recv, weights};
      streams.run(streams.transfers("updated weights", Part::offload, "compute", {{{updated}}}));
    }
    // A numerical solver has no optimizer for the host to drive, and no loss to read back.
    const auto* list = std::get_if<LayerList>(&job_.model.shape);
    if (list != nullptr && !list->backward) return;
    streams.run(streams.timed("between steps", Part::host, [&](int) { return job_.software.step_overhead; }));
  }

  const TrainingWorkload& job_;
  const TrainingSite& site_;
  Layout layout_;
  RankSpeeds ranks_;
  const Blocks& blocks_;
  std::unique_ptr<StageGroups> groups_;
  Program program_;
  std::vector<ClassSpeed> speeds_;  // by class
  std::deque<StageStreams> stages_;
  std::vector<StageOp> sent_;  // by micro-batch, sending chunk and direction
};

// Replicas differ in pace under ECMP, where no two meet the same collisions, and after a restart, which leaves gaps
// among their nodes. Telling them apart makes a step many times dearer to simulate. That is in vain when the luckiest
// replica could gain next to nothing on the unluckiest, as when the traffic that differs hides behind computing.
// Finding out takes two sketches, which pay only for a long step, or for one that is planned again and again.
bool is_worth_sketching(const TrainingWorkload& job, const TrainingSite& site) {
  constexpr double least_passes_of_a_rank = 32, least_passes = 1e4;
  const Pipeline pipeline = layout_of(job).pipeline;
  const double passes = static_cast<double>(pipeline.micro_batches) * pipeline.interleave;
  if (!site.fold_ranks || job.offload.any() || passes * job.gpus < least_passes) return false;
  if (site.memo != nullptr) return !site.memo->replicas_differ;
  return pipelines_drift(pipeline, site) && passes >= least_passes_of_a_rank;
}

}  // namespace

Program step_program(const TrainingWorkload& job, const TrainingSite& site) {
  constexpr double negligible = 0.01;
  GroupMemo unkept;
  GroupMemo& memo = site.memo != nullptr ? *site.memo : unkept;
  if (!memo.planner) memo.planner = std::make_shared<GroupPlanner>(site.cluster, site.collectives);
  const auto write = [&](bool at_one_pace) {
    const auto groups = [&](const Layout& layout, const auto& colours, const auto& typical) {
      return std::make_unique<ProcessGroups>(job, layout, site, *memo.planner, colours, typical, at_one_pace);
    };
    return StepWriter(job, site, groups).write();
  };
  if (!is_worth_sketching(job, site)) return write(false);

  const auto length = [&](const Program& program) { return longest_path(program, site.cluster.capacities()); };
  if (memo.one_pace) {
    Program together = write(true);
    if (memo.one_pace->holds_for(length(together))) return memo.one_pace->applied_to(std::move(together));
  }
  GroupTimes times(site.cluster, memo.planner);
  const Seconds slowest = length(sketched_program(job, site, times, Pace::slowest));
  const Seconds allowed = length(sketched_program(job, site, times, Pace::fastest)) * (1 + negligible);
  if (site.memo == nullptr) return write(slowest <= allowed);

  memo.one_pace.reset();
  Program together = write(true);
  if (slowest <= allowed) {
    memo.one_pace = OnePace{.longest = length(together) * (allowed / slowest)};
    return together;
  }
  Program apart = write(false);
  // Only for a job that is alone, since the shortened sends would slow a rival too little.
  if (memo.alone && pipelines_drift(layout_of(job).pipeline, site))
    memo.one_pace = OnePace::with_drift(site.cluster, together, apart);
  memo.replicas_differ = !memo.one_pace;
  return memo.one_pace ? memo.one_pace->applied_to(std::move(together)) : std::move(apart);
}

Program sketched_program(const TrainingWorkload& job, const TrainingSite& site, GroupTimes& times, Pace pace) {
  const auto groups = [&](const Layout& layout, const auto& /*colours*/, const auto& typical) {
    return std::make_unique<SketchedGroups>(job, layout, site, typical, times, pace);
  };
  return StepWriter(job, site, groups).write();
}

// The slowest of n GPUs is about sqrt(2 ln n) standard deviations behind.
double straggler_lag(const TrainingSoftware& software, int gpus) {
  return software.speed_spread * std::sqrt(2 * std::log(gpus));
}

Bytes update_traffic(const TrainingWorkload& job, double parameters) {
  return ((2 * optimizer_width(job) + gradient_width(job)) * parameters + value_width(job) * parameters) *
         job.software.optimizer_traffic;
}

std::optional<InputPipeline> input_of(const TrainingWorkload& job, const TrainingSite& site) {
  if (!job.input) return std::nullopt;
  const Layout layout = layout_of(job);
  const std::vector<GpuId> readers = site.gpus_of(ranks_by_stage(job, layout).front());
  return InputPipeline(site.cluster, *job.input, readers, static_cast<double>(layout.global_batch));
}

Seconds single_gpu_step_time(const TrainingWorkload& job, const TrainingSite& site) {
  TrainingWorkload alone = job;
  const std::int64_t batch = layout_of(job).global_batch;
  alone.global_batch = batch;
  // An expert sees the tokens of a whole expert group at once. With fewer, its GEMMs would be smaller than the job's.
  const Parallel& parallel = job.parallel;
  const int joined = std::max(1, parallel.expert * parallel.expert_tensor / (parallel.tensor * parallel.context));
  if (parallel.expert > 1)
    alone.micro_batch = job.samples_at_once() * static_cast<int>(std::gcd(batch / job.samples_at_once(), joined));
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
