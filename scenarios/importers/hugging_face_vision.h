#pragma once

#include "scenarios/text/tree.h"

namespace clustersim {

// Of a config's vision transformer, and of the MLPs that carry its output into a language model of this width.
double vision_parameters(const TreePtr& vision, bool gated, double language_width);

}  // namespace clustersim
