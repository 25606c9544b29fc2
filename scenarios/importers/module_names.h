#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "scenarios/text/tree.h"

namespace clustersim {

// Modules of a checkpoint, as quantization tools list them: by dotted names or parts of them, with wildcards, or by a
// regular expression after "re:". Naming a module names all that it holds.
class ModuleNames {
 public:
  void add(const std::string& pattern, const Place& place);  // throws LocatedError
  void add_all(const TreePtr& list);                         // which may be null

  bool includes(const std::string& module) const;

 private:
  std::set<std::string, std::less<>> names_;
  std::vector<std::function<bool(const std::string&)>> patterns_;
};

}  // namespace clustersim
