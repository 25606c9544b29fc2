#include <map>

#include "workloads/kinds/serving/model_time.h"

namespace clustersim {
namespace {

// One iteration serves a batch from start to end: a classifier's pass, or a generator's encoders and all its steps.
class LayerListTime : public ModelTime {
 public:
  LayerListTime(const ServingWorkload& service, const Gpu& gpu)
      : gpu_(driven_by(service.software, gpu)),
        software_(service.software),
        passes_(passes(std::get<LayerList>(service.model.shape), service.requests.media, service.weights)) {
    // These frameworks have no attention kernels of their own for each architecture.
    gpu_.architecture.attention_efficiency *= gpu_.architecture.portable_attention_speed;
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
      work.kernels += times * layer.kernels * layer.repeat;
    }
  }

  Gpu gpu_;
  const ServingSoftware& software_;
  Passes passes_;
  std::map<double, StageWork> by_batch_;
};

}  // namespace

std::unique_ptr<ModelTime> layer_list_time(const ServingWorkload& service, const Gpu& gpu) {
  return std::make_unique<LayerListTime>(service, gpu);
}

}  // namespace clustersim
