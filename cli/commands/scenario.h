#pragma once

#include "cli/commands/command.h"
#include "scenarios/language/layers.h"
#include "scenarios/load.h"

namespace clustersim {

inline ScenarioSource source_at(const std::string& path, const Caller& caller) {
  const auto text = caller.texts.find(path);
  if (text == caller.texts.end()) return ScenarioSource::from_file(path, caller.registries);
  return {text->second, caller.registries};
}

// Its --set, --seed and --case, beside `others`.
inline Overrides overrides_of(const ScenarioOptions& options, Overrides others = {}) {
  others.sets = options.sets;
  others.seed = options.seed;
  others.sweep_case = options.sweep_case;
  others.rules = options.caller->set_rules;
  return others;
}

// Also passes on the warnings about the scenario's text.
inline LoadedScenario load_scenario(const ScenarioOptions& options, Overrides others = {}) {
  LoadedScenario loaded = source_at(options.path, *options.caller).load(overrides_of(options, std::move(others)));
  options.caller->warn(loaded.warnings);
  return loaded;
}

}  // namespace clustersim
