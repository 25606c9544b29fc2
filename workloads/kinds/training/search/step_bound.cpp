#include "workloads/kinds/training/search/step_bound.h"

#include <algorithm>

#include "workloads/kinds/training/dispatch.h"
#include "workloads/kinds/training/segments.h"
#include "workloads/kinds/training/step.h"

namespace clustersim {
namespace {

// Times a layout's traffic by the groups on its first node.
struct FirstNodeTimer {
  const TrainingWorkload& job;
  const Layout& layout;
  const TrainingSite& site;
  GroupTimes& times;

  GroupTimes::Family& family(GroupKind kind) const {
    return times.family(job, layout, site, kind, 0, Pace::first_node);
  }

  Seconds time_of(const Message& message) const {
    if (message.size == Bytes{} || message.count == 0) return {};
    const StageGroups::Plan& plan = times.plan(family(message.group), message);
    return (plan.time + delay_of(plan, job.software)) * message.count;
  }

  Seconds busy_time(const Recipe& recipe, const Work& work) const {
    Seconds busy = work.kernels + work.imbalance;
    Seconds hidden_experts;
    for (const Message& message : work.messages) {
      const int domains = family(message.group).domains;
      const Seconds time = time_of(as_dispatched(message, job, recipe, domains));
      const Seconds hidden =
          std::min(time, message.overlappable) * overlap_efficiency(job.software, message.group, domains);
      busy += time - hidden;
      if (message.group != GroupKind::expert) continue;
      busy += time * (job.expert_imbalance - 1);
      hidden_experts += hidden;
    }
    // The host's wait is reckoned without this slowdown, so it counts only where the host is well ahead.
    const bool counts = work.host * job.software.host_stall < busy && work.host < busy;
    return busy + (counts ? std::min(work.kernels, hidden_experts) * job.software.interference : Seconds{});
  }

  struct Sends {
    std::vector<StageSends> by_stage;
    Seconds together;  // what the busiest link takes to carry all the step's messages
  };

  Sends sends(Bytes size) const {
    const Pipeline& pipeline = layout.pipeline;
    if (pipeline.stages == 1 || pipeline.schedule.value.mirrored) return {};
    Sends sends{std::vector<StageSends>(pipeline.stages)};
    std::vector<LinkWeight> load;
    const auto send = [&](GroupKind kind, int stage, bool wraps) {
      GroupTimes::Family& pairs = times.family(job, layout, site, kind, stage, Pace::first_node);
      const StageGroups::Plan& plan = times.plan(pairs, {kind, CollectiveOp::send_recv, size});
      const auto count = static_cast<double>(pipeline.micro_batches) * (pipeline.interleave - (wraps ? 1 : 0));
      for (const Transfer& transfer : plan.transfers) {
        for (const auto& [link, weight] : *transfer.demand)
          load.push_back({link, weight * transfer.bytes.value * count});
      }
      return plan.time + delay_of(plan, job.software);
    };
    for (int stage = 0; stage < pipeline.stages; ++stage) {
      sends.by_stage[stage] = {send(GroupKind::next_stage, stage, stage == pipeline.stages - 1),
                               send(GroupKind::previous_stage, stage, stage == 0)};
    }
    sends.together = Bytes{1} / rate_alone(summed(std::move(load)), site.cluster.capacities());
    return sends;
  }

  // The first stage ends the step, so its traffic is the one that is left over.
  Seconds with_replica_traffic(const BlockCost& first_stage, Seconds work) const {
    using Op = CollectiveOp;
    const Pipeline& pipeline = layout.pipeline;
    const auto micro_batches = static_cast<double>(pipeline.micro_batches);
    const int zero = layout.zero_between_passes;
    Seconds once;
    Seconds throughout;
    for (const bool experts : {false, true}) {
      const Weights& weights = experts ? first_stage.experts : first_stage.dense;
      const GroupKind shards = experts ? GroupKind::expert_shards : GroupKind::shards;
      const Bytes gradients = gradient_width(job) * weights.trained;
      const Bytes shard = gradients / (experts ? layout.experts : layout.dense).shards;
      once += time_of({experts ? GroupKind::expert_copies : GroupKind::copies, Op::all_reduce, shard});
      (zero >= 2 ? throughout : once) +=
          time_of({shards, Op::reduce_scatter, gradients, zero >= 2 ? micro_batches : 1});
      (zero == 3 ? throughout : once) += zero == 3
                                             ? time_of({shards, Op::all_gather, weights.bytes, 2 * micro_batches})
                                             : time_of({shards, Op::all_gather, value_width(job) * weights.trained});
    }
    if (!job.overlap.data) return work + once + throughout;
    // What moves once can hide only behind the first and the last micro-batches.
    const bool staggered = pipeline.interleave > 1 || pipeline.schedule.value.splits_backward;
    const double hiding = std::min(1.0, (staggered ? pipeline.stages * pipeline.copies() : 1) / micro_batches);
    return std::max({work, once + throughout, work * (1 - hiding) + once});
  }
};

}  // namespace

void BlockCost::add(const BlockCost& more, double times) {
  for (std::size_t phase = 0; phase < busy.size(); ++phase) {
    busy[phase] += more.busy[phase] * times;
    launching[phase] += more.launching[phase] * times;
  }
  kernels += more.kernels * times;
  kept += more.kept * times;
  dense = {dense.bytes + more.dense.bytes * times, dense.trained + more.dense.trained * times};
  experts = {experts.bytes + more.experts.bytes * times, experts.trained + more.experts.trained * times};
}

Seconds BlockCost::time(const TrainingSoftware& software) const {
  return busy[0] + launch_wait(software, busy[0], launching[0]) + busy[1] +
         launch_wait(software, busy[1], launching[1]);
}

std::vector<BlockCost> ModelCost::chunks(std::span<const int> layers) const {
  if (layers.size() <= 1) return {total};
  std::vector<BlockCost> costs(layers.size());
  auto block = blocks.begin();
  costs.front() = kinds[*block++];
  for (std::size_t chunk = 0; chunk < layers.size(); ++chunk) {
    for (int layer = 0; layer < layers[chunk]; ++layer) costs[chunk].add(kinds[*block++]);
  }
  costs.back().add(kinds[*block]);
  return costs;
}

ModelCost model_cost(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site, GroupTimes& times) {
  const FirstNodeTimer timer{job, layout, site, times};
  const GpuId gpu = site.gpus.front();
  const Blocks blocks = blocks_of(job, layout, site.cluster.gpu(gpu), recipe_of(job, layout, site.cluster, gpu));
  ModelCost cost{.boundary = blocks.boundary, .awaits_sends = !blocks.recipe.overlaps_pipeline};
  cost.kinds.reserve(blocks.kinds.size());
  for (const Block& block : blocks.kinds) {
    cost.kinds.push_back(
        {.busy = {timer.busy_time(blocks.recipe, block.forward), timer.busy_time(blocks.recipe, block.backward)},
         .launching = {block.forward.host, block.backward.host},
         .kernels = block.forward.kernels + block.backward.kernels,
         .kept = block.activations.kept,
         .dense = block.dense,
         .experts = block.experts});
  }
  for (const std::vector<int>& chunk : blocks.chunks) cost.blocks.insert(cost.blocks.end(), chunk.begin(), chunk.end());
  for (const int kind : cost.blocks) cost.total.add(cost.kinds[kind]);
  return cost;
}

// A stage starts once a micro-batch has come through those before it, and the last one has to go back through them.
// The first stage then waits for its slowest GPU. A split backward pass may fill those times.
Seconds pipeline_bound(const TrainingSoftware& software, const Pipeline& pipeline, std::span<const BlockCost> chunks,
                       int gpus, std::span<const StageSends> sends, bool awaited) {
  const double passes = static_cast<double>(pipeline.micro_batches) / pipeline.copies();
  const bool fills = pipeline.schedule.value.splits_backward;
  const double lag = straggler_lag(software, gpus);
  Seconds longest, ramps, straggling;
  for (int stage = 0; stage < pipeline.stages; ++stage) {
    const StageSends send = sends.empty() ? StageSends{} : sends[stage];
    Seconds own, kernels;
    for (const int chunk : pipeline.chunks_on(stage)) {
      own += chunks[chunk].time(software);
      if (awaited && chunk < pipeline.chunks() - 1) own += send.forward;
      if (awaited && chunk > 0) own += send.backward;
      kernels += chunks[chunk].kernels;
    }
    if (stage == 0 || fills) straggling = kernels * passes * lag;
    longest = std::max(longest, ramps + own * passes + straggling);
    if (fills) continue;
    // A stage that awaits its sends has counted the last one already.
    const bool back = !sends.empty() && !awaited && stage + 1 < pipeline.stages;
    ramps += chunks[stage].time(software) + send.forward + (back ? sends[stage + 1].backward : Seconds{});
    if (awaited && stage > 0) ramps += send.backward;
  }
  // A numerical solver has no backward pass, and nothing to do between steps.
  return longest + (chunks.front().busy[1] > Seconds{} ? software.step_overhead : Seconds{});
}

StepBounds step_bounds(const TrainingWorkload& job, const Layout& layout, const TrainingSite& site, GroupTimes& times) {
  const ModelCost cost = model_cost(job, layout, site, times);
  const std::vector<BlockCost> chunks = cost.chunks(layout.chunk_layers);
  const Pipeline& pipeline = layout.pipeline;
  BlockCost first;
  for (const int chunk : pipeline.chunks_on(0)) first.add(chunks[chunk]);
  const Seconds work = first.time(job.software) * static_cast<double>(pipeline.micro_batches) / pipeline.copies();
  const FirstNodeTimer timer{job, layout, site, times};
  const auto [by_stage, together] = timer.sends(cost.boundary);
  const Seconds passes =
      std::max(pipeline_bound(job.software, pipeline, chunks, job.gpus, by_stage, cost.awaits_sends), together);
  const Seconds step = std::max(passes, timer.with_replica_traffic(first, work));
  if (job.offload.optimizer || pipeline.schedule.value.splits_backward) return {passes, step};
  const double updated = first.dense.trained / layout.dense.shards + first.experts.trained / layout.experts.shards;
  return {passes, step + elementwise_time(site.cluster.gpu(site.gpus.front()), update_traffic(job, updated), 0)};
}

}  // namespace clustersim
