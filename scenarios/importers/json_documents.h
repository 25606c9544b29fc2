#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace clustersim {

struct JsonDocument {
  std::size_t offset = 0;
  nlohmann::json value;  // null if it is cut short or garbled
};

// The JSON values that a benchmark wrote one after another. A list at the top stands for its items.
std::vector<JsonDocument> json_documents(const std::string& text);

// These take any value for the object. A member that is missing is null, and one of another type is nothing.
const nlohmann::json& json_member(const nlohmann::json& object, const char* key);
std::optional<double> json_number(const nlohmann::json& object, const char* key);  // also in quotes
std::string json_string(const nlohmann::json& object, const char* key);

}  // namespace clustersim
