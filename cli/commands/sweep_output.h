#pragma once

#include <string>
#include <vector>

#include "analysis/sweep/result.h"
#include "cli/commands/command.h"

namespace clustersim {

// Where `sweep` and `merge` put their result. An empty path is not written.
struct SweepOutput {
  std::string file;
  std::string csv;

  std::vector<Argument> arguments();
  // Throws now what `write` would throw after the work.
  void check(const std::vector<std::string>& inputs) const;
  void write(const SweepResult& result) const;
};

// With the first few warnings of its runs.
void print_sweep(const SweepResult& result, bool json, const Caller& caller);

}  // namespace clustersim
