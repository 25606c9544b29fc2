#include "analysis/results/utf8.h"

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace clustersim {
Character take_character(std::string_view& text) {
  namespace utf = boost::locale::utf;
  const auto* end = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
  const Character first =
      utf::is_valid_codepoint(code) ? Character{{text.begin(), end}, code} : Character{text.substr(0, 1)};
  text.remove_prefix(first.bytes.size());
  return first;
}

std::string valid_utf8(std::string_view text) {
  const auto ascii =
      std::ranges::find_if(text, [](unsigned char byte) { return byte == 0 || byte >= 0x80; }) - text.begin();
  std::string valid(text.substr(0, ascii));
  text.remove_prefix(ascii);
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    valid += code.value_or(0) == 0 ? "\uFFFD" : bytes;
  }
  return valid;
}

}  // namespace clustersim
