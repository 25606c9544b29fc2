#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/text/tree.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

class Documents;
struct Registries;  // scenarios/keys/registries.h

struct Overrides {
  std::vector<std::string> sets;  // each PATH=VALUE, as given to --set
  std::optional<std::uint64_t> seed;
  bool jobs_optional = false;   // for commands that look only at the hardware
  std::vector<TreePtr> layers;  // laid over the sets
  bool sizing = true;           // without it, every `auto` is left for `size_scenario`
  std::string sweep_case;       // the label of one of the sweep's cases, whose keys are set before the `sets`
  SetRules rules;
};

struct LoadedScenario {
  Scenario scenario;
  std::string resolved;     // YAML that loads to the same scenario from any directory
  std::string calibration;  // "builtin", "none" or "custom"
  std::string currency;
  std::vector<std::string> warnings;  // about the input, such as a file that changed; they are no part of the result
  std::vector<std::string> inputs;    // the absolute path of every file that was read
  TreePtr written;                    // the keys that were given, each with its place

  // An error from `check` or `simulate`, with the file, line and column of its path in `what`.
  LocatedError locate(const InputError& error) const;
};

// A scenario's text, parsed once. It may be loaded many times with different overrides, from several threads; the files
// that it names are read once. Every function throws InputError, with a `what` that is ready to print.
class ScenarioSource {
 public:
  // The path "-" is standard input. Null registries mean the built-in ones.
  static ScenarioSource from_file(const std::string& path, std::shared_ptr<const Registries> registries = nullptr);
  // Paths in the text are relative to `name`'s directory.
  static ScenarioSource from_text(const std::string& text, const std::string& name = "scenario.yaml",
                                  std::shared_ptr<const Registries> registries = nullptr);

  ScenarioSource(InputFile file, std::shared_ptr<const Registries> registries);

  LoadedScenario load(const Overrides& overrides = {}) const;
  // What `load` would read: the base files, the scenario, then the overrides.
  std::vector<TreePtr> layers(const Overrides& overrides = {}) const;
  const Registries& registries() const { return *registries_; }

 private:
  std::shared_ptr<const Registries> registries_;
  TreePtr root_;
  std::shared_ptr<Documents> documents_;
};

inline LoadedScenario load_scenario(const std::string& path, const Overrides& overrides = {}) {
  return ScenarioSource::from_file(path).load(overrides);
}

}  // namespace clustersim
