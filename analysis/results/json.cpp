#include "analysis/results/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace clustersim {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(std::monostate /*unknown*/) const { return nullptr; }
  Json operator()(const auto& scalar) const { return scalar; }

  template <class T>
  Json operator()(const std::vector<T>& list) const {
    Json::array_t array;
    array.reserve(list.size());
    for (const T& item : list) array.push_back((*this)(item));
    return array;
  }

  Json operator()(const Figures& figures) const {
    Json::object_t object;
    object.reserve(figures.size());
    // Appended, since inserting by key searches all the keys before it.
    for (const auto& [key, value, metric] : figures) object.emplace_back(key, std::visit(*this, value));
    return object;
  }
};

std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Figures figures_from(const Json& object, int depth);

Figure::Value figure_from(const Json& json, int depth) {
  constexpr int deepest = 32;
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_null() || depth > deepest) return {};
  if (json.is_object()) return figures_from(json, depth + 1);
  if (std::ranges::all_of(json.get_ref<const Json::array_t&>(), [](const Json& item) { return item.is_string(); })) {
    return json.get<std::vector<std::string>>();
  }
  std::vector<Figures> list;
  for (const Json& item : json) {
    if (!item.is_object()) return {};
    list.push_back(figures_from(item, depth + 1));
  }
  return list;
}

Figures figures_from(const Json& object, int depth) {
  Figures figures;
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    figures.push_back({key, figure_from(value, depth)});
  }
  return figures;
}

}  // namespace

std::string json_text(const Figures& figures) { return dumped(ToJson{}(figures), 2) + '\n'; }

std::string json_line(const Figures& figures) { return dumped(ToJson{}(figures), -1); }

std::string json_line_with(const Figures& figures, std::string_view key, std::string_view json) {
  std::string line = json_line(figures);
  line.pop_back();
  return line.append(figures.empty() ? "" : ",").append(json_string(key)).append(":").append(json).append("}");
}

std::string json_string(std::string_view text) { return dumped(Json(text), -1); }

std::optional<Figures> parse_figures(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) return std::nullopt;
  return figures_from(json, 0);
}

}  // namespace clustersim
