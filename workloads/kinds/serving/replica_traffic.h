#pragma once

#include <span>
#include <vector>

#include "workloads/job/world.h"
#include "workloads/kinds/serving/channel.h"
#include "workloads/kinds/serving/model_time.h"

namespace clustersim {

struct ReplicaGpus {
  ServingLayout layout;
  std::span<const GpuId> gpus;

  std::span<const GpuId> of_stage(int stage) const {
    const auto each = static_cast<std::size_t>(layout.stage_gpus());
    return gpus.subspan(stage * each, each);
  }
};

// How the replica's tokens reach their experts. Throws InputError when its `dispatch` cannot run on these GPUs.
Dispatch dispatch_in(const Cluster& cluster, const ServingSoftware& software, const ReplicaGpus& replica);

struct StageChannel {
  Channel channel;
  double GroupTokens::* tokens = &GroupTokens::busiest;  // those that its size follows
  bool to_experts = false;

  RouteSend at(const GroupTokens& groups) const { return channel.at(groups.*tokens); }
};

// What a pipeline stage sends in each iteration: all-reduces, tokens to experts and back, and its output to the next.
std::vector<StageChannel> stage_channels(const World& world, const ServingWorkload& service, const ReplicaGpus& replica,
                                         int stage, Sender& sender, int stream);

// Over as many connections as the larger side has GPUs, which share `size` evenly.
Transfer send_between(const World& world, std::span<const GpuId> from, std::span<const GpuId> to, Bytes size);

}  // namespace clustersim
