#include "workloads/kinds/training/segments.h"

#include <algorithm>

#include "workloads/kinds/training/dispatch.h"

namespace clustersim {
namespace {

// By PassPhase.
constexpr std::array<std::string_view, 4> phase_names{"forward", "backward", "input gradients", "weight gradients"};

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
  return job.offload.activations || (layout.zero_between_passes >= 2 && moves);
}

// The host launches kernels ahead of the GPU, so the GPU waits only when launching takes longer than running, or nearly
// as long.
Seconds launch_wait(const TrainingSoftware& software, Seconds busy, Seconds launching) {
  const auto [shorter, longer] = std::minmax(busy, launching);
  if (shorter == Seconds{}) return longer - busy;
  const Seconds idle = longer - busy + shorter * (shorter / longer) * software.host_stall;
  return idle > busy / 1000 ? idle : Seconds{};  // less is not worth an operation
}

double overlap_efficiency(const TrainingSoftware& software, GroupKind kind, int domains) {
  const bool over_network = kind == GroupKind::tensor && domains > 1;
  return std::min(software.overlap_efficiency, over_network ? tensor_overlap_over_network : 1);
}

Seconds PassPlanner::kernel_time(int rank_class, std::span<const int> kinds, PassPhase phase) const {
  const auto& [blocks, slowdown] = speeds_[rank_class];
  Seconds time;
  for (const int kind : kinds) time += blocks->kinds[kind].work(phase).kernels * blocks->kinds[kind].share(phase);
  return time * slowdown;
}

const PassPlan& PassPlanner::plan(const Pass& pass) {
  const bool forward = pass.phase == PassPhase::forward;
  const bool uses_weights = pass.phase != PassPhase::weight_gradient;
  const int zero = moves_every_micro_batch(job_, layout_) ? layout_.zero_between_passes : std::min(job_.zero, 1);
  Role role{.phase = pass.phase,
            .count = pass.count,
            .gathers = zero == 3 ? uses_weights : zero > 0 && pass.first,
            .scatters = pass.last || (zero >= 2 && !forward && pass.phase != PassPhase::input_gradient),
            .finishes = pass.last,
            .receives = uses_weights && pass.chunk != (forward ? 0 : layout_.pipeline.chunks() - 1)};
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
  for (const int kind : kinds) {
    launching += blocks_.kinds[kind].work(pass.phase).host * blocks_.kinds[kind].share(pass.phase) * count;
  }
  plan.host = streams_.timed("waiting for launches", Part::host, [&](int c) {
    return launch_wait(job_.software, kernel_time(c, kinds, pass.phase) * count + exposed, launching);
  });
  return plan;
}

std::vector<std::vector<int>> PassPlanner::cut(const Pass& pass, const Role& role) const {
  std::vector<int> kinds = blocks_.chunks[pass.chunk];
  if (pass.phase != PassPhase::forward) std::ranges::reverse(kinds);
  const bool shared = layout_.data * job_.parallel.context > 1 || layout_.experts.shards * layout_.experts.copies > 1;
  const bool overlaps = job_.overlap.data && (shared || job_.offload.optimizer) && (role.gathers || role.scatters);
  if (!overlaps && !moves_every_micro_batch(job_, layout_)) return {kinds};

  std::vector<std::vector<int>> buckets;
  // A long ring cuts a bucket into many pieces, and small pieces are slow.
  const Bytes bucket =
      std::max(job_.software.bucket, job_.software.bucket_per_replica * layout_.data * job_.parallel.context);
  Bytes filled = bucket;
  for (const int kind : kinds) {
    if (filled >= bucket || job_.offload.activations) {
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
  const Seconds hidden_experts =
      role.phase == PassPhase::weight_gradient ? Seconds{} : add_model_traffic(segment, kinds, role);
  for (auto* tasks : {&segment.fetch, &segment.exposed, &segment.hidden, &segment.reduce}) std::erase(*tasks, nullptr);

  Seconds beside = hidden_experts;
  if (blocks_.recipe.overlaps_gather) beside += total_time(segment.fetch);
  if (job_.overlap.data) beside += total_time(segment.reduce);
  segment.kernels = streams_.timed(phase_names[static_cast<std::size_t>(role.phase)], Part::compute, [&](int c) {
    const Seconds alone = kernel_time(c, kinds, role.phase) * static_cast<double>(role.count);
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
  if (!job_.offload.activations || role.phase == PassPhase::weight_gradient) return;
  Bytes kept;
  for (const int kind : kinds) kept += blocks_.kinds[kind].activations.kept;
  if (role.phase != PassPhase::forward) {
    segment.reload = one_message("activations from host", {GroupKind::from_host, Op::send_recv, kept});
  } else {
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

Seconds PassPlanner::add_model_traffic(Segment& segment, const std::vector<int>& kinds, const Role& role) {
  std::map<int, double> repeats;
  for (const int kind : kinds) repeats[kind] += static_cast<double>(role.count);
  std::vector<Message> messages;
  Seconds imbalance;
  for (const auto& [kind, times] : repeats) {
    const Work& work = blocks_.kinds[kind].work(role.phase);
    imbalance += work.imbalance * times;
    for (Message message : work.messages) {
      message.count *= times;
      message.overlappable *= times * blocks_.kinds[kind].share(role.phase);
      messages.push_back(as_dispatched(message, job_, blocks_.recipe, streams_.domains(message.group)));
    }
  }
  if (role.receives && !job_.parallel.sequence) {
    // Each tensor rank received only its slice of the activations.
    messages.push_back({GroupKind::tensor, CollectiveOp::all_gather, blocks_.boundary * job_.parallel.tensor});
  }

  Seconds hidden_experts;
  for (const ModelTraffic& traffic : model_traffic) {
    std::vector<MessageShare> exposed;
    std::vector<MessageShare> hidden;
    const double efficiency = overlap_efficiency(job_.software, traffic.group, streams_.domains(traffic.group));
    for (const Message& message : messages) {
      const Seconds time = message.group == traffic.group ? streams_.time_of(message) : Seconds{};
      if (time == Seconds{}) continue;
      const double share = std::min(1.0, message.overlappable / time) * efficiency;
      exposed.push_back({message, 1 - share});
      hidden.push_back({message, share});
      if (message.group != GroupKind::expert) continue;
      imbalance += time * (job_.expert_imbalance - 1);
      hidden_experts += time * share;
    }
    segment.exposed.push_back(streams_.transfers(traffic.activity, traffic.part, "compute", exposed));
    segment.hidden.push_back(streams_.transfers(traffic.activity, traffic.part, traffic.stream, hidden));
  }
  segment.exposed.push_back(
      streams_.timed("waiting for busy experts", Part::straggler, [&](int) { return imbalance; }));
  return hidden_experts;
}

}  // namespace clustersim
