#pragma once

#include <memory>

#include "workloads/kinds/serving/batch_shape.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// What each GPU of a pipeline stage does in one iteration.
struct StageWork {
  Seconds compute;
  double kernels = 0;
  double tokens = 0;  // as `group_tokens` gives them
};

// The kernel times of a model in one layout on one type of GPU. Replicas that are alike share one.
class ModelTime {
 public:
  virtual ~ModelTime() = default;
  virtual StageWork work(int stage, const BatchShape& shape) = 0;
  // The share of its power above idle that a stage's GPU draws while it computes such an iteration in this time.
  virtual double draw(const BatchShape& /*shape*/, Seconds /*compute*/) const { return 1; }
};

// The GPU as this software's kernels drive it.
Gpu driven_by(const ServingSoftware& software, Gpu gpu);

// The tokens that the busiest tensor group passes from layer to layer.
double group_tokens(const BatchShape& shape, const ServingLayout& layout, int speculated);

// Both keep references to `service`.
std::unique_ptr<ModelTime> transformer_time(const ServingWorkload& service, const ServingLayout& layout,
                                            const Gpu& gpu);
std::unique_ptr<ModelTime> layer_list_time(const ServingWorkload& service, const Gpu& gpu);

}  // namespace clustersim
