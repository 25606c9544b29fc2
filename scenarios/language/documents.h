#pragma once

#include <map>
#include <mutex>
#include <string>

#include "scenarios/language/catalog.h"
#include "scenarios/text/tree.h"

namespace clustersim {

// The files and catalog entries that a scenario names. Each is read once, when it is first asked for, by any thread.
class Documents {
 public:
  // `path` holds the file's path. Both throw LocatedError.
  TreePtr yaml(const Tree& path);
  std::shared_ptr<const InputFile> table(const Tree& path);

  struct Entry {
    TreePtr keys;
    std::vector<TreePtr> constants;  // of the built-in calibration
  };
  const Entry& entry(const CatalogEntry& entry);

  std::vector<std::string> paths();  // absolute, of the files read so far

 private:
  std::mutex mutex_;
  std::map<std::string, TreePtr> yaml_;
  std::map<std::string, std::shared_ptr<const InputFile>> tables_;
  std::map<std::pair<std::string_view, std::string_view>, Entry> entries_;
};

}  // namespace clustersim
