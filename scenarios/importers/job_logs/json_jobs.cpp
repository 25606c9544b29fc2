#include "scenarios/importers/job_logs/json_jobs.h"

#include <fmt/core.h>

#include <sstream>

#include "scenarios/importers/json_documents.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// Where the next value starts, after any remarks.
std::size_t next_json_value(std::string_view text, std::size_t start) {
  while ((start = text.find_first_not_of(" \t\n", start)) < text.size() && (text[start] == '#' || text[start] == '/'))
    start = text.find('\n', start);
  return std::min(start, text.size());
}

void read_json_jobs(const nlohmann::json& value, const std::function<void(const nlohmann::json&)>& read) {
  const nlohmann::json& jobs = value.contains("jobs") ? json_list_at(value, "jobs") : value;
  if (!jobs.is_array()) return read(jobs);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    try {
      read(jobs[i]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("job {} of this list: {}", i + 1, error.what()));
    }
  }
}

}  // namespace

bool has_json_member(const InputFile& file, std::string_view key, char bracket) {
  const std::string_view text = std::string_view(file.text).substr(next_json_value(file.text, 0));
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::size_t at = text.find(fmt::format("\"{}\"", key));
  const std::size_t value = at < text.size() ? text.find_first_not_of(": \t\n", at + key.size() + 2) : at;
  return value < text.size() && text[value] == bracket;
}

void each_json_job(const InputFile& file, const std::function<void(const nlohmann::json&)>& read) {
  std::istringstream stream(file.text);
  for (std::size_t start = 0; (start = next_json_value(file.text, start)) < file.text.size();) {
    nlohmann::json value;
    const auto position = [&] {
      return static_cast<std::size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    };
    try {
      stream.seekg(static_cast<std::streamoff>(start)) >> value;
      if (!value.is_structured()) throw InputError("expected a job, or a list of jobs");
      read_json_jobs(value, read);
    } catch (const nlohmann::json::exception&) {
      throw LocatedError(file, position() - 1, "this is not valid JSON, or is cut short");
    } catch (const InputError& error) {
      throw LocatedError(file, start, error.what());
    }
    start = position();
  }
}

const nlohmann::json& json_at(const nlohmann::json& object, std::string_view path) {
  const nlohmann::json* value = &object;
  for (const std::string_view key : split(path, "/")) value = &json_member(*value, std::string(key).c_str());
  return *value;
}

std::string json_text_at(const nlohmann::json& object, std::string_view path) {
  const nlohmann::json& value = json_at(object, path);
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? value.dump() : "";
}

const nlohmann::json& json_list_at(const nlohmann::json& object, std::string_view path) {
  const nlohmann::json& value = json_at(object, path);
  if (!value.is_array() && !value.is_null()) throw InputError(fmt::format("'{}' must be a list", path));
  return value;
}

}  // namespace clustersim
