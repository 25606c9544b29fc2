#include "workloads/kinds/serving/replica_traffic.h"

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "sim/error.h"
#include "workloads/kinds/serving/model_slice.h"
#include "workloads/performance/collectives/communicator.h"
#include "workloads/steps/folding.h"

namespace clustersim {
namespace {

// Engines have their own all-reduce for GPUs that read each other's memory directly. It takes one kernel and no
// protocol's steps, so its latency does not grow with the group. On PCIe they use it only between two GPUs.
enum class Reach : std::uint8_t { none, pcie, peer_links };

Reach direct_reach(const Cluster& cluster, std::span<const GpuId> group) {
  const auto is_peer = [&](GpuId other) { return cluster.path(group.front(), other).kind == PathClass::peer; };
  if (std::ranges::all_of(group.subspan(1), is_peer)) return Reach::peer_links;
  const Path path = cluster.path(group.front(), group.back());
  return group.size() == 2 && path.kind != PathClass::network && !path.through_host ? Reach::pcie : Reach::none;
}

Transfer serving_all_reduce(const World& world, const ServingSoftware& software, Communicator& group, Reach reach,
                            Bytes size) {
  Transfer library = group.plan(CollectiveOp::all_reduce, size).transfer;
  if (reach == Reach::none || !software.all_reduce_latency) return library;
  const auto capacities = world.cluster.capacities();
  const std::optional<double> on_pcie = reach == Reach::pcie ? software.pcie_all_reduce_efficiency : std::nullopt;
  // It moves the bytes of a ring, at a share of the rate that a ring reaches on a large buffer.
  constexpr Bytes large{1 << 30};
  Transfer own = group.plan(CollectiveOp::all_reduce, large, "ring").transfer;
  own.bytes *= size / large;
  own.limit =
      std::min(own.limit, rate_alone(*own.demand, capacities)) * on_pcie.value_or(software.all_reduce_efficiency);
  own.latency = *software.all_reduce_latency;
  constexpr Bytes largest_buffer{8 << 20};
  const bool preferred = on_pcie || time_alone(own, capacities) < time_alone(library, capacities);
  return size <= largest_buffer && preferred ? own : library;
}

// How often an iteration passes through each kind of traffic on a stage, with the layers that propose tokens.
struct TrafficRepeats {
  double all_reduces = 0, expert_layers = 0;

  void add(const std::vector<LikeLayers>& layers, double passes) {
    for (const auto& [shard, count] : layers) {
      all_reduces += passes * count * shard.all_reduces;
      if (shard.expert_parameters > 0) expert_layers += passes * count;
    }
  }
};

// The all-reduces of a stage's tensor groups, which run at once.
Channel::Plan all_reduce_plan(const World& world, const ServingSoftware& software, std::span<const GpuId> gpus,
                              int tensor, Bytes token_bytes) {
  struct Groups {
    std::vector<Communicator> communicators;
    Reach reach = Reach::peer_links;
    TransferMerger merger;
  };
  const auto groups = std::make_shared<Groups>();
  for (std::size_t first = 0; first < gpus.size(); first += tensor) {
    const std::span<const GpuId> group = gpus.subspan(first, tensor);
    groups->communicators.emplace_back(world.cluster, world.collectives, std::vector(group.begin(), group.end()));
    groups->reach = std::min(groups->reach, direct_reach(world.cluster, group));
  }
  return [&world, &software, groups, token_bytes](double tokens) {
    std::vector<Transfer> parts;
    parts.reserve(groups->communicators.size());
    for (Communicator& group : groups->communicators) {
      parts.push_back(serving_all_reduce(world, software, group, groups->reach, token_bytes * tokens));
    }
    Transfer all = groups->merger.merge(parts);
    all.latency += software.all_reduce_wait;
    return all;
  };
}

// A collective of a layer of experts, and its size for each token of a group.
struct ExpertTrip {
  CollectiveOp op;
  Bytes token_bytes;
};

// To the experts, and back.
std::array<ExpertTrip, 2> expert_trips(const Cluster& cluster, const ModelSlice& slice, std::span<const GpuId> gpus,
                                       Dispatch dispatch) {
  const Transformer& model = slice.model;
  const Bytes wide = width(slice.formats.unquantized) * routed_width(model);
  if (dispatch == Dispatch::all_gather) {
    const Bytes all = wide * slice.layout.data;
    return {{{CollectiveOp::all_gather, all}, {CollectiveOp::reduce_scatter, all}}};
  }
  std::set<int> domains;
  for (const GpuId gpu : gpus) domains.insert(cluster.domain_of(gpu));
  const bool deepep = dispatch == Dispatch::deepep;
  const double copies =
      deepep ? deepep_copies(model, slice.layout.expert, static_cast<int>(domains.size())) : model.top_k;
  const double sent = copies / slice.layout.tensor;  // the GPUs of a tensor group share its tokens
  const Bytes out =
      deepep ? deepep_width(slice.formats.arithmetic(slice.formats.quantized)) * routed_width(model) : wide;
  return {{{CollectiveOp::all_to_all, out * sent}, {CollectiveOp::all_to_all, wide * sent}}};
}

}  // namespace

Dispatch dispatch_in(const Cluster& cluster, const ServingSoftware& software, const ReplicaGpus& replica) {
  const ServingLayout& layout = replica.layout;
  const bool can_run = can_run_deepep(cluster, cluster.server(cluster.node_of(replica.gpus.front())), layout.expert);
  if (layout.dispatch == Dispatch::deepep && !can_run) {
    throw InputError(
        "DeepEP needs NVLink or xGMI between all of a server's GPUs, and RDMA between servers. Use 'parallel.dispatch: "
        "all-to-all'.");
  }
  const Dispatch usual = layout.is_wide() ? Dispatch::deepep : software.dispatch;
  const bool possible = layout.expert == layout.stage_gpus() && (usual != Dispatch::deepep || can_run);
  return layout.dispatch.value_or(possible ? usual : Dispatch::all_gather);
}

Transfer send_between(const World& world, std::span<const GpuId> from, std::span<const GpuId> to, Bytes size) {
  const std::size_t connections = std::max(from.size(), to.size());
  std::vector<Transfer> parts;
  parts.reserve(connections);
  for (std::size_t index = 0; index < connections; ++index) {
    parts.push_back(plan_send(world.cluster, world.collectives, from[index * from.size() / connections],
                              to[index * to.size() / connections], size / static_cast<double>(connections)));
  }
  return TransferMerger().merge(parts);
}

std::vector<StageChannel> stage_channels(const World& world, const ServingWorkload& service, const ReplicaGpus& replica,
                                         int stage, Sender& sender, int stream) {
  std::vector<StageChannel> channels;
  const ServingLayout& layout = replica.layout;
  if (layout.gpus() == 1) return channels;
  const std::span<const GpuId> gpus = replica.of_stage(stage);
  const ModelSlice slice = stage_slice(service, layout, stage, world.cluster.gpu(gpus.front()));
  const Bytes token_bytes = width(slice.formats.unquantized) * slice.model.hidden;
  TrafficRepeats repeats;
  repeats.add(slice.layers, 1);
  if (const int layers = service.draft_layers(); layers > 0 && stage + 1 == layout.pipeline) {
    repeats.add(layer_shards(slice.model, slice.model.layers - layers, layers), service.speculated_tokens());
  }

  if (layout.tensor > 1) {
    const Channel::Plan plan = all_reduce_plan(world, service.software, gpus, layout.tensor, token_bytes);
    channels.push_back({Channel(sender, stream, repeats.all_reduces, plan)});
  }

  // Within one tensor group every GPU has every token already, and the all-reduce gathers the experts' outputs.
  if (layout.data > 1 && repeats.expert_layers > 0) {
    Communicator experts(world.cluster, world.collectives, std::vector(gpus.begin(), gpus.end()));
    const Dispatch dispatch = dispatch_in(world.cluster, service.software, replica);
    const auto tokens = dispatch == Dispatch::all_gather ? &GroupTokens::mean : &GroupTokens::busiest;
    for (const ExpertTrip& trip : expert_trips(world.cluster, slice, gpus, dispatch)) {
      const auto plan = [&](double count) { return experts.plan(trip.op, trip.token_bytes * count).transfer; };
      channels.push_back({Channel(sender, stream, repeats.expert_layers, plan), tokens, true});
    }
  }

  if (stage + 1 < layout.pipeline) {
    std::shared_ptr<const Demand> demand;  // the same at every size
    const auto plan = [&](double tokens) {
      Transfer transfer = send_between(world, gpus, replica.of_stage(stage + 1),
                                       token_bytes * slice.model.residual_streams * tokens * layout.data);
      if (!demand) demand = transfer.demand;
      transfer.demand = demand;
      return transfer;
    };
    channels.push_back({Channel(sender, stream, 1, plan)});
  }
  return channels;
}

}  // namespace clustersim
