#include "scenarios/language/documents.h"

#include <filesystem>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

auto read_named(const Tree& path, const auto& read) {
  if (!path.is_scalar() || path.text.empty()) {
    throw LocatedError(path.place, "expected the path of a file, not " + describe(path));
  }
  try {
    return read(path_named_by(path));
  } catch (const InputError& error) {
    throw LocatedError(path.place, error.what());
  }
}

InputFile read_named_file(const Tree& path, std::size_t most_bytes) {
  return read_named(path, [&](const std::string& name) { return read_input_file(name, most_bytes); });
}

}  // namespace

TreePtr Documents::yaml(const Tree& path) {
  const std::scoped_lock lock(mutex_);
  TreePtr& tree = yaml_[path_named_by(path)];
  if (!tree) tree = parse_yaml(read_named_file(path, most_yaml_bytes));
  return tree;
}

std::shared_ptr<const InputFile> Documents::table(const Tree& path) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const InputFile>& file = tables_[path_named_by(path)];
  if (!file) file = std::make_shared<const InputFile>(read_named_file(path, most_table_bytes));
  return file;
}

const RankFiles& Documents::rank_files(const Tree& path) {
  const std::scoped_lock lock(mutex_);
  RankFiles& files = rank_files_[path_named_by(path)];
  if (files.paths.empty()) files = read_named(path, find_rank_files);
  return files;
}

const Documents::Entry& Documents::entry(const CatalogEntry& entry) {
  const std::scoped_lock lock(mutex_);
  Entry& known = entries_[{entry.kind, entry.name}];
  if (!known.keys) known = {entry.parse(), built_in_constants(entry)};
  return known;
}

std::vector<std::string> Documents::paths() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> paths;
  for (const auto& [name, tree] : yaml_) {
    if (tree) paths.push_back(tree->place.file->path);
  }
  for (const auto& [name, file] : tables_) {
    if (file) paths.push_back(file->path);
  }
  for (const auto& [name, files] : rank_files_) {
    for (const std::string& path : files.paths) paths.push_back(std::filesystem::weakly_canonical(path));
  }
  return paths;
}

}  // namespace clustersim
