#include "scenarios/sweep.h"

#include <algorithm>

#include "scenarios/language/layers.h"

namespace clustersim {

Overrides overrides_at(const Sweep& sweep, Overrides common, std::int64_t point, std::int64_t replication) {
  const std::vector<Sweep::Path>& paths = sweep.paths;
  std::vector<Sweep::Setting> settings = sweep.at(point).settings;
  // A path may change a part of what a shorter one sets.
  std::ranges::stable_sort(settings, {}, [&](const auto& setting) { return paths[setting.path].keys.size(); });
  for (const auto& [path, value, place] : settings) common.layers.push_back(layer_at(paths[path].keys, value, place));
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
