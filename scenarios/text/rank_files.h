#pragma once

#include <string>
#include <vector>

namespace clustersim {

// One file for each rank of a job, named by a path with {rank} in it.
struct RankFiles {
  std::string path_of(int rank) const;  // also of one that has no file

  std::string pattern;
  std::vector<std::string> paths;  // by rank
  std::string sha256;              // of the files' own, in that order
};

// Finds and hashes them. Throws InputError when there are none, or one is missing.
RankFiles find_rank_files(const std::string& pattern);

}  // namespace clustersim
