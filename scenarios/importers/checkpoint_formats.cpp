#include "scenarios/importers/checkpoint_formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "scenarios/importers/hugging_face_config.h"
#include "scenarios/text/input_file.h"
#include "sim/registry.h"

namespace clustersim {
namespace {

TreePtr needed_setting(const TreePtr& settings, std::string_view path) {
  if (TreePtr value = value_at(settings, path)) return value;
  refuse_format(*settings, fmt::format("The quantization does not state its {}", path));
}

const std::vector<Tree::Entry>& entries_at(const TreePtr& settings, std::string_view path) {
  static const std::vector<Tree::Entry> none;
  const TreePtr value = value_at(settings, path);
  return value ? value->entries : none;
}

// Tools write -1 for a scale for each channel.
int group_size_of(const TreePtr& settings, int fallback = 0) {
  const TreePtr size = value_at(settings, "group_size");
  constexpr double whole_channel = 1 << 16;
  if (!size) return fallback;
  return static_cast<int>(to_number(*size) < 1 ? whole_channel : std::min(to_number(*size), whole_channel));
}

Precision precision_of_bits(const Tree& bits, bool floating) {
  const double count = to_number(bits);
  if (count == 16) return Precision::bf16;
  if (count == 8) return floating ? Precision::fp8 : Precision::int8;
  if (count == 4) return floating ? Precision::fp4 : Precision::int4;
  refuse_format(bits, fmt::format("Numbers of {} bits are not supported", bits.text));
}

// Numbers as compressed-tensors describes them, or by their name.
Precision precision_of_scheme(const TreePtr& scheme) {
  if (scheme->is_scalar()) return format_named(*scheme).weights;
  if (const TreePtr name = value_at(scheme, "dtype")) return format_named(*name).weights;
  const TreePtr type = value_at(scheme, "type");
  return precision_of_bits(*needed_setting(scheme, "num_bits"), type && type->text == "float");
}

WeightFormat format_of_schemes(const TreePtr& weights, const TreePtr& activations) {
  if (!weights) return {};
  const Precision stored = precision_of_scheme(weights);
  return {stored, !activations || width(precision_of_scheme(activations)) > width(stored), group_size_of(weights)};
}

void read_kv_format(const TreePtr& scheme, CheckpointFormats& formats) {
  if (!scheme) return;
  // AutoFP8 says only how the scales are found.
  const Precision cache = scheme->text == "static" ? Precision::fp8 : precision_of_scheme(scheme);
  if (cache != Precision::bf16) formats.kv_cache = cache;
}

ModuleNames& add_exception(CheckpointFormats& formats, const WeightFormat& format = {}) {
  formats.exceptions.push_back({.format = format});
  return formats.exceptions.back().modules;
}

// Model Optimizer's mixed precision names each quantized module.
void read_quantized_layers(const TreePtr& settings, CheckpointFormats& formats) {
  std::map<std::string, std::size_t> by_algorithm;
  for (const auto& [module, own, place] : entries_at(settings, "quantized_layers")) {
    const TreePtr algorithm = needed_setting(own, "quant_algo");
    const auto [known, added] = by_algorithm.try_emplace(algorithm->text, formats.exceptions.size());
    if (added) add_exception(formats, format_named(*algorithm));
    formats.exceptions[known->second].modules.add(module, place);
  }
}

void read_fp8(const TreePtr& settings, CheckpointFormats& formats) {
  formats.usual = {Precision::fp8};
  read_quantized_layers(settings, formats);
}

void read_modelopt(const TreePtr& settings, CheckpointFormats& formats) {
  const TreePtr algorithm = value_at(settings, "quant_algo");
  if (algorithm && algorithm->text != "MIXED_PRECISION") {
    formats.usual = format_named(*algorithm);
    formats.usual.group_size = group_size_of(settings, formats.usual.group_size);
  } else if (algorithm || !value_at(settings, "kv_cache_quant_algo")) {
    needed_setting(settings, algorithm ? "quantized_layers" : "quant_algo");
    read_quantized_layers(settings, formats);
  }
  add_exception(formats).add_all(value_at(settings, "ignore"));
  read_kv_format(value_at(settings, "kv_cache_quant_algo"), formats);
}

void read_compressed_tensors(const TreePtr& settings, CheckpointFormats& formats) {
  if (!value_at(settings, "kv_cache_scheme")) needed_setting(settings, "config_groups");
  for (const Tree::Entry& group : entries_at(settings, "config_groups")) {
    if (!group.value->find("weights")) refuse_format(*group.value, "This group does not describe its weights");
    const WeightFormat format =
        format_of_schemes(value_at(group.value, "weights"), value_at(group.value, "input_activations"));
    const TreePtr targets = value_at(group.value, "targets");
    const auto is_every_matrix = [](const Tree::Entry& target) { return target.value->text == "Linear"; };
    if (!targets || std::ranges::any_of(targets->entries, is_every_matrix)) {
      formats.usual = format;
    } else {
      add_exception(formats, format).add_all(targets);
    }
  }
  add_exception(formats).add_all(value_at(settings, "ignore"));
}

// AWQ, GPTQ and their relatives. GPTQModel's `dynamic` skips the modules after "-:", and gives others their own bits.
void read_integer_weights(const TreePtr& settings, CheckpointFormats& formats) {
  const TreePtr bits = value_at(settings, "w_bit") ? value_at(settings, "w_bit") : needed_setting(settings, "bits");
  formats.usual = {precision_of_bits(*bits, false), true, group_size_of(settings)};
  const auto format_of = [&formats](const TreePtr& own) {
    const TreePtr own_bits = value_at(own, "bits");
    return own_bits ? WeightFormat{precision_of_bits(*own_bits, false), true, group_size_of(own)} : formats.usual;
  };
  std::vector<Tree::Entry> dynamic = entries_at(settings, "dynamic");
  std::ranges::reverse(dynamic);  // its first match wins
  for (const auto& [pattern, own, place] : dynamic) {
    const bool skips = pattern.starts_with("-:");
    add_exception(formats, skips ? WeightFormat{} : format_of(own))
        .add("re:" + pattern.substr(skips || pattern.starts_with("+:") ? 2 : 0), place);
  }
  for (const auto& [module, own, place] : entries_at(settings, "extra_config")) {
    add_exception(formats, format_of(own)).add(module, place);
  }
}

// Only the experts, which are all that transformers converts.
void read_mxfp4(const TreePtr& /*settings*/, CheckpointFormats& formats) {
  formats.experts = {Precision::fp4, true, 32};
}

// The KV cache is quantized as the output of the projections to keys and values.
void read_quark(const TreePtr& settings, CheckpointFormats& formats) {
  const auto format_of = [](const TreePtr& own) {
    return format_of_schemes(value_at(own, "weight"), value_at(own, "input_tensors"));
  };
  formats.usual = format_of(needed_setting(settings, "global_quant_config"));
  for (const auto& [module, own, place] : entries_at(settings, "layer_quant_config")) {
    add_exception(formats, format_of(own)).add(module, place);
    if (module.ends_with("k_proj")) read_kv_format(value_at(own, "output_tensors"), formats);
  }
  for (const Tree::Entry& entry : entries_at(settings, "kv_cache_quant_config")) {
    read_kv_format(value_at(entry.value, "output_tensors"), formats);
  }
  add_exception(formats).add_all(value_at(settings, "exclude"));
}

// NF4 and its FP4 are looked up in a table and multiplied in 16 bits, as int4 is.
void read_bitsandbytes(const TreePtr& settings, CheckpointFormats& formats) {
  if (is_set(value_at(settings, "load_in_4bit"))) {
    formats.usual = {Precision::int4, true};
  } else if (is_set(value_at(settings, "load_in_8bit"))) {
    formats.usual = {Precision::int8};
  } else {
    refuse_format(*settings, "The quantization sets neither load_in_4bit nor load_in_8bit");
  }
}

using FormatReader = void (*)(const TreePtr&, CheckpointFormats&);

FormatReader reader_of(const TreePtr& settings) {
  if (is_from_modelopt(settings)) return read_modelopt;
  const Registry<FormatReader> methods{{"auto-round", read_integer_weights},
                                       {"awq", read_integer_weights},
                                       {"bitsandbytes", read_bitsandbytes},
                                       {"compressed-tensors", read_compressed_tensors},
                                       {"fbgemm_fp8", read_fp8},
                                       {"fp8", read_fp8},
                                       {"gptq", read_integer_weights},
                                       {"mxfp4", read_mxfp4},
                                       {"mxfp8", read_fp8},
                                       {"quark", read_quark}};
  const TreePtr method = needed_setting(settings, "quant_method");
  const auto known = std::ranges::find(methods, lower_case(method->text), &Named<FormatReader>::name);
  if (known != methods.end()) return known->value;
  refuse_format(*method, fmt::format("The quantization method {} is not supported", in_quotes(method->text)));
}

}  // namespace

void refuse_format(const Tree& at, std::string_view what) {
  throw LocatedError(
      at.place, fmt::format("{}. Copy the config to a folder of its own, delete its quantization_config, and state "
                            "the nearest format yourself, as in model: {{base: COPY.json, quantization: {{weights: "
                            "int4, weights_only: true}}}}.",
                            what));
}

bool is_from_modelopt(const TreePtr& settings) {
  const TreePtr method = value_at(settings, "quant_method");
  return method ? method->text.starts_with("modelopt") : settings->find("quant_algo") || settings->find("quantization");
}

CheckpointFormats read_checkpoint_formats(const TreePtr& settings) {
  const TreePtr inner = value_at(settings, "quantization");
  const TreePtr own = inner ? inner : settings;
  CheckpointFormats formats{.settings = settings};
  reader_of(settings)(own, formats);
  ModuleNames& skipped = add_exception(formats);
  for (const char* key : {"modules_to_not_convert", "ignored_layers", "exclude_modules", "llm_int8_skip_modules"}) {
    skipped.add_all(value_at(own, key));
  }
  read_kv_format(value_at(own, "kv_cache_scheme"), formats);
  return formats;
}

WeightFormat format_named(const Tree& name) {
  const Registry<WeightFormat> formats{{"none", {}},
                                       {"bf16", {}},
                                       {"bfloat16", {}},
                                       {"float16", {}},
                                       {"fp8", {Precision::fp8}},
                                       {"fp8_e4m3", {Precision::fp8}},
                                       {"fp8_e5m2", {Precision::fp8}},
                                       {"fp8_pb_wo", {Precision::fp8}},
                                       {"fp8_per_channel_per_token", {Precision::fp8}},
                                       {"mxfp8", {Precision::fp8}},
                                       {"int8", {Precision::int8}},
                                       {"w8a8_sq_per_channel", {Precision::int8}},
                                       {"w8a16", {Precision::int8, true}},
                                       {"nvfp4", {Precision::fp4, false, 16}},
                                       {"nvfp4_awq", {Precision::fp4, false, 16}},
                                       {"w4a16_nvfp4", {Precision::fp4, true, 16}},
                                       {"w4a8_nvfp4_fp8", {Precision::fp4, true, 32}},
                                       {"mxfp4", {Precision::fp4, false, 32}},
                                       {"w4a8_mxfp4_fp8", {Precision::fp4, true, 32}},
                                       {"fp4", {Precision::fp4, true, 32}},
                                       {"int4", {Precision::int4, true}},
                                       {"uint4", {Precision::int4, true}},
                                       {"w4a16_awq", {Precision::int4, true}},
                                       {"w4a8_awq", {Precision::int4, true}}};
  const auto known = std::ranges::find(formats, lower_case(name.text), &Named<WeightFormat>::name);
  if (known != formats.end()) return known->value;
  refuse_format(name, fmt::format("The number format {} is not supported", describe(name)));
}

}  // namespace clustersim
