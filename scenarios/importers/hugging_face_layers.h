#pragma once

#include "scenarios/importers/hugging_face_config.h"

namespace clustersim {

// Adds the sequence of layers to a model's `shape`: as the keys for regular patterns where those say it, and else as
// `layer_types` and `layer_pattern`. Returns each layer's type in full.
std::vector<TreePtr> import_layers(const HubConfig& config, ShapeMap& shape);

}  // namespace clustersim
