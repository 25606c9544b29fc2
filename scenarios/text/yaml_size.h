#pragma once

#include <optional>
#include <string_view>

namespace clustersim {

// What a scalar counts for against the limit on values: a long one takes the memory of several.
constexpr std::size_t values_in_scalar(std::size_t length) { return 1 + length / 16; }

// The offset by which a YAML text has more than `most` values, counting keys, lists and maps, and an alias as one. It
// looks only at punctuation and indentation, so it is a hundred times as fast as parsing. It may count too few.
std::optional<std::size_t> find_excess_value(std::string_view text, std::size_t most);

}  // namespace clustersim
