#pragma once

#include <string>
#include <vector>

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/read_keys.h"
#include "workloads/performance/collectives/communicator.h"

namespace clustersim {

inline std::vector<GpuId> first_gpus(int count, int stride = 1) {
  std::vector<GpuId> gpus(count);
  for (int i = 0; i < count; ++i) gpus[i] = i * stride;
  return gpus;
}

// A cluster, from the YAML of a scenario's `cluster` key, and NCCL.
struct CollectiveBench {
  explicit CollectiveBench(const std::string& yaml, const char* calibration = "none", std::uint64_t seed = 1)
      : cluster(read_yaml<ClusterSpec>(yaml, calibration), seed),
        library(read_catalog<CollectiveLibrary>("collectives", "nccl", calibration)) {}

  // No ranks stands for all GPUs.
  CollectivePlan plan(CollectiveOp op, const std::string& algorithm = "auto", std::vector<GpuId> ranks = {},
                      double bytes = 1e9) const {
    if (ranks.empty()) ranks = first_gpus(cluster.gpu_count());
    return Communicator(cluster, library, std::move(ranks)).plan(op, Bytes{bytes}, algorithm);
  }
  double seconds(const Transfer& transfer) const { return time_alone(transfer, cluster.capacities()).value; }
  // Of 1 GB, so that a rate in GB/s gives the time by division.
  double seconds(CollectiveOp op, const std::string& algorithm = "auto", std::vector<GpuId> ranks = {}) const {
    return seconds(plan(op, algorithm, std::move(ranks)).transfer);
  }
  double bytes_on(Tier tier, const Transfer& transfer) const {
    double connections = 0;
    for (const auto& [link, weight] : *transfer.demand) {
      if (cluster.trunk_tiers()[link] == static_cast<int>(tier)) connections += weight;
    }
    return connections * transfer.bytes.value;
  }

  Cluster cluster;
  CollectiveLibrary library;
};

}  // namespace clustersim
