#pragma once

#include <string>

#include "scenarios/text/tree.h"

namespace clustersim {

// The values of the keys that a config of this `model_type` may leave out; null for an unknown type.
TreePtr family_defaults(const std::string& model_type);

// The language model inside a multimodal type whose config does not name it; empty for any other type.
std::string language_model_of(const std::string& model_type);

// Why a `model_type` is refused, and what to do about it.
std::string refusal_of(const std::string& model_type, const Tree& config);

}  // namespace clustersim
