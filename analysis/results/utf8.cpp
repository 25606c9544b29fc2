#include "analysis/results/utf8.h"

#include <array>
#include <bit>

namespace clustersim {
namespace {

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {text.substr(0, 1), lead};

  const Character invalid{text.substr(0, 1), std::nullopt};
  if (length == 1 || length > 4 || length > text.size()) return invalid;
  char32_t code = lead & (0x7FU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (std::countl_one(next) != 1) return invalid;
    code = (code << 6U) | (next & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < least_of_length.at(length) || code > 0x10FFFF || surrogate) return invalid;
  return {text.substr(0, length), code};
}

}  // namespace

Character take_character(std::string_view& text) {
  const Character first = first_character(text);
  text.remove_prefix(first.bytes.size());
  return first;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    valid += code.value_or(0) == 0 ? "\uFFFD" : bytes;
  }
  return valid;
}

}  // namespace clustersim
