#include "scenarios/sweep.h"

#include <algorithm>

#include "scenarios/keys/sweep.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::uint64_t written_seed(const TreePtr& value) {
  std::int64_t seed = 0;
  Reader reader;
  const KeyRules key{.name = "seed"};
  slot_of(seed)->read({{value}, key, key.name, value->place}, reader);
  return seed;
}

}  // namespace

std::int64_t Sweep::points() const {
  std::int64_t count = 1;
  for (const Axis& axis : axes) count *= std::ssize(axis);
  return count;
}

Sweep::Step Sweep::at(std::int64_t point) const {
  Step all;
  std::int64_t stride = points();
  for (const Axis& axis : axes) {
    stride /= std::ssize(axis);
    const Step& step = axis[point / stride % std::ssize(axis)];
    all.label += step.label;
    all.settings.insert(all.settings.end(), step.settings.begin(), step.settings.end());
  }
  return all;
}

std::uint64_t Sweep::seed_of(std::int64_t point, std::int64_t replication) const {
  std::uint64_t first = seed;
  for (const Setting& setting : at(point).settings) {
    if (paths[setting.path].name == "seed") first = written_seed(setting.value);
  }
  // Not first + replication, which sweeps with neighbouring seeds would share. A spreadsheet holds 48 bits exactly.
  return replication == 0 ? first : RandomStream(first, "replications").branch(replication)() >> 16U;
}

Overrides Sweep::overrides(Overrides common, std::int64_t point, std::int64_t replication) const {
  std::vector<Setting> settings = at(point).settings;
  // A path may change a part of what a shorter one sets.
  std::ranges::stable_sort(settings, {}, [&](const Setting& setting) { return paths[setting.path].keys.size(); });
  for (const auto& [path, value, place] : settings) common.layers.push_back(layer_at(paths[path].keys, value, place));
  common.layers.push_back(layer_at({"sweep"}, std::make_shared<const Tree>(Tree{.text = "null"}), {}));
  common.seed = seed_of(point, replication);
  return common;
}

Sweep read_sweep(const ScenarioSource& source, const Overrides& overrides) {
  const Layers layers = source.layers(overrides);
  const Layers own = layers_of(layers, "sweep");
  if (own.empty()) {
    throw LocatedError(source.layers().back()->place,
                       "this scenario has no 'sweep'. Add one, such as sweep: {grid: {jobs.NAME.gpus: [8, 16, 32]}}");
  }
  const Layers seeds = layers_of(layers, "seed");
  return sweep_from(own, seeds.empty() ? Scenario{}.seed : written_seed(seeds.back()));
}

std::string path_part(std::string key) {
  replace_all(key, "%", "%25");
  replace_all(key, "/", "%2F");
  return key.find('.') == std::string::npos ? key : '"' + key + '"';
}

}  // namespace clustersim
