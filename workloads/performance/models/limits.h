#pragma once

namespace clustersim {

// Far beyond any real model, and small enough that nothing built on them overflows or takes long.
inline constexpr double most_layers = 10'000;
inline constexpr double most_heads = 65'536;
inline constexpr double most_width = 1e7;

}  // namespace clustersim
