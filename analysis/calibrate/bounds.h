#pragma once

#include <span>
#include <string_view>

namespace clustersim {

// The values that a fit may give a constant, in `clustersim calibrate` and in the fit of the built-in constants alike.
// They say what is possible on any cluster; what is likely is for each fit's priors to say.
struct ConstantBounds {
  std::string_view name;  // the catalog's kind, or a link's role, and then the key
  double low, high;
  std::string_view unit;
};

std::span<const ConstantBounds> constant_bounds();

}  // namespace clustersim
