#include "scenarios/importers/hugging_face_vision.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "scenarios/importers/hugging_face_config.h"

namespace clustersim {

double vision_parameters(const TreePtr& vision, bool gated, double language_width) {
  const auto number = [&vision](std::initializer_list<std::string_view> names, std::optional<double> fallback = {}) {
    for (const std::string_view name : names) {
      const TreePtr value = value_at(vision, name);
      if (value) return to_number(value->entries.empty() ? *value : *value->entries.front().value);
    }
    if (fallback) return *fallback;
    throw LocatedError(vision->place, fmt::format("This vision_config has no {}. Add it.", *names.begin()));
  };
  const double width = number({"embed_dim", "hidden_size", "vt_hidden_size", "width"});
  const double layers = number({"depth", "num_hidden_layers", "vt_num_hidden_layers", "layers"});
  const double ffn = number({"intermediate_size", "vt_intermediate_size"}, width * number({"mlp_ratio"}, 4));
  const TreePtr activation = value_at(vision, "hidden_act");
  const double mlp = (gated || (activation && activation->text == "silu") ? 3 : 2) * ffn;
  const double patch = number({"patch_size"}, 14);
  const double side = number({"image_size"}, 0) / std::max(patch, 1.0);
  const double positions =
      number({"num_position_embeddings"}, side * side) + 2 * number({"position_embedding_size"}, 0);
  const double inputs = 3 * patch * patch * number({"temporal_patch_size"}, 1) + positions;
  const double tower = width * (inputs + layers * (4 * number({"qkv_hidden_size"}, width) + mlp));

  const double merge = number({"spatial_merge_size", "merge_kernel_size"}, 0);
  if (merge == 0) return tower + language_width * (width + language_width);
  const TreePtr taps = value_at(vision, "deepstack_visual_indexes");
  const double merged = width * merge * merge;
  return tower + static_cast<double>(1 + (taps ? taps->entries.size() : 0)) * merged * (merged + language_width);
}

}  // namespace clustersim
