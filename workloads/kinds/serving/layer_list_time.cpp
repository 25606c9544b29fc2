#include <map>
#include <utility>

#include "workloads/kinds/serving/model_time.h"

namespace clustersim {
namespace {

// For inference, a batch norm folds into the weights of the convolution before it, whose kernel also applies the
// activation and the residual. Quantized convolutions then pass each other narrow values.
std::vector<Layer> compiled(const std::vector<Layer>& layers) {
  std::vector<Layer> kept;
  bool after_convolution = false;
  for (Layer layer : layers) {
    const bool convolves = layer.op == LayerOp::convolution;
    if (std::exchange(after_convolution, convolves) && layer.op == LayerOp::elementwise) continue;
    const Precision precision = compute_precision(layer.precision.value_or(Precision::bf16));
    if (convolves) layer.bytes *= width(precision) / unquantized_width(precision);
    kept.push_back(std::move(layer));
  }
  return kept;
}

// One iteration serves a batch from start to end: a classifier's pass, or a generator's encoders and all its steps.
class LayerListTime : public ModelTime {
 public:
  LayerListTime(const ServingWorkload& service, const Gpu& gpu)
      : software_(running_on(gpu, service.software)),
        gpu_(driven_by(software_, gpu)),
        passes_(passes(std::get<LayerList>(service.model.shape), service.requests.media, service.weights)) {
    // These frameworks have no attention kernels of their own for each architecture.
    gpu_.architecture.attention_efficiency *= gpu_.architecture.portable_attention_speed;
    // A denoiser's group norms depend on their input, so they cannot be folded.
    const bool denoises = std::get<LayerList>(service.model.shape).media.denoising_steps.has_value();
    if (software_.compiles && !denoises) passes_.step = compiled(passes_.step);
  }

  StageWork work(int /*stage*/, const BatchShape& shape) override {
    const auto [known, is_new] = by_batch_.try_emplace(shape.sequences());
    if (is_new) {
      add(known->second, passes_.once, shape.sequences(), 1);
      add(known->second, passes_.step, shape.sequences() * passes_.guidance, passes_.steps);
    }
    return known->second;
  }

 private:
  void add(StageWork& work, const std::vector<Layer>& layers, double batch, double times) const {
    for (const Layer& layer : layers) {
      const double slowdown = layer.op == LayerOp::elementwise ? software_.elementwise_traffic : 1;
      work.compute += forward_time(gpu_, layer, batch) * slowdown * times;
      work.launching += software_.kernel_launch * times * layer.kernels * layer.repeat;
    }
  }

  ServingSoftware software_;
  Gpu gpu_;
  Passes passes_;
  std::map<double, StageWork> by_batch_;
};

}  // namespace

std::unique_ptr<ModelTime> layer_list_time(const ServingWorkload& service, const Gpu& gpu) {
  return std::make_unique<LayerListTime>(service, gpu);
}

}  // namespace clustersim
