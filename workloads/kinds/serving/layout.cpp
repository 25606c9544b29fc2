#include "workloads/kinds/serving/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/error.h"

namespace clustersim {
namespace {

void check_serving_stages(const Transformer& model, const ServingLayout& layout) {
  if (layout.pipeline > model.layers) {
    throw InputError(fmt::format("{} stages need as many layers, and the model has {}", layout.pipeline, model.layers),
                     {"pipeline"});
  }
  const std::vector<int>& given = layout.stage_layers;
  const std::int64_t sum = std::accumulate(given.begin(), given.end(), std::int64_t{0});
  if (given.empty() || (std::ssize(given) == layout.pipeline && sum == model.layers)) return;
  throw InputError(fmt::format("'stage_layers' needs a number for each of the {} stages, and they must add up to the "
                               "model's {} layers. It has {} that add up to {}",
                               layout.pipeline, model.layers, given.size(), sum),
                   {"stage_layers"});
}

void check_expert_options(const ServingLayout& layout) {
  const auto need = [](bool given, bool met, const char* key, const char* what) {
    if (given && !met) throw InputError(fmt::format("'{}' needs {}", key, what), {key});
  };
  constexpr const char* groups = "'data' above 1: within one tensor group, no token travels to its experts";
  need(layout.dispatch.has_value(), layout.data > 1, "dispatch", groups);
  need(layout.overlaps(), layout.data > 1, "overlap_batches", groups);
  need(layout.dispatch.value_or(Dispatch::all_gather) != Dispatch::all_gather, layout.expert == layout.stage_gpus(),
       "dispatch", "to be all-gather when experts are sliced; for whole ones, leave 'expert' out");
  need(layout.redundant_experts > 0, layout.expert > 1, "redundant_experts", "'expert' above 1");
  need(layout.redundant_experts > 0, layout.balances(), "redundant_experts", "'balance_experts', which places them");
  need(layout.balances(), layout.expert > 1, "balance_experts", "'expert' above 1");
}

void check_serving_experts(const Transformer& model, const ServingLayout& layout) {
  if (layout.stage_gpus() % layout.expert != 0) {
    throw InputError(fmt::format("'expert' groups are carved out of a stage's {} GPUs, so {} must divide that number; "
                                 "raise 'tensor' or 'data'",
                                 layout.stage_gpus(), layout.expert),
                     {"expert"});
  }
  if (layout.data > 1 && model.experts == 0) {
    throw InputError(
        "'data' spreads one copy of a model's experts over all the GPUs of a stage, and this model is dense; for "
        "independent copies use 'replicas'",
        {"data"});
  }
  check_expert_options(layout);
  if (model.experts == 0 || (model.experts + layout.redundant_experts) % layout.expert == 0) return;
  const int fewest = (layout.expert - model.experts % layout.expert) % layout.expert;
  throw InputError(fmt::format("{} GPUs cannot share the model's {} experts and {} redundant ones evenly. Use a number "
                               "of GPUs that divides them, or 'redundant_experts: {}'",
                               layout.expert, model.experts, layout.redundant_experts, fewest),
                   {layout.redundant_experts > 0 ? "redundant_experts" : "expert"});
}

}  // namespace

void check_serving_layout(const Model& model, const ServingLayout& layout) {
  const auto* transformer = std::get_if<Transformer>(&model.shape);
  if (transformer == nullptr) {
    check_expert_options(layout);
    if (layout.gpus() == 1 && layout.expert == 1 && layout.stage_layers.empty()) return;
    throw InputError("only a transformer can be split over GPUs for serving; use 'replicas' for more throughput");
  }
  check_serving_stages(*transformer, layout);
  check_serving_experts(*transformer, layout);
  Transformer placed = *transformer;
  if (placed.experts > 0) placed.experts += layout.redundant_experts;
  try {
    check_sharding(placed, layout.sharding());
  } catch (const InputError& error) {
    throw error.path() == KeyPath{"expert_tensor"} ? InputError(error.what(), {"tensor"}) : error;
  }
}

LayerRange stage_layers(const Transformer& model, const ServingLayout& layout, int stage) {
  if (const std::vector<int>& given = layout.stage_layers; !given.empty()) {
    return {.first = std::accumulate(given.begin(), given.begin() + stage, 0), .count = given[stage]};
  }
  const int each = model.layers / layout.pipeline;
  const int longer = model.layers % layout.pipeline;
  return {.first = stage * each + std::min(stage, longer), .count = each + (stage < longer ? 1 : 0)};
}

}  // namespace clustersim
