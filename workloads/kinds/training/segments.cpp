#include "workloads/kinds/training/segments.h"

#include <algorithm>

namespace clustersim {
namespace {

const Work& work_of(const Block& block, bool backward) { return backward ? block.backward : block.forward; }

// The kinds of group that a block's own messages use.
struct ModelTraffic {
  GroupKind group;
  Part part;
  std::string_view activity, stream;
};
constexpr std::array<ModelTraffic, 6> model_traffic{{
    {GroupKind::tensor, Part::tensor, "tensor collectives", "tensor"},
    {GroupKind::context, Part::context, "key and value ring", "context"},
    {GroupKind::expert, Part::expert, "expert all-to-all", "expert"},
    {GroupKind::expert_tensor, Part::expert, "expert tensor collectives", "expert"},
    {GroupKind::everyone, Part::collective, "all-to-all", "exchange"},
    {GroupKind::neighbours, Part::collective, "halo exchange", "exchange"},
}};

Seconds total_time(const std::vector<const StageTask*>& tasks) {
  Seconds time;
  for (const StageTask* task : tasks) time += task->time;
  return time;
}

// Overlapping a GEMM with its own collective needs direct stores into the peers' memory. Over a network, only those
// collectives that can run beside another GEMM are hidden: four of a layer's ten.
constexpr double tensor_overlap_over_network = 0.4;

}  // namespace

bool moves_every_micro_batch(const TrainingWorkload& job, const Layout& layout) {
  const bool moves =
      layout.dense.shards > 1 || layout.experts.shards > 1 || job.offload.optimizer || job.offload.weights;
  return job.offload.activations || (job.zero >= 2 && moves);
}

Seconds PassPlanner::kernel_time(int rank_class, std::span<const int> kinds, bool backward) const {
  const auto& [blocks, slowdown] = speeds_[rank_class];
  Seconds time;
  for (const int kind : kinds) time += work_of(blocks->kinds[kind], backward).kernels;
  return time * slowdown;
}

const PassPlan& PassPlanner::plan(const Pass& pass) {
  const bool last = pass.backward && pass.micro_batch + pass.count == layout_.pipeline.micro_batches;
  const bool each = moves_every_micro_batch(job_, layout_);
  Role role{.backward = pass.backward,
            .count = pass.count,
            .gathers = job_.zero == 3 ? each : job_.zero > 0 && !pass.backward && pass.micro_batch == 0,
            .scatters = last || (pass.backward && job_.zero >= 2 && each),
            .finishes = last,
            .receives = pass.chunk != (pass.backward ? layout_.pipeline.chunks() - 1 : 0)};
  const auto [entry, added] = plans_.try_emplace({pass.chunk, role});
  PassPlan& plan = entry->second;
  if (!added) return plan;

  Seconds exposed;
  for (const std::vector<int>& kinds : cut(pass, role)) {
    exposed += total_time(plan.segments.emplace_back(segment(kinds, role)).exposed);
    role.receives = false;
  }
  const std::vector<int>& kinds = blocks_.chunks[pass.chunk];
  const auto count = static_cast<double>(pass.count);
  Seconds launching;
  for (const int kind : kinds) launching += work_of(blocks_.kinds[kind], pass.backward).host * count;
  // The host launches kernels ahead of the GPU, so the GPU waits only when launching takes longer than running, or
  // nearly as long.
  plan.host = streams_.timed("waiting for launches", Part::host, [&](int c) {
    const Seconds busy = kernel_time(c, kinds, pass.backward) * count + exposed;
    const auto [shorter, longer] = std::minmax(busy, launching);
    if (shorter == Seconds{}) return longer - busy;
    const Seconds idle = longer - busy + shorter * (shorter / longer) * job_.software.host_stall;
    return idle > busy / 1000 ? idle : Seconds{};  // less is not worth an operation
  });
  return plan;
}

std::vector<std::vector<int>> PassPlanner::cut(const Pass& pass, const Role& role) const {
  std::vector<int> kinds = blocks_.chunks[pass.chunk];
  if (pass.backward) std::ranges::reverse(kinds);
  const bool shared = layout_.data * job_.parallel.context > 1 || layout_.experts.shards * layout_.experts.copies > 1;
  const bool overlaps = job_.overlap.data && (shared || job_.offload.optimizer) && (role.gathers || role.scatters);
  if (!overlaps && !moves_every_micro_batch(job_, layout_)) return {kinds};

  std::vector<std::vector<int>> buckets;
  Bytes filled = job_.software.bucket;
  for (const int kind : kinds) {
    if (filled >= job_.software.bucket || job_.offload.activations) {
      buckets.emplace_back();
      filled = {};
    }
    buckets.back().push_back(kind);
    const Block& block = blocks_.kinds[kind];
    filled += job_.zero == 3 ? block.dense.bytes + block.experts.bytes
                             : gradient_width(job_) * (block.dense.trained + block.experts.trained);
  }
  if (buckets.empty()) buckets.emplace_back();
  return buckets;
}

const Segment& PassPlanner::segment(const std::vector<int>& kinds, const Role& role) {
  const auto [entry, added] = segments_.try_emplace({kinds, role});
  Segment& segment = entry->second;
  if (!added) return segment;
  add_activation_traffic(segment, kinds, role);
  add_replica_traffic(segment, kinds, role);
  add_model_traffic(segment, kinds, role);
  for (auto* tasks : {&segment.fetch, &segment.exposed, &segment.hidden, &segment.reduce}) std::erase(*tasks, nullptr);

  const Seconds beside = job_.overlap.data ? total_time(segment.fetch) + total_time(segment.reduce) : Seconds{};
  segment.kernels = streams_.timed(role.backward ? "backward" : "forward", Part::compute, [&](int c) {
    const Seconds alone = kernel_time(c, kinds, role.backward) * static_cast<double>(role.count);
    return alone + std::min(alone, beside) * job_.software.interference;
  });
  return segment;
}

const StageTask* PassPlanner::one_message(std::string_view activity, const Message& message) {
  const bool host = joins_host(message.group);
  return streams_.transfers(activity, host ? Part::offload : Part::data, host ? "offload" : "data", {{{message}}});
}

void PassPlanner::add_activation_traffic(Segment& segment, const std::vector<int>& kinds, const Role& role) {
  using Op = CollectiveOp;
  Bytes kept;
  for (const int kind : kinds) kept += blocks_.kinds[kind].kept;
  if (job_.offload.activations && role.backward) {
    segment.reload = one_message("activations from host", {GroupKind::from_host, Op::send_recv, kept});
  } else if (job_.offload.activations) {
    segment.store = one_message("activations to host", {GroupKind::to_host, Op::send_recv, kept});
  }
}

void PassPlanner::add_replica_traffic(Segment& segment, const std::vector<int>& kinds, const Role& role) {
  using Op = CollectiveOp;
  for (const bool experts : {false, true}) {
    const Weights weights = blocks_.weights_of(kinds, experts);
    const int shards = (experts ? layout_.experts : layout_.dense).shards;
    const GroupKind shard_group = experts ? GroupKind::expert_shards : GroupKind::shards;
    const GroupKind copy_group = experts ? GroupKind::expert_copies : GroupKind::copies;
    const Bytes gathered = job_.zero == 3 ? weights.bytes : value_width(job_) * weights.trained;
    const Bytes gradients = gradient_width(job_) * weights.trained;
    if (role.gathers && job_.offload.weights) {
      segment.fetch.push_back(
          one_message("weights from host", {GroupKind::from_host, Op::send_recv, gathered / shards}));
    }
    if (role.gathers)
      segment.fetch.push_back(one_message("weight all-gather", {shard_group, Op::all_gather, gathered}));
    if (role.scatters) {
      segment.reduce.push_back(one_message("gradient reduce-scatter", {shard_group, Op::reduce_scatter, gradients}));
    }
    if (role.finishes) {
      segment.reduce.push_back(one_message("gradient all-reduce", {copy_group, Op::all_reduce, gradients / shards}));
    }
    if (role.scatters && job_.offload.optimizer) {
      segment.reduce.push_back(
          one_message("gradients to host", {GroupKind::to_host, Op::send_recv, gradients / shards}));
    }
  }
}

void PassPlanner::add_model_traffic(Segment& segment, const std::vector<int>& kinds, const Role& role) {
  std::map<int, double> repeats;
  for (const int kind : kinds) repeats[kind] += static_cast<double>(role.count);
  std::vector<Message> messages;
  Seconds imbalance;
  for (const auto& [kind, times] : repeats) {
    const Work& work = work_of(blocks_.kinds[kind], role.backward);
    imbalance += work.imbalance * times;
    for (const Message& one : work.messages) {
      messages.push_back({one.group, one.op, one.size, one.count * times, one.overlappable * times});
    }
  }
  if (role.receives && !job_.parallel.sequence) {
    // Each tensor rank received only its slice of the activations.
    messages.push_back({GroupKind::tensor, CollectiveOp::all_gather, blocks_.boundary * job_.parallel.tensor});
  }

  for (const ModelTraffic& traffic : model_traffic) {
    std::vector<MessageShare> exposed;
    std::vector<MessageShare> hidden;
    double efficiency = job_.software.overlap_efficiency;
    if (traffic.group == GroupKind::tensor && streams_.crosses_network(GroupKind::tensor)) {
      efficiency = std::min(efficiency, tensor_overlap_over_network);
    }
    for (const Message& message : messages) {
      const Seconds time = message.group == traffic.group ? streams_.time_of(message) : Seconds{};
      if (time == Seconds{}) continue;
      const double share = std::min(1.0, message.overlappable / time) * efficiency;
      exposed.push_back({message, 1 - share});
      hidden.push_back({message, share});
      if (message.group == GroupKind::expert) imbalance += time * (job_.expert_imbalance - 1);
    }
    segment.exposed.push_back(streams_.transfers(traffic.activity, traffic.part, "compute", exposed));
    segment.hidden.push_back(streams_.transfers(traffic.activity, traffic.part, traffic.stream, hidden));
  }
  segment.exposed.push_back(
      streams_.timed("waiting for busy experts", Part::straggler, [&](int) { return imbalance; }));
}

}  // namespace clustersim
