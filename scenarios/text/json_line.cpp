#include "scenarios/text/json_line.h"

#include <nlohmann/json.hpp>

#include "sim/error.h"

namespace clustersim {
namespace {

std::string json_cell(const nlohmann::json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() || value.is_structured() ? "" : value.dump();
}

}  // namespace

void split_json_line(std::string_view line, std::vector<std::string>& keys, std::vector<std::string>& values) {
  const nlohmann::json object = nlohmann::json::parse(line, nullptr, false);
  if (!object.is_object()) throw InputError("this line is not a whole JSON object. Each row is one, on one line");
  keys.clear();
  values.clear();
  for (const auto& [key, value] : object.items()) {
    keys.push_back(key);
    values.push_back(json_cell(value));
    if (!value.is_array()) continue;
    for (const nlohmann::json& item : value) values.back() += (values.back().empty() ? "" : ",") + json_cell(item);
  }
}

}  // namespace clustersim
