#pragma once

#include <string_view>

namespace clustersim {

// What a scalar counts for against the limit on values: a long one takes the memory of several.
constexpr std::size_t values_in_scalar(std::size_t length) { return 1 + length / 16; }

struct YamlSize {
  std::size_t values = 1;  // keys, lists and maps too, and all that an alias stands for
  std::size_t depth = 0;
  std::size_t offset = 0;  // how far the text was read
};

// Reads until the text ends or passes either limit. It looks only at punctuation and indentation, so it is a hundred
// times as fast as parsing. It may count too few.
YamlSize measure_yaml(std::string_view text, std::size_t most_values, std::size_t most_depth);

}  // namespace clustersim
