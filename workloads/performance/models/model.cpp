#include "workloads/performance/models/model.h"

#include <fmt/core.h>

namespace clustersim {

double parameters(const Model& model) {
  return std::visit([](const auto& shape) { return parameters(shape); }, model.shape);
}

std::vector<std::string> warnings(const Model& model) {
  const auto* transformer = std::get_if<Transformer>(&model.shape);
  if (transformer == nullptr) return {};
  std::vector<std::string> found;
  if (transformer->other_parameters > 0 && transformer->other_parameters >= 0.01 * parameters(model)) {
    found.push_back(
        fmt::format("The model's {} parameters include {} outside its language model, such as a vision tower. They "
                    "take memory, but only the language model is timed.",
                    human(parameters(model)), human(transformer->other_parameters)));
  }
  // No error, so that a checkpoint can be tried with fewer layers.
  if (const int last = last_layer_named(transformer->quantization); last >= transformer->layers) {
    found.push_back(fmt::format("The model's quantization names layer {}, but its layers are numbered 0 to {}.", last,
                                transformer->layers - 1));
  }
  return found;
}

}  // namespace clustersim
