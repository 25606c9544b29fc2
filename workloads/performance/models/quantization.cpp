#include "workloads/performance/models/quantization.h"

#include <algorithm>

namespace clustersim {

LayerFormats layer_formats(const Quantization& quantization, int layer) {
  LayerFormats formats;
  const auto format_of = [&formats](LayerPart part) -> auto& { return formats[static_cast<std::size_t>(part)]; };
  const auto set = [&](const std::vector<LayerPart>& parts, Precision format) {
    for (const LayerPart part : parts) {
      format_of(part) = format;
      if (part == LayerPart::attention) format_of(LayerPart::attention_output) = format;
    }
  };
  const auto is_in = [layer](const std::vector<int>& layers) {
    return std::ranges::find(layers, layer) != layers.end();
  };

  set(quantization.unquantized, Precision::bf16);
  if (is_in(quantization.unquantized_layers)) formats.fill(Precision::bf16);
  for (const FormatException& exception : quantization.exceptions) {
    if (!exception.layers.empty() && !is_in(exception.layers)) continue;
    if (exception.parts.empty()) formats.fill(exception.weights);
    set(exception.parts, exception.weights);
  }
  std::ranges::replace(formats, quantization.weights, std::optional<Precision>{});
  format_of(LayerPart::router) = Precision::bf16;
  return formats;
}

// A group has an 8-bit scale in NVFP4 and MXFP4, and a 16-bit scale and a 4-bit zero in AWQ and GPTQ.
Bytes stored_width(const Quantization& quantization, Precision format) {
  const std::optional<int> group = format == quantization.weights ? quantization.group_size : std::nullopt;
  if (format == Precision::fp4) return width(format) + Bytes{1.0 / group.value_or(16)};
  if (format == Precision::int4) return width(format) + Bytes{2.5 / group.value_or(128)};
  return width(format);
}

int last_layer_named(const Quantization& quantization) {
  int last = -1;
  for (const int layer : quantization.unquantized_layers) last = std::max(last, layer);
  for (const FormatException& exception : quantization.exceptions) {
    for (const int layer : exception.layers) last = std::max(last, layer);
  }
  return last;
}

}  // namespace clustersim
