#include "cli/commands/scenario_guard.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <optional>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::string seal_of(std::string_view yaml, std::string_view command) {
  return fmt::format("# `clustersim {}` replaces this file only while it is unedited ({}).\n", command,
                     sha256(yaml).substr(0, 12));
}

bool is_sealed_by(std::string_view text, std::string_view command) {
  const std::size_t length = seal_of("", command).size();
  return text.size() >= length && text.ends_with(seal_of(text.substr(0, text.size() - length), command));
}

// None for a file that no scenario could read: absent, binary or too long.
std::optional<InputFile> text_file_at(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return std::nullopt;
  // What a run replaces is most often its last trace, which need not be read to the end.
  constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1a\n";
  std::string start(hdf5_signature.size(), ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start == hdf5_signature) return std::nullopt;
  try {
    return read_input_file(path, most_yaml_bytes);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool is_named_as_scenario(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

// A map is one under any name. With a scenario's name, so is a draft that does not parse yet.
bool holds_scenario(const InputFile& file, const std::string& path) {
  const bool is_timeline = file.text.starts_with(R"({"displayTimeUnit":)");
  if (is_timeline || file.text.starts_with("<!DOCTYPE html>") || trimmed(file.text).empty()) return false;
  const bool named = is_named_as_scenario(path) || is_named_as_scenario(std::filesystem::canonical(path));
  try {
    const TreePtr tree = parse_yaml(file);
    return tree->is_map() || (named && !tree->is_scalar());
  } catch (const InputError&) {
    return named;
  }
}

void add_table_paths(std::vector<std::string>& paths, const Tree& tree) {
  if (const TreePtr path = tree.find("path"); path && tree.find("sha256")) paths.push_back(path->text);
  for (const Tree::Entry& entry : tree.entries) add_table_paths(paths, *entry.value);
}

}  // namespace

std::string sealed(std::string yaml, std::string_view command) {
  if (!yaml.ends_with('\n')) yaml += '\n';
  return yaml + seal_of(yaml, command);
}

void refuse_to_replace_scenario(const std::string& path, std::string_view command) {
  const std::optional<InputFile> file = text_file_at(path);
  if (!file || is_sealed_by(file->text, command) || !holds_scenario(*file, path)) return;
  throw InputError(fmt::format(
      "Cannot write '{}': it holds a scenario or other settings, which would be lost. Name another file, or delete it.",
      path));
}

std::vector<std::string> files_behind(const StoredFile& file) {
  std::vector<std::string> paths{file.path()};
  if (file.is_sweep()) return paths;  // it stores the text as it was written, without the paths resolved
  try {
    add_table_paths(paths, *parse_yaml(input_from_text(file.text("scenario"), "/scenario")));
  } catch (const InputError&) {
    file.refuse_as_damaged("/scenario cannot be read");
  }
  return paths;
}

}  // namespace clustersim
