#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/language/slot.h"
#include "scenarios/text/tree.h"

namespace clustersim {

constexpr std::int64_t most_sweep_runs = 1'000'000;

// The `sweep` key of a scenario. Its points are every way to take one step along each axis.
struct Sweep {
  struct Path {
    std::string name;  // dotted, with a key that has a dot in quotes
    KeyPath keys;
    std::string design;  // "cases", "grid" or "latin_hypercube"
  };
  struct Setting {
    std::size_t path;  // in `paths`
    TreePtr value;
    Place place;  // where the path is written
  };
  struct Step {
    std::string label;  // of a case
    std::vector<Setting> settings;
  };
  using Axis = std::vector<Step>;

  std::vector<Path> paths;
  std::vector<Axis> axes;  // the cases, each path of the grid, then the Latin hypercube; the last varies fastest
  std::int64_t replications = 1;
  std::uint64_t seed = 1;  // the scenario's

  bool has_cases() const { return !axes.empty() && !axes.front().front().label.empty(); }
  std::int64_t points() const;
  // The point's case, and all its settings.
  Step at(std::int64_t point) const;
  std::vector<TreePtr> layers_for(Step step) const;  // that set what it does
  // The same for every point, unless `seed` is swept. Replication 0 has the scenario's.
  std::uint64_t seed_of(std::int64_t point, std::int64_t replication) const;
};

// From the layers of the `sweep` and `seed` keys. Throws LocatedError.
Sweep sweep_from(const std::vector<TreePtr>& layers, const std::vector<TreePtr>& seeds);

// The key in a scenario that is loaded for one run. It is checked, and left out of the resolved scenario.
Slot sweep_slot();

// A key as part of a dotted path that can name a column: in quotes if it has a dot, and with '%' and '/' as "%25" and
// "%2F", since HDF5 cannot have a slash in a name.
std::string path_part(std::string key);

}  // namespace clustersim
