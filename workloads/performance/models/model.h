#pragma once

#include <string>
#include <variant>
#include <vector>

#include "workloads/performance/models/layer_list.h"
#include "workloads/performance/models/transformer.h"

namespace clustersim {

struct Model {
  std::string name;  // in the catalog or of its file; empty for a bare shape
  std::variant<Transformer, LayerList> shape;

  bool operator==(const Model&) const = default;
};

double parameters(const Model& model);

// What a job should tell its user about the model.
std::vector<std::string> warnings(const Model& model);

}  // namespace clustersim
