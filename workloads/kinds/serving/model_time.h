#pragma once

#include <memory>

#include "workloads/kinds/serving/batch_shape.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// The tokens that the tensor groups pass from layer to layer.
struct GroupTokens {
  double busiest = 0, mean = 0;
};

// What each GPU of a pipeline stage does in one iteration.
struct StageWork {
  Seconds compute;
  Seconds launching;  // by the host, of the kernels that no CUDA graph holds
  GroupTokens tokens;
};

// The kernel times of a model in one layout on one type of GPU. Replicas that are alike share one.
class ModelTime {
 public:
  virtual ~ModelTime() = default;
  virtual StageWork work(int stage, const BatchShape& shape) = 0;
  virtual GroupTokens tokens(const BatchShape& /*shape*/) const { return {}; }
  // The share of its power above idle that a stage's GPU draws while it computes such an iteration in this time.
  virtual double draw(const BatchShape& /*shape*/, Seconds /*compute*/) const { return 1; }
};

std::unique_ptr<ModelTime> transformer_time(const ServingWorkload& service, const ReplicaPool& pool,
                                            const BatchLimits& limits, const Gpu& gpu);
std::unique_ptr<ModelTime> layer_list_time(const ServingWorkload& service, const Gpu& gpu);

}  // namespace clustersim
