#include "scenarios/text/rank_files.h"

#include <fmt/core.h>
#include <glob.h>

#include <charconv>
#include <map>
#include <span>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

constexpr std::string_view rank_mark = "{rank}";

std::string with_rank(std::string pattern, std::string_view rank) {
  replace_all(pattern, rank_mark, rank);
  return pattern;
}

// It may also find others, such as trace.1-old.et.
std::vector<std::string> paths_like(std::string pattern) {
  for (const std::string special : {"\\", "*", "?", "["}) replace_all(pattern, special, "\\" + special);
  glob_t found{};
  glob(with_rank(pattern, "[0-9]*").c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

}  // namespace

std::string RankFiles::path_of(int rank) const {
  return rank < std::ssize(paths) ? paths[rank] : with_rank(pattern, std::to_string(rank));
}

RankFiles find_rank_files(const std::string& pattern) {
  const std::size_t mark = pattern.find(rank_mark);
  if (mark == std::string::npos) {
    throw InputError("the path needs {rank} where the files' numbers stand, as in \"traces/trace.{rank}.et\"");
  }
  std::map<int, std::string> by_rank;
  for (const std::string& path : paths_like(pattern)) {
    int rank = 0;
    const char* const digits = path.data() + std::min(mark, path.size());
    const auto [end, error] = std::from_chars(digits, path.data() + path.size(), rank);
    if (error != std::errc{} || path != with_rank(pattern, {digits, end})) continue;
    if (const auto [other, added] = by_rank.try_emplace(rank, path); !added) {
      throw InputError(fmt::format("both '{}' and '{}' are files of rank {}", other->second, path, rank));
    }
  }
  RankFiles files{pattern};
  if (by_rank.empty()) throw InputError(fmt::format("no file has a name like '{}'", files.path_of(0)));
  std::string hashes;
  for (const auto& [rank, path] : by_rank) {
    const auto next = static_cast<int>(files.paths.size());
    if (rank != next) {
      throw InputError(fmt::format("the file of rank {}, '{}', is missing, although '{}' is there", next,
                                   files.path_of(next), path));
    }
    hashes += sha256(read_bytes(files.paths.emplace_back(path), most_table_bytes));
  }
  files.sha256 = sha256(hashes);
  return files;
}

}  // namespace clustersim
