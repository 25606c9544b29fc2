#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/results/figures.h"

// The commands, for a program with registries of its own. Null registries mean the built-in ones.
namespace clustersim {

struct Caller;
struct Registries;

// The whole command line, to be called from `main`. Returns the exit status.
int run_program(int argc, const char* const* argv, std::shared_ptr<const Registries> registries = nullptr);

// What `run`, `sweep` or a study prints with --json, given its words: {"compare", "a.yaml", "b.yaml"}. Warnings go to
// standard error. Throws InputError and PolicyError.
Figures run_study(std::vector<std::string> words, std::shared_ptr<const Registries> registries = nullptr);

void run_words(const std::vector<std::string>& words, const Caller& caller);

}  // namespace clustersim
