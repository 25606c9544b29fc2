#include <charconv>
#include <nlohmann/json.hpp>

#include "scenarios/text/quantity.h"
#include "scenarios/text/tree.h"

namespace clustersim {
namespace {

nlohmann::ordered_json json_scalar(const Tree& tree) {
  const std::string& text = tree.text;
  if (tree.is_text) return text;
  if (text == "true" || text == "false") return text == "true";
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (error == std::errc{} && end == text.data() + text.size()) return whole;
  if (const std::optional<double> number = parse_number(text)) return *number;
  return text;
}

nlohmann::ordered_json json_value(const Tree& tree) {
  if (tree.is_null()) return nullptr;
  if (tree.is_scalar()) return json_scalar(tree);
  auto json = tree.is_map() ? nlohmann::ordered_json::object() : nlohmann::ordered_json::array();
  for (const Tree::Entry& entry : tree.entries) {
    (tree.is_map() ? json[entry.key] : json.emplace_back()) = json_value(*entry.value);
  }
  return json;
}

}  // namespace

std::string to_json(const Tree& tree) {
  return json_value(tree).dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace clustersim
