#include "scenarios/sweep.h"

#include <algorithm>

#include "scenarios/language/layers.h"

namespace clustersim {

Overrides overrides_at(const Sweep& sweep, Overrides common, std::int64_t point, std::int64_t replication) {
  std::ranges::copy(sweep.layers_for(sweep.at(point)), std::back_inserter(common.layers));
  common.layers.push_back(layer_at({"sweep"}, std::make_shared<const Tree>(Tree{.text = "null"}), {}));
  common.seed = sweep.seed_of(point, replication);
  return common;
}

Sweep read_sweep(const ScenarioSource& source, const Overrides& overrides) {
  const Layers layers = source.layers(overrides);
  const Layers own = layers_of(layers, "sweep");
  if (own.empty()) {
    throw LocatedError(source.layers().back()->place,
                       "this scenario has no 'sweep'. Add one, such as sweep: {grid: {jobs.NAME.gpus: [8, 16, 32]}}");
  }
  return sweep_from(own, layers_of(layers, "seed"));
}

}  // namespace clustersim
