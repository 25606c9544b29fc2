#pragma once

#include "scenarios/importers/hugging_face_config.h"

namespace clustersim {

// The language model of a config, which may be nested in a multimodal one. Throws LocatedError for an unknown family.
HubConfig language_config(const TreePtr& file);

// The table's entry for a multimodal `model_type`; null for any other.
TreePtr multimodal_family(std::string_view model_type);

// Why a `model_type` is refused, and what to do about it.
std::string refusal_of(const std::string& model_type, const TreePtr& config);

}  // namespace clustersim
