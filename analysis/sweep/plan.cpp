#include "analysis/sweep/plan.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "analysis/results/version.h"
#include "scenarios/keys/registries.h"
#include "scenarios/keys/sweep_range.h"
#include "scenarios/language/catalog.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// Finds wrong paths, and makes the source read every file that some point names.
class SweepTrial {
 public:
  explicit SweepTrial(SweepPlan& plan) : plan_(plan), paths_(plan.sweep.paths.size()) {
    for (const Sweep::Axis& axis : plan.sweep.axes) {
      for (const Sweep::Step& step : axis) {
        for (const Sweep::Setting& setting : step.settings) untried_[kind_of_value(setting)] = most_attempts;
      }
    }
    untried_[{}] = most_attempts;  // the scenario itself
  }

  void run() {
    // In a scattered order, so that one bad value does not use up the attempts of the others.
    const std::int64_t points = plan_.sweep.points();
    const std::int64_t stride = scattering_stride(points);
    for (std::int64_t i = 0; i < points && !untried_.empty(); ++i) attempt(i * stride % points);

    for (const PathTrial& path : paths_) {
      if (!path.loaded && path.blamed) throw InputError(*path.blamed);
    }
    if (!any_loaded_) throw InputError(first_error_);
  }

 private:
  static constexpr int most_attempts = 200;

  struct PathTrial {
    bool loaded = false;
    std::optional<std::string> blamed;  // an error that points at the path itself, not at its value
  };

  // All numbers are of one kind, since none can name a file.
  std::string kind_of_value(const Sweep::Setting& setting) const {
    return plan_.sweep.paths[setting.path].name + '=' + (amount_in(*setting.value) ? "" : to_yaml(*setting.value));
  }

  void attempt(std::int64_t point) {
    const std::vector<Sweep::Setting> settings = plan_.sweep.at(point).settings;
    std::vector<std::string> kinds(1);
    for (const Sweep::Setting& setting : settings) kinds.push_back(kind_of_value(setting));
    std::erase_if(kinds, [&](const std::string& kind) { return !untried_.contains(kind); });
    if (kinds.empty()) return;

    const bool loaded = load(point, settings);
    for (const Sweep::Setting& setting : settings) paths_[setting.path].loaded |= loaded;
    for (const std::string& kind : kinds) {
      if (loaded || --untried_[kind] <= 0) untried_.erase(kind);
    }
  }

  bool load(std::int64_t point, const std::vector<Sweep::Setting>& settings) {
    try {
      LoadedScenario loaded = plan_.load(point, 0);
      if (!std::exchange(any_loaded_, true)) {
        plan_.identity.name = loaded.scenario.name;
        plan_.warnings = std::move(loaded.warnings);
      }
      plan_.inputs = std::move(loaded.inputs);
      return true;
    } catch (const LocatedError& error) {
      if (first_error_.empty()) first_error_ = error.what();
      for (const Sweep::Setting& setting : settings) {
        const std::string at_path = LocatedError(setting.place, error.problem()).what();
        if (at_path == error.what()) paths_[setting.path].blamed = at_path;
      }
    } catch (const InputError& error) {
      if (first_error_.empty()) first_error_ = error.what();
    }
    return false;
  }

  SweepPlan& plan_;
  std::map<std::string, int> untried_;  // the attempts that are left
  std::vector<PathTrial> paths_;
  bool any_loaded_ = false;
  std::string first_error_;
};

// It depends on what files hold, not on where they are or on the scenario's comments, so that shards may run anywhere.
std::string sweep_fingerprint(const SweepPlan& plan, const std::vector<TreePtr>& layers) {
  std::set<std::string> hashes;
  for (const std::string& path : plan.inputs) {
    const auto is_file = [&](const TreePtr& layer) { return layer->place.file->path == path; };
    if (std::ranges::none_of(layers, is_file)) hashes.insert(sha256(read_bytes(path, most_table_bytes)));
  }
  std::string all = std::string(program_version()) + plan.source.registries().version + plan.identity.scenario;
  for (const std::string& hash : hashes) all += hash;
  for (const CatalogEntry& entry : catalog()) all += entry.text;
  return sha256(all);
}

}  // namespace

std::int64_t scattering_stride(std::int64_t points) {
  std::int64_t stride = points * 618 / 1000;  // the golden ratio spreads most evenly
  while (std::gcd(stride, points) != 1) ++stride;
  return stride;
}

SweepPlan plan_sweep(const ScenarioSource& source, const Overrides& overrides) {
  SweepPlan plan{source, overrides, read_sweep(source, overrides)};
  SweepTrial(plan).run();

  SweepIdentity& identity = plan.identity;
  const std::vector<TreePtr> layers = source.layers(overrides);
  for (const TreePtr& layer : layers) identity.scenario += (identity.scenario.empty() ? "" : "---\n") + to_yaml(*layer);
  identity.fingerprint = sweep_fingerprint(plan, layers);
  identity.seed = static_cast<std::int64_t>(plan.sweep.seed);
  identity.points = plan.sweep.points();
  identity.replications = plan.sweep.replications;
  return plan;
}

}  // namespace clustersim
