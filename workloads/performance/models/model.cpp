#include "workloads/performance/models/model.h"

#include <fmt/core.h>

namespace clustersim {

double parameters(const Model& model) {
  return std::visit([](const auto& shape) { return parameters(shape); }, model.shape);
}

std::vector<std::string> warnings(const Model& model) {
  const auto* transformer = std::get_if<Transformer>(&model.shape);
  if (transformer == nullptr || transformer->other_parameters < 0.01 * parameters(model)) return {};
  return {
      fmt::format("The model's {} parameters include {} outside its language model, such as a vision tower. They "
                  "take memory, but only the language model is timed.",
                  human(parameters(model)), human(transformer->other_parameters))};
}

}  // namespace clustersim
