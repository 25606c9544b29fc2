#pragma once

#include <any>
#include <map>
#include <mutex>
#include <string>

#include "scenarios/language/catalog.h"
#include "scenarios/text/rank_files.h"
#include "scenarios/text/tree.h"

namespace clustersim {

// The files and catalog entries that a scenario names. Each is read once, when it is first asked for, by any thread.
class Documents {
 public:
  // `path` holds the file's path. All three throw LocatedError.
  TreePtr yaml(const Tree& path);
  std::shared_ptr<const InputFile> table(const Tree& path);
  const RankFiles& rank_files(const Tree& path);

  // What `make` gave when this key was first asked for: something that takes long to make of files.
  template <class T>
  std::shared_ptr<const T> derived(const std::string& key, const auto& make) {
    const std::scoped_lock lock(mutex_);
    std::any& kept = derived_[key];
    if (!kept.has_value()) kept = std::make_shared<const T>(make());
    return std::any_cast<std::shared_ptr<const T>>(kept);
  }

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
  std::map<std::string, RankFiles> rank_files_;
  std::map<std::string, std::any> derived_;
  std::map<std::pair<std::string_view, std::string_view>, Entry> entries_;
};

}  // namespace clustersim
