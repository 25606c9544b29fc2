#include <fmt/core.h>

#include <algorithm>

#include "scenarios/text/input_file.h"
#include "scenarios/text/tree.h"

namespace clustersim {
namespace {

constexpr std::size_t yaml_width = 110;

// Whether any YAML reader takes `text` back as it is, without quotes.
bool reads_back_plain(std::string_view text, bool is_text) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '/'; };
  const auto is_safe = [&](char c) {
    return is_letter(c) || is_digit(c) || std::string_view(" _-+.%()").find(c) != std::string_view::npos;
  };
  if (text.empty() || text != trimmed(text) || !std::ranges::all_of(text, is_safe)) return false;
  const std::string word = lower_case(text);
  if (word == "null") return false;
  if (!is_text)
    return is_letter(text[0]) || is_digit(text[0]) || (text.size() > 1 && is_digit(text[1]) && text[0] == '-');
  for (const char* special : {"true", "false", "yes", "no", "on", "off"}) {
    if (word == special) return false;
  }
  return is_letter(text[0]) || (is_digit(text[0]) && text.find_first_of(" /%") != std::string_view::npos);
}

std::string yaml_scalar(std::string_view text, bool is_text) {
  if (reads_back_plain(text, is_text)) return std::string(text);
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += is_control(letter) ? fmt::format("\\x{:02x}", static_cast<int>(letter)) : std::string(1, letter);
  }
  // Unescaped, these would be read back as plain spaces, or dropped.
  for (const auto& [raw, escape] :
       {std::pair{"\u00a0", "\\u00a0"}, std::pair{"\u2007", "\\u2007"}, std::pair{"\u2009", "\\u2009"},
        std::pair{"\u202f", "\\u202f"}, std::pair{"\u200b", "\\u200b"}, std::pair{"\ufeff", "\\ufeff"}}) {
    replace_all(escaped, raw, escape);
  }
  return '"' + escaped + '"';
}

std::string yaml_key(const std::string& key) { return yaml_scalar(key, key.empty() || !is_digit(key[0])); }

std::string flow_style(const Tree& tree) {
  if (tree.is_null()) return "null";
  if (tree.is_scalar()) return yaml_scalar(tree.text, tree.is_text);
  std::string items;
  for (const Tree::Entry& entry : tree.entries) {
    if (!items.empty()) items += ", ";
    if (tree.is_map()) items += yaml_key(entry.key) + ": ";
    items += flow_style(*entry.value);
  }
  return tree.is_map() ? "{" + items + "}" : "[" + items + "]";
}

bool holds_maps(const Tree& tree) {
  return std::ranges::any_of(tree.entries, [](const Tree::Entry& entry) { return entry.value->is_map(); });
}

void append_block_style(const Tree& tree, std::size_t indent, std::string& out) {
  for (const Tree::Entry& entry : tree.entries) {
    const Tree& value = *entry.value;
    const std::string start = std::string(indent, ' ') + (tree.is_map() ? yaml_key(entry.key) + ":" : "-");
    out += start;
    // A map of maps takes several lines, unless it is as small as a distribution.
    if (!holds_maps(value) || (indent > 2 && value.entries.size() == 1)) {
      const std::string line = flow_style(value);
      if (!value.is_map() || value.entries.empty() || start.size() + line.size() < yaml_width) {
        out += " " + line + "\n";
        continue;
      }
    }
    out += '\n';
    append_block_style(value, indent + 2, out);
  }
}

}  // namespace

std::string to_yaml(const Tree& tree) {
  if (!tree.is_map() || tree.entries.empty()) return flow_style(tree) + "\n";
  std::string out;
  append_block_style(tree, 0, out);
  return out;
}

}  // namespace clustersim
