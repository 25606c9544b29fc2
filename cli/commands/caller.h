#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/terminal/terminal.h"
#include "scenarios/text/tree.h"

namespace clustersim {

struct Registries;
class SweepRunner;

// Who runs a command that takes a scenario: by default a person at a terminal, or else a program.
struct Caller {
  std::shared_ptr<const Registries> registries;  // null for the built-in ones
  std::map<std::string, InputFile> texts;        // scenarios that are no files, by the names that stand for them
  SetRules set_rules;

  std::function<void(std::string_view)> print = clustersim::print;
  std::function<void(const std::vector<std::string>&)> warn = print_warnings;
  std::function<void(std::string_view)> tell = print_error;  // news for a person, such as of a file that was written
  bool sees_progress = true;

  // If set, it is offered a sweep's runs first, with the sweep's fingerprint, to have them done elsewhere.
  std::function<void(SweepRunner&, const std::string& fingerprint)> share_sweep;
};

}  // namespace clustersim
