#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "scenarios/text/tree.h"

// What the logs that are nested JSON have in common.
namespace clustersim {

// Whether the file is JSON, and the first value with this key opens with the `bracket`.
bool has_json_member(const InputFile& file, std::string_view key, char bracket);

// Calls `read` for each job, in a list, under "jobs", or one after the other. Adds the place to its InputErrors.
void each_json_job(const InputFile& file, const std::function<void(const nlohmann::json&)>& read);

// The value at a path such as "time/start", or null.
const nlohmann::json& json_at(const nlohmann::json& object, std::string_view path);
// A text or a number there, or nothing.
std::string json_text_at(const nlohmann::json& object, std::string_view path);
// The list there, which is empty for null. Throws InputError for any other value.
const nlohmann::json& json_list_at(const nlohmann::json& object, std::string_view path);

}  // namespace clustersim
