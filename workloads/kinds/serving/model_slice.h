#pragma once

#include <optional>
#include <vector>

#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// The formats of a model's weights, as the service runs it on one type of GPU.
struct WeightFormats {
  Precision quantized, unquantized;  // activations take the second
  bool weights_only;
  PeakFlops flops;

  Precision of(const Projection& projection) const {
    return projection.quantized ? projection.format.value_or(quantized) : unquantized;
  }
  // What such weights are multiplied in: 16 bits where they are only unpacked.
  Precision arithmetic(Precision stored) const {
    const bool unpacked = (weights_only && stored == quantized) || flops.at(stored) <= FlopRate{};
    return unpacked ? unquantized : compute_precision(stored);
  }
};

// What one GPU holds of a transformer: a pipeline stage's layers, or those that propose tokens.
struct ModelSlice {
  Transformer model;  // with the redundant experts among its own
  ServingLayout layout;
  WeightFormats formats;
  std::vector<LikeLayers> layers;
  std::optional<Projection> output;
  Bytes weights;
};

// Whether what a model says of its checkpoint holds for a job with these weights. If not, the job's precision wins.
bool describes_checkpoint(const Quantization& stated, Precision weights);
Quantization served_quantization(const Transformer& model, Precision weights);

ModelSlice stage_slice(const ServingWorkload& service, const ServingLayout& layout, int stage, const Gpu& gpu);

// On each GPU of the last stage: a whole draft model, or the model's own prediction layers.
std::optional<ModelSlice> draft_slice(const ServingWorkload& service, const ServingLayout& layout, const Gpu& gpu);

}  // namespace clustersim
