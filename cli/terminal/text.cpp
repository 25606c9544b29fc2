#include "cli/terminal/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "analysis/results/utf8.h"

namespace clustersim {
namespace {

bool steers_terminal(char32_t code) {
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders;
}

std::string escaped(std::string_view text, std::string_view kept) {
  std::string result;
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    if (code && (!steers_terminal(*code) || bytes == kept)) {
      result += bytes;
    } else {
      for (const unsigned char byte : bytes) result += fmt::format("\\x{:02x}", byte);
    }
  }
  return result;
}

int columns_of(const Character& character) {
  if (character.bytes.size() == 1) return 1;
  // The program's own locale stays "C", in which only ASCII has a width.
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const before = uselocale(utf8);
  const int columns = wcwidth(static_cast<wchar_t>(*character.code));
  uselocale(before);
  return columns < 0 ? 1 : columns;
}

// As much of the start of `text` as fits, and at least one character.
std::string_view fitting(std::string_view text, int width) {
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty(); size = text.size() - rest.size()) {
    width -= columns_of(take_character(rest));
    if (width < 0 && size > 0) break;
  }
  return text.substr(0, size);
}

std::string_view first_line(std::string_view text, int width) {
  const std::string_view most = fitting(text, width);
  if (most.size() == text.size()) return most;
  const std::string_view with_next = text.substr(0, most.size() + 1);
  const std::size_t comma = with_next.rfind(", ");
  if (comma != std::string_view::npos && comma >= most.size() / 2) return text.substr(0, comma + 1);
  const std::size_t space = with_next.rfind(' ');
  return space == std::string_view::npos || space == 0 ? most : text.substr(0, space);
}

std::string table_line(const TextRow& row, const std::vector<int>& widths, std::string_view align, int indent) {
  constexpr int narrowest_wrap = 24;
  std::string line(indent, ' ');
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string cell = printable(row[i]);
    const std::string padding(widths[i] - display_width(cell), ' ');
    if (i < align.size() && align[i] == 'r') {
      line.append(padding).append(cell);
    } else if (i + 1 < widths.size()) {
      line.append(cell).append(padding);
    } else {
      const std::vector<std::string> parts = wrapped(cell, std::max(narrowest_wrap, line_width - indent));
      for (const std::string& part : parts) {
        if (&part != &parts.front()) line.append("\n").append(indent, ' ');
        line += part;
      }
    }
    line += "  ";
    indent += widths[i] + 2;
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

}  // namespace

std::string printable(std::string_view text) { return escaped(text, ""); }
std::string printable_lines(std::string_view text) { return escaped(text, "\n"); }

int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty()) width += columns_of(take_character(text));
  return width;
}

std::string shortened(std::string_view text, int width) {
  std::string all = printable(text);
  if (display_width(all) <= width) return all;
  return std::string(fitting(all, width - 3)) + "...";
}

std::vector<std::string> wrapped(std::string_view text, int width) {
  const std::string all = printable(text);
  std::vector<std::string> lines;
  for (std::string_view rest = all; !rest.empty();) {
    rest.remove_prefix(lines.emplace_back(first_line(rest, width)).size());
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
  }
  return lines;
}

std::string text_table(const std::vector<TextRow>& rows, std::string_view align, int indent) {
  std::vector<int> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(printable(row[i])));
  }
  std::string table;
  for (const TextRow& row : rows) table += table_line(row, widths, align, indent);
  return table;
}

}  // namespace clustersim
