#include "workloads/kinds/serving/replica_traffic.h"

#include <algorithm>
#include <memory>

#include "workloads/performance/collectives/communicator.h"
#include "workloads/steps/folding.h"

namespace clustersim {
namespace {

// Engines have their own all-reduce for GPUs that read each other's memory directly. It takes one kernel and no
// protocol's steps, so its latency does not grow with the group. On PCIe they use it only between two GPUs.
bool has_direct_all_reduce(const Cluster& cluster, std::span<const GpuId> group) {
  return std::ranges::all_of(group.subspan(1), [&](GpuId other) {
    const Path path = cluster.path(group.front(), other);
    return path.kind == PathClass::peer || (group.size() == 2 && path.kind != PathClass::network && !path.through_host);
  });
}

Transfer serving_all_reduce(const World& world, const ServingSoftware& software, Communicator& group, bool direct,
                            Bytes size) {
  Transfer library = group.plan(CollectiveOp::all_reduce, size).transfer;
  if (!direct || !software.all_reduce_latency) return library;
  const auto capacities = world.cluster.capacities();
  // It moves the bytes of a ring, at a share of the rate that a ring reaches on a large buffer.
  constexpr Bytes large{1 << 30};
  Transfer own = group.plan(CollectiveOp::all_reduce, large, "ring").transfer;
  own.bytes *= size / large;
  own.limit = std::min(own.limit, rate_alone(*own.demand, capacities)) * software.all_reduce_efficiency;
  own.latency = *software.all_reduce_latency;
  constexpr Bytes largest_buffer{8 << 20};
  return size <= largest_buffer && time_alone(own, capacities) < time_alone(library, capacities) ? own : library;
}

}  // namespace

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

std::vector<Channel> stage_channels(const World& world, const ServingWorkload& service, const ReplicaGpus& replica,
                                    int stage, Sender& sender, int stream) {
  std::vector<Channel> channels;
  const ServingLayout& layout = replica.layout;
  if (layout.gpus() == 1) return channels;
  const auto& model = std::get<Transformer>(service.model.shape);
  const LayerRange layers = stage_layers(model, stage, layout.pipeline);
  const std::span<const GpuId> gpus = replica.of_stage(stage);
  const Bytes token_bytes = unquantized_width(service.weights) * model.hidden;

  if (layout.tensor > 1) {
    std::vector<Communicator> groups;
    bool direct = true;
    for (std::size_t first = 0; first < gpus.size(); first += layout.tensor) {
      const std::span<const GpuId> group = gpus.subspan(first, layout.tensor);
      groups.emplace_back(world.cluster, world.collectives, std::vector(group.begin(), group.end()));
      direct = direct && has_direct_all_reduce(world.cluster, group);
    }
    TransferMerger merger;
    channels.emplace_back(sender, stream, 2 * layers.count, [&](double tokens) {
      std::vector<Transfer> parts;
      parts.reserve(groups.size());
      for (Communicator& group : groups) {
        parts.push_back(serving_all_reduce(world, service.software, group, direct, token_bytes * tokens));
      }
      Transfer all = merger.merge(parts);
      all.latency += service.software.all_reduce_wait;
      return all;
    });
  }

  // Within one tensor group every GPU has every token already, and the all-reduce gathers the experts' outputs.
  int expert_layers = 0;
  for (int layer = 0; layer < layers.count; ++layer) expert_layers += has_experts(model, layers.first + layer) ? 1 : 0;
  if (layout.data > 1 && expert_layers > 0) {
    Communicator experts(world.cluster, world.collectives, std::vector(gpus.begin(), gpus.end()));
    channels.emplace_back(sender, stream, 2 * expert_layers, [&](double tokens) {
      return experts.plan(CollectiveOp::all_to_all, token_bytes * tokens * model.top_k / layout.tensor).transfer;
    });
  }

  if (stage + 1 < layout.pipeline) {
    std::shared_ptr<const Demand> demand;  // the same at every size
    channels.emplace_back(sender, stream, 1, [&](double tokens) {
      Transfer transfer = send_between(world, gpus, replica.of_stage(stage + 1), token_bytes * tokens * layout.data);
      if (!demand) demand = transfer.demand;
      transfer.demand = demand;
      return transfer;
    });
  }
  return channels;
}

}  // namespace clustersim
