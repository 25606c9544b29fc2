#pragma once

#include "scenarios/keys/builtin.h"
#include "scenarios/keys/read_keys.h"
#include "tests/support/scratch_folder.h"

namespace clustersim {

// `value` is what follows "model:" in a scenario.
inline Model model_written(const std::string& value) {
  Model model;
  read_keys("model: " + value, [&model](Keys& keys) { declare_model(keys, model); });
  return model;
}

inline Transformer shape_written(const std::string& value) { return std::get<Transformer>(model_written(value).shape); }

inline Model model_of_config(const std::string& config) {
  return model_written(ScratchFolder().write("config.json", config));
}

inline Transformer shape_of_config(const std::string& config) {
  return std::get<Transformer>(model_of_config(config).shape);
}

}  // namespace clustersim
