#pragma once

#include <functional>

#include "scenarios/text/tree.h"

namespace clustersim {

// Turns a Hugging Face config.json into a `model` map, and returns any other file as it is. `read` opens a path that is
// relative to the config. Throws LocatedError for an architecture or a quantization that no map describes.
TreePtr from_hugging_face(const TreePtr& file, const std::function<TreePtr(const Tree& path)>& read);

}  // namespace clustersim
