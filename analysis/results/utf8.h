#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clustersim {

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  // none for a byte that is not valid UTF-8
};

// Removes the first character from `text`, which is not empty.
Character take_character(std::string_view& text);

// With U+FFFD for each invalid byte, and for NUL, at which C strings would end.
std::string valid_utf8(std::string_view text);

}  // namespace clustersim
