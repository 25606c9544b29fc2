#include "scenarios/importers/json_documents.h"

#include <sstream>

#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"

namespace clustersim {

std::vector<JsonDocument> json_documents(const std::string& text) {
  constexpr std::size_t most_documents = 1000;
  std::vector<JsonDocument> documents;
  std::istringstream stream(text);
  for (std::size_t next = 0; (next = text.find_first_not_of(" \t\n", next)) != std::string::npos;) {
    if (documents.size() >= most_documents) throw InputError("a file may have 1,000 JSON documents");
    const std::size_t start = next;
    nlohmann::json value;
    try {
      stream.clear();
      stream.seekg(static_cast<std::streamoff>(start)) >> value;
      next = static_cast<std::size_t>(stream.tellg());
    } catch (const nlohmann::json::exception&) {
      value = nullptr;
      next = text.find("\n{", start);
    }
    if (!value.is_array()) {
      documents.push_back({start, std::move(value)});
      continue;
    }
    for (nlohmann::json& item : value) documents.push_back({start, std::move(item)});
  }
  return documents;
}

const nlohmann::json& json_member(const nlohmann::json& object, const char* key) {
  static const nlohmann::json missing;
  const auto found = object.find(key);
  return found == object.end() ? missing : *found;
}

std::optional<double> json_number(const nlohmann::json& object, const char* key) {
  const nlohmann::json& value = json_member(object, key);
  return value.is_number() ? value.get<double>() : parse_number(trimmed(json_string(object, key)));
}

std::string json_string(const nlohmann::json& object, const char* key) {
  const nlohmann::json& value = json_member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

}  // namespace clustersim
