#include "scenarios/keys/builtin.h"

namespace clustersim {

Registry<Precision> precisions() {
  Registry<Precision> words;
  words.reserve(precision_names.size());
  for (const std::string_view name : precision_names) {
    words.push_back({std::string(name), static_cast<Precision>(words.size())});
  }
  return words;
}

void declare(Keys& keys, Architecture& architecture) {
  const auto efficiency = [&keys](std::string_view name, double& value, std::string_view help) {
    keys.optional(name, value, help).between(0.01, 1);
  };

  keys.optional("name", architecture.name, "What results call it.");
  keys.optional("maker", architecture.maker, "Who makes it. No collective spans GPUs of two makers.")
      .default_is("not known, so it works with any");
  efficiency("gemm_efficiency", architecture.gemm_efficiency,
             "The share of the peak FLOP/s that a large GEMM sustains.");
  keys.optional("reference_power", architecture.reference_power,
                "The power limit, for each PFLOP/s of bf16 peak, at which gemm_efficiency holds. The sustained rate "
                "follows the square root of a GPU's own. With 0, power does not limit speed.");
  efficiency("attention_efficiency", architecture.attention_efficiency,
             "FlashAttention's share of the sustained GEMM rate.");
  efficiency("convolution_efficiency", architecture.convolution_efficiency,
             "A convolution's share of the sustained GEMM rate.");
  efficiency("narrow_gemm_efficiency", architecture.narrow_gemm_efficiency,
             "What is left of a GEMM's efficiency each time its operands halve below 16 bits.");
  efficiency("narrow_attention_efficiency", architecture.narrow_attention_efficiency,
             "What is left of attention's efficiency each time its operands halve below 16 bits.");
  efficiency("memory_efficiency", architecture.memory_efficiency,
             "The share of the memory bandwidth that GEMMs and elementwise operators reach.");
  efficiency("kv_cache_efficiency", architecture.kv_cache_efficiency,
             "The share of the memory bandwidth that decode attention reaches.");
  efficiency("quantization_efficiency", architecture.quantization_efficiency,
             "The share of the memory bandwidth that quantizing a GEMM's input reaches.");
  keys.optional("training_speed", architecture.training_speed,
                "The speed of GEMMs through a training run, relative to short benchmarks, under any software.")
      .between(0.01, 2)
      .default_is("the training software's correction");
  keys.optional("serving_speed", architecture.serving_speed,
                "The speed of arithmetic, relative to short benchmarks, in any inference engine.")
      .between(0.01, 2)
      .default_is("the engine's correction");
  keys.optional("serving_memory_speed", architecture.serving_memory_speed,
                "The same for reading weights and activations.")
      .between(0.01, 2)
      .default_is("the engine's correction");
  efficiency("portable_attention_speed", architecture.portable_attention_speed,
             "The speed of FlashAttention-2, relative to attention written for this architecture.");
  keys.optional("tile", architecture.tile, "A GEMM's output is padded to multiples of this; 0 for no padding.")
      .at_most(1024);
  keys.optional("wave_loss", architecture.wave_loss, "Waves of tiles that a kernel loses to SMs left idle.").at_most(4);
  keys.optional("ridge", architecture.ridge,
                "The share by which a kernel slows when its arithmetic and its memory traffic take equally long.")
      .share();
  keys.optional("attention_startup", architecture.attention_startup,
                "What a query costs in FlashAttention besides its keys, in keys.")
      .at_most(1e5);
  keys.optional("kernel_floor", architecture.kernel_floor, "The time of the smallest kernel.").at_most(1);
  keys.optional("attention_floor", architecture.attention_floor, "The time of the smallest attention.").at_most(1);
  keys.optional("quantization_floor", architecture.quantization_floor,
                "The time of the smallest pass that quantizes a GEMM's input.")
      .at_most(1);
  keys.optional("kv_cache_ramp", architecture.kv_cache_ramp,
                "Decode attention reads the cache at half speed until it has lost this much time.")
      .at_most(1);
}

}  // namespace clustersim
