#pragma once

#include "scenarios/text/tree.h"

namespace clustersim {

// Turns a Hugging Face config.json into a `model` map, and returns any other file as it is. Throws LocatedError for an
// architecture that no transformer shape describes.
TreePtr from_hugging_face(const TreePtr& file);

}  // namespace clustersim
