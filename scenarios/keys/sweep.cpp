#include "scenarios/keys/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "scenarios/keys/sweep_range.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {
namespace {

using SweepEntries = std::vector<Tree::Entry>;

std::uint64_t written_seed(const TreePtr& value) {
  std::int64_t seed = 0;
  Reader reader;
  const KeyRules key{.name = "seed"};
  slot_of(seed)->read({{value}, key, key.name, value->place}, reader);
  return seed;
}

std::string dotted_path(const KeyPath& keys) {
  std::string path;
  for (const std::string& key : keys) path += (path.empty() ? "" : ".") + path_part(key);
  return path;
}

// A map whose values are kept as they were written, since what they mean depends on the path that they are for. An
// override replaces or deletes a whole entry.
class SweepEntriesForm : public Form {
 public:
  enum class Of : std::uint8_t { values, cases };

  SweepEntriesForm(SweepEntries& entries, Of of) : entries_(entries), of_(of) {}

  TreePtr read(const Given& given, Reader& /*reader*/) const override {
    for (const TreePtr& layer : given.layers) {
      if (!layer->is_map()) {
        throw LocatedError(layer->place,
                           fmt::format("'{}' takes a map, {}, not {}", given.name, what(), describe(*layer)));
      }
      for (const Tree::Entry& entry : layer->entries) add(entry);
    }
    return given.top();
  }

  Shape shape(const KeyRules& /*key*/, Reader& /*reader*/) const override {
    return {.type = Shape::Type::any, .what = fmt::format("`{}`", what())};
  }

 private:
  std::string_view what() const { return of_ == Of::values ? "{PATH: VALUES}" : "{LABEL: {PATH: VALUE}}"; }

  void add(const Tree::Entry& entry) const {
    const Tree& value = *entry.value;
    // A path may also be written as nested maps, which is what `--set sweep.grid.a.b=[1, 2]` makes.
    if (of_ == Of::values && value.is_map() && !value.entries.empty() && !value.find("from") && !value.find("to")) {
      for (const Tree::Entry& inner : value.entries) add({entry.key + '.' + inner.key, inner.value, inner.place});
      return;
    }
    const auto old = std::ranges::find(entries_, entry.key, &Tree::Entry::key);
    if (value.is_path && old != entries_.end()) {
      throw LocatedError(entry.place, fmt::format("set the whole of {}, not a part of it", in_quotes(entry.key)));
    }
    if (old == entries_.end()) {
      entries_.push_back(entry);
    } else if (value.is_null()) {
      entries_.erase(old);
    } else {
      *old = entry;
    }
  }

  SweepEntries& entries_;
  Of of_;
};

struct HypercubeKeys {
  std::int64_t samples = 0;
  SweepEntries ranges;
};

void declare(Keys& keys, HypercubeKeys& cube) {
  keys.required("samples", cube.samples, "How many.").between(1, most_sweep_runs);
  keys.required("ranges", Slot(std::make_shared<SweepEntriesForm>(cube.ranges, SweepEntriesForm::Of::values)),
                "For each path, a list or a range, which is continuous without `step`, `times` or `count`.");
}

// The key as it is written.
struct SweepKeys {
  SweepEntries cases, grid;
  std::optional<HypercubeKeys> cube;
  std::int64_t replications = 1;
};

Slot sweep_keys_slot(SweepKeys& sweep) {
  return map_slot([&sweep](Keys& keys) {
    using Of = SweepEntriesForm::Of;
    keys.optional("cases", Slot(std::make_shared<SweepEntriesForm>(sweep.cases, Of::cases)),
                  "Named sets of changes. Each is crossed with the rest.");
    keys.optional(
        "grid", Slot(std::make_shared<SweepEntriesForm>(sweep.grid, Of::values)),
        "For each path, a list or a range `{from, to}` with `step`, `times` or `count`. All combinations run.");
    keys.optional("latin_hypercube", sweep.cube, "A sample that covers each path's values evenly.");
    keys.optional("replications", sweep.replications, "Runs of each point, with seeds that all points share.")
        .between(1, most_sweep_runs);
  });
}

// Before any of its values are made.
void check_sweep_size(const SweepKeys& keys, const Place& place) {
  std::int64_t runs = keys.replications;
  const auto cross_with = [&](std::int64_t steps, const Place& where) {
    runs *= std::max<std::int64_t>(steps, 1);
    if (runs <= most_sweep_runs) return;
    throw LocatedError(where, "with this, the sweep has more than 1,000,000 runs. Sample it with 'latin_hypercube'");
  };
  cross_with(std::ssize(keys.cases), place);
  for (const auto& [path, values, where] : keys.grid) {
    cross_with(values->is_map() ? SweepRange(*values).step_count() : std::ssize(values->entries), where);
  }
  if (keys.cube) cross_with(keys.cube->samples, place);
}

class SweepBuilder {
 public:
  explicit SweepBuilder(std::uint64_t seed) : sweep_{.seed = seed} {}

  Sweep build(const SweepKeys& keys, const Place& place) {
    check_sweep_size(keys, place);
    sweep_.replications = keys.replications;
    if (!keys.cases.empty()) sweep_.axes.push_back(cases_axis(keys.cases));
    for (const Tree::Entry& entry : keys.grid) sweep_.axes.push_back(grid_axis(entry));
    if (keys.cube) {
      if (keys.cube->ranges.empty()) throw LocatedError(place, "a Latin hypercube needs at least one path in 'ranges'");
      Sweep::Axis samples(keys.cube->samples);
      for (const Tree::Entry& entry : keys.cube->ranges) sample(entry, samples);
      sweep_.axes.push_back(std::move(samples));
    }
    return std::move(sweep_);
  }

 private:
  std::size_t path_of(const Tree::Entry& entry, const std::string& design) {
    KeyPath keys = parse_key_path(entry.key, entry.place);
    if (keys.front() == "sweep") throw LocatedError(entry.place, "a sweep cannot vary 'sweep'");
    const auto known = std::ranges::find(sweep_.paths, keys, &Sweep::Path::keys);
    if (known == sweep_.paths.end()) {
      sweep_.paths.push_back({dotted_path(keys), std::move(keys), design});
      return sweep_.paths.size() - 1;
    }
    if (design != "cases") {
      throw LocatedError(entry.place, fmt::format("{} is already swept in '{}'", in_quotes(entry.key), known->design));
    }
    return known - sweep_.paths.begin();
  }

  Sweep::Axis cases_axis(const SweepEntries& cases) {
    Sweep::Axis axis;
    for (const auto& [label, changes, place] : cases) {
      if (label.empty() || !changes->is_map()) {
        throw LocatedError(place, "a case is LABEL: {PATH: VALUE}, or LABEL: {} for the scenario as it is");
      }
      Sweep::Step& step = axis.emplace_back(Sweep::Step{label});
      for (const Tree::Entry& entry : changes->entries) {
        Layers checked;
        push_layer(checked, entry);  // refuses a path without a value
        step.settings.push_back({path_of(entry, "cases"), entry.value, entry.place});
      }
    }
    return axis;
  }

  // None for a continuous range.
  static std::vector<TreePtr> listed_values(const Tree::Entry& entry) {
    const Tree& given = *entry.value;
    if (given.is_map()) return SweepRange(given).steps();
    if (given.entries.empty()) {
      throw LocatedError(given.place, fmt::format("{} takes a list of values, such as [8, 16], or a range, such as "
                                                  "{{from: 8, to: 64, times: 2}}, not {}",
                                                  in_quotes(entry.key), given.is_list() ? "[]" : describe(given)));
    }
    std::vector<TreePtr> values(given.entries.size());
    std::ranges::transform(given.entries, values.begin(), &Tree::Entry::value);
    return values;
  }

  Sweep::Axis grid_axis(const Tree::Entry& entry) {
    const std::size_t path = path_of(entry, "grid");
    Sweep::Axis axis;
    for (const TreePtr& value : listed_values(entry)) axis.push_back({"", {{path, value, entry.place}}});
    if (axis.empty()) throw LocatedError(entry.value->place, "in a grid, a range needs 'step', 'times' or 'count'");
    return axis;
  }

  // One value from each of as many equal strata as there are samples, in random order (McKay, Beckman and Conover).
  void sample(const Tree::Entry& entry, Sweep::Axis& samples) {
    const std::size_t path = path_of(entry, "latin_hypercube");
    const std::vector<TreePtr> values = listed_values(entry);
    const auto range = values.empty() ? std::optional(SweepRange(*entry.value)) : std::nullopt;
    RandomStream random = RandomStream(sweep_.seed, "latin_hypercube").branch(sweep_.paths[path].name);
    std::vector<double> strata(samples.size());
    std::iota(strata.begin(), strata.end(), 0);
    for (std::int64_t i = 0; i < std::ssize(samples); ++i) {
      std::swap(strata[i], strata[random.between(i, std::ssize(samples) - 1)]);
      const double share = (strata[i] + random.uniform()) / static_cast<double>(samples.size());
      const auto index = static_cast<std::size_t>(share * static_cast<double>(values.size()));
      samples[i].settings.push_back(
          {path, range ? range->at(share) : values[std::min(index, values.size() - 1)], entry.place});
    }
  }

  Sweep sweep_;
};

class UnusedSweepForm : public Form {
 public:
  TreePtr read(const Given& given, Reader& reader) const override {
    sweep_from(given.layers, {});
    reader.warnings.emplace_back("only 'clustersim sweep' varies the scenario as its 'sweep' key says");
    return given.top();
  }

  TreePtr write(const TreePtr& /*written*/, const KeyRules& /*key*/, Reader& /*reader*/) const override { return {}; }

  Shape shape(const KeyRules& key, Reader& reader) const override {
    SweepKeys keys;
    return sweep_keys_slot(keys)->shape(key, reader);
  }
};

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

std::vector<TreePtr> Sweep::layers_for(Step step) const {
  // A path may change a part of what a shorter one sets.
  std::ranges::stable_sort(step.settings, {}, [&](const Setting& setting) { return paths[setting.path].keys.size(); });
  std::vector<TreePtr> layers;
  layers.reserve(step.settings.size());
  for (const auto& [path, value, place] : step.settings) layers.push_back(layer_at(paths[path].keys, value, place));
  return layers;
}

std::uint64_t Sweep::seed_of(std::int64_t point, std::int64_t replication) const {
  std::uint64_t first = seed;
  for (const Setting& setting : at(point).settings) {
    if (paths[setting.path].name == "seed") first = written_seed(setting.value);
  }
  // Not first + replication, which sweeps with neighbouring seeds would share. A spreadsheet holds 48 bits exactly.
  return replication == 0 ? first : RandomStream(first, "replications").branch(replication)() >> 16U;
}

Sweep sweep_from(const Layers& layers, const Layers& seeds) {
  SweepKeys keys;
  Reader reader;
  const KeyRules key{.name = "sweep"};
  const Place& place = layers.front()->place;
  sweep_keys_slot(keys)->read({layers, key, key.name, place}, reader);
  return SweepBuilder(seeds.empty() ? Scenario{}.seed : written_seed(seeds.back())).build(keys, place);
}

Slot sweep_slot() { return std::make_shared<UnusedSweepForm>(); }

std::string path_part(std::string key) {
  replace_all(key, "%", "%25");
  replace_all(key, "/", "%2F");
  return key.find('.') == std::string::npos ? key : '"' + key + '"';
}

}  // namespace clustersim
