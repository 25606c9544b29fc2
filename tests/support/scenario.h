#pragma once

#include <string>
#include <vector>

#include "scenarios/load.h"

namespace clustersim {

using Sets = std::vector<std::string>;

inline Sets operator+(Sets sets, const Sets& more) {
  sets.insert(sets.end(), more.begin(), more.end());
  return sets;
}

// These take a scenario's text and its --set options. Paths in the text are relative to the working directory, and an
// error's `what` has its line and column.

inline LoadedScenario load_yaml(const std::string& text, const Sets& sets = {}) {
  return ScenarioSource::from_text(text).load({sets});
}

inline Result run_yaml(const std::string& text, const Sets& sets, Recorder& recorder) {
  const LoadedScenario loaded = load_yaml(text, sets);
  try {
    return simulate(loaded.scenario, recorder);
  } catch (const InputError& error) {
    throw loaded.locate(error);
  }
}

inline Result run_yaml(const std::string& text, const Sets& sets = {}) {
  Recorder discard;
  return run_yaml(text, sets, discard);
}

}  // namespace clustersim
