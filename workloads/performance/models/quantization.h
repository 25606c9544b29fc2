#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "topology/architecture.h"

namespace clustersim {

// `attention` stands for a token mixer of any kind. `router` also has the other small matrices that every GPU runs
// whole, in 16 bits.
enum class LayerPart : std::uint8_t { attention, attention_output, mlp, shared_experts, router, experts };
inline constexpr std::size_t layer_part_count = 6;

// Some parts of some layers, which a checkpoint keeps in a format of their own. An empty list means all.
struct FormatException {
  std::vector<LayerPart> parts;
  std::vector<int> layers;
  Precision weights = Precision::bf16;

  bool operator==(const FormatException&) const = default;
};

// How a checkpoint is stored. In a list of parts, `attention` includes `attention_output`.
struct Quantization {
  std::optional<Precision> weights, kv_cache;
  bool weights_only = false;      // activations stay in 16 bits
  std::optional<int> group_size;  // the 4-bit weights that share a scale
  std::vector<LayerPart> unquantized;
  std::vector<int> unquantized_layers;
  std::vector<FormatException> exceptions;  // to all the above, of which the last wins

  bool operator==(const Quantization&) const = default;
};

// By LayerPart: its format, or nothing where it has that of the checkpoint's other weights.
using LayerFormats = std::array<std::optional<Precision>, layer_part_count>;
LayerFormats layer_formats(const Quantization& quantization, int layer);

// What one weight takes in memory, with its share of the scales.
Bytes stored_width(const Quantization& quantization, Precision format);

// The highest layer number in its lists; -1 when they are empty.
int last_layer_named(const Quantization& quantization);

}  // namespace clustersim
