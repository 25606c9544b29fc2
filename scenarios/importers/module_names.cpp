#include "scenarios/importers/module_names.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <regex>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::regex module_regex(const std::string& pattern, const Place& place) {
  constexpr std::size_t longest = 2000;  // the library compiles by recursion
  try {
    if (pattern.size() <= longest) return std::regex(pattern);
  } catch (const std::regex_error&) {  // NOLINT(bugprone-empty-catch): reported below, with its place
  }
  throw LocatedError(place, fmt::format("The regular expression {} cannot be read. Name its modules with wildcards, "
                                        "as in model.layers.*.self_attn.",
                                        in_quotes(pattern)));
}

}  // namespace

void ModuleNames::add(const std::string& pattern, const Place& place) {
  if (pattern.starts_with("re:")) {
    patterns_.emplace_back([regex = module_regex(pattern.substr(3), place)](const std::string& module) {
      return std::regex_search(module, regex, std::regex_constants::match_continuous);
    });
  } else if (pattern.find_first_of("*?[") != std::string::npos) {
    patterns_.emplace_back([pattern, inside = pattern + ".*"](const std::string& module) {
      return fnmatch(pattern.c_str(), module.c_str(), 0) == 0 || fnmatch(inside.c_str(), module.c_str(), 0) == 0;
    });
  } else {
    names_.insert(pattern.substr(0, pattern.find_last_not_of('.') + 1));
  }
}

void ModuleNames::add_all(const TreePtr& list) {
  if (!list) return;
  if (!list->is_list()) throw LocatedError(list->place, "expected a list of modules, not " + describe(*list));
  for (const Tree::Entry& entry : list->entries) add(entry.value->text, entry.value->place);
}

bool ModuleNames::includes(const std::string& module) const {
  const std::vector<std::string_view> steps = split(module, ".");
  for (auto first = steps.begin(); first != steps.end() && !names_.empty(); ++first) {
    for (auto last = first; last != steps.end(); ++last) {
      if (names_.contains(std::string_view(first->begin(), last->end()))) return true;
    }
  }
  return std::ranges::any_of(patterns_, [&module](const auto& matches) { return matches(module); });
}

}  // namespace clustersim
