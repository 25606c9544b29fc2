#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clustersim {

enum class Severity : std::uint8_t {
  serious,  // some results are no answer: work was left undone, or the design could not run like this
  caution,  // something has moved the results, perhaps not as the user meant
  note      // advice, or a remark on the model
};

struct Warning {
  // What it is about, if that is one of many.
  struct Subject {
    std::string_view noun;  // a literal
    std::string name;
  };

  std::string text;  // it follows "job 'x': ", and so does not name its subject
  Severity severity = Severity::caution;
  Subject subject;
};

inline Warning job_warning(std::string job, std::string text, Severity severity = Severity::caution) {
  return {std::move(text), severity, {"job", std::move(job)}};
}
inline Warning node_group_warning(std::string group, std::string text, Severity severity = Severity::caution) {
  return {std::move(text), severity, {"node group", std::move(group)}};
}

// Says each thing once. Warnings about jobs or node groups that differ only in their figures become one line.
class Warnings {
 public:
  void add(Warning warning);
  void add(const Warnings& others);

  // The most serious first, and otherwise as they came. A long list is cut short, but keeps all the serious ones.
  std::vector<std::string> lines() const;

 private:
  struct Alike {
    std::string line() const;

    Warning first;
    std::set<std::string> names;  // of the subjects
    bool figures_differ = false;
  };

  Alike& merge(Warning warning);

  std::vector<Alike> all_;
  std::map<std::pair<std::string_view, std::string>, std::size_t> places_;  // in `all_`, by noun and wording
};

}  // namespace clustersim
