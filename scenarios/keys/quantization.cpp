#include "scenarios/keys/builtin.h"
#include "workloads/performance/models/limits.h"

namespace clustersim {
namespace {

Registry<LayerPart> quantizable_parts() {
  return {{"attention", LayerPart::attention},
          {"attention_output", LayerPart::attention_output},
          {"mlp", LayerPart::mlp},
          {"shared_experts", LayerPart::shared_experts},
          {"experts", LayerPart::experts}};
}

Registry<Precision> quantized_formats() {
  return {{"fp8", Precision::fp8}, {"int8", Precision::int8}, {"fp4", Precision::fp4}, {"int4", Precision::int4}};
}

}  // namespace

void declare(Keys& keys, FormatException& exception) {
  Registry<Precision> formats = quantized_formats();
  formats.push_back({"bf16", Precision::bf16});
  keys.optional("parts", exception.parts, quantizable_parts(), "Of a layer.").default_is("all");
  keys.optional("layers", exception.layers, "Counted from 0.").at_most(most_layers).default_is("all");
  keys.required("weights", exception.weights, formats, "What they are stored in.");
}

void declare(Keys& keys, Quantization& quantization) {
  keys.optional("weights", quantization.weights, quantized_formats(), "What the layers' matrices are stored in.");
  keys.optional("kv_cache", quantization.kv_cache, quantized_formats(),
                "What the checkpoint's KV cache is meant to be in.");
  keys.optional("weights_only", quantization.weights_only,
                "Whether activations, and so the arithmetic, stay in 16 bits.");
  keys.optional("group_size", quantization.group_size, "How many 4-bit weights share a scale.")
      .at_least(1)
      .default_is("16 for fp4, 128 for int4");
  keys.optional("unquantized", quantization.unquantized, quantizable_parts(),
                "The parts of a layer that stay in 16 bits. attention is any token mixer, with its output.");
  keys.optional("unquantized_layers", quantization.unquantized_layers, "The layers that stay in 16 bits, from 0.")
      .at_most(most_layers);
  keys.optional("exceptions", quantization.exceptions, "Parts of layers in a format of their own. The last wins.");
  keys.after([&quantization] {
    if (quantization.group_size && (!quantization.weights || width(*quantization.weights) >= Bytes{1})) {
      throw InputError("group_size needs 'weights' of fp4 or int4. Give that, or set it to null.", {"group_size"});
    }
  });
}

}  // namespace clustersim
