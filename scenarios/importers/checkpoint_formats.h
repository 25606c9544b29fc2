#pragma once

#include <optional>
#include <vector>

#include "scenarios/importers/module_names.h"
#include "topology/architecture.h"

namespace clustersim {

struct WeightFormat {
  Precision weights = Precision::bf16;
  bool weights_only = false;  // activations are wider than the weights
  int group_size = 0;         // 0 when it is not stated

  bool operator==(const WeightFormat&) const = default;
};

// What a quantization tool says of a checkpoint.
struct CheckpointFormats {
  struct Exception {
    ModuleNames modules;
    WeightFormat format;
  };

  TreePtr settings;  // that say it
  WeightFormat usual;
  std::optional<WeightFormat> experts;
  std::vector<Exception> exceptions;  // the last that names a module wins
  std::optional<Precision> kv_cache;
};

// Throws LocatedError, with advice on stating the format by hand.
[[noreturn]] void refuse_format(const Tree& at, std::string_view what);

// Whether NVIDIA's Model Optimizer wrote this `quantization_config`, and so also a fuller hf_quant_config.json.
bool is_from_modelopt(const TreePtr& settings);

// Reads a config's `quantization_config`, or an hf_quant_config.json. Throws LocatedError for an unknown format.
CheckpointFormats read_checkpoint_formats(const TreePtr& settings);

// The format that a tool calls `name`.
WeightFormat format_named(const Tree& name);

}  // namespace clustersim
