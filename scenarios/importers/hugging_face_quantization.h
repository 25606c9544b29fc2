#pragma once

#include "scenarios/importers/checkpoint_formats.h"
#include "scenarios/importers/hugging_face_config.h"

namespace clustersim {

// The `quantization` map of a model with this `shape`, whose layers have these `types`.
TreePtr import_quantization(const CheckpointFormats& formats, const HubConfig& config, const ShapeMap& shape,
                            const std::vector<TreePtr>& types);

}  // namespace clustersim
