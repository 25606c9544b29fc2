#include "analysis/calibrate/constants.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "scenarios/language/catalog.h"
#include "scenarios/text/quantity.h"

namespace clustersim {
namespace {

struct ConstantRule {
  const char* key;
  const char* unit;
  double low, high;
  double spread;                      // how much it differs between clusters, as a log
  const char* library_key = nullptr;  // of a link's latency: what stands in where the entry has none
};

struct EntryRule {
  const char* job_kind;
  const char* catalog_kind;
  KeyPath place;  // in the scenario; "*" is any name
  std::vector<ConstantRule> constants;
};

// NVLink is the same everywhere, while fabrics and PCIe vary with the site. Their wider spreads make the fit blame them
// first for a slow ring. Collectives come first, since jobs use the links' constants.
std::vector<EntryRule> entry_rules() {
  const auto launch = [](double spread) { return ConstantRule{"launch", "us", 1, 100, spread, "launch"}; };
  const auto hop = [](double spread) { return ConstantRule{"hop", "us", 0.1, 20, spread, "inside_hop"}; };
  return {
      {"collective",
       "links",
       {"cluster", "fabric", "technology"},
       {{"efficiency", "", 0.05, 0.99, -0.3}, {"hop", "us", 0.5, 500, 0.7, "network_hop"}}},
      {"collective",
       "links",
       {"cluster", "nodes", "*", "server", "gpu", "peer_link", "technology"},
       {{"efficiency", "", 0.2, 0.98, -0.06}, launch(0.3), hop(0.25)}},
      {"collective", "links", {"cluster", "nodes", "*", "server", "pcie", "technology"}, {launch(0.5), hop(0.5)}},
      {"collective",
       "links",
       {"cluster", "nodes", "*", "server", "cpu", "socket_technology"},
       {{"efficiency", "", 0.01, 0.9, -0.5}}},
      {"collective",
       "collectives",
       {"collectives"},
       {{"pcie_efficiency", "", 0.05, 1, -0.3},
        {"root_complex_rate", "GB/s", 1, 128, -0.5},
        {"nvls_efficiency", "", 0.4, 1, -0.06},
        {"ring_efficiency", "", 0.3, 1, -0.1},
        {"ring_exponent", "", 0.8, 4, -0.15},
        {"tree_efficiency", "", 0.3, 1, -0.1},
        {"bulk_setup", "us", 1, 100, 0.3},
        {"bulk_ring_step", "us", 1, 50, 0.3}}},
      {"training",
       "training-software",
       {"jobs", "*", "software"},
       {{"gemm_speed", "", 0.3, 1.25, -0.2},
        {"attention_speed", "", 0.2, 1.5, -0.3},
        {"launch", "us", 1, 500, 0.5},
        {"collective_slowdown", "", 0.02, 3, 1}}},
      {"serving",
       "serving-software",
       {"jobs", "*", "software"},
       {{"arithmetic_speed", "", 0.3, 1.25, -0.2},
        {"streaming_speed", "", 0.3, 1.2, -0.2},
        {"iteration_overhead", "ms", 0.02, 50, 1},
        {"sequence_overhead", "us", 0.5, 1000, 1},
        {"request_overhead", "ms", 0.5, 500, 1}}},
  };
}

std::vector<TreePtr> trees_at(const TreePtr& tree, std::span<const std::string> place) {
  if (place.empty()) return {tree};
  std::vector<TreePtr> found;
  for (const Tree::Entry& entry : tree->entries) {
    if (place.front() != "*" && place.front() != entry.key) continue;
    std::ranges::move(trees_at(entry.value, place.subspan(1)), std::back_inserter(found));
  }
  return found;
}

// A calibration applies only to entries that are based on the catalog.
std::vector<TreePtr> catalog_entries_at(const TreePtr& resolved, const EntryRule& rule) {
  const std::vector<std::string> names = catalog_names(rule.catalog_kind);
  std::vector<TreePtr> entries = trees_at(resolved, rule.place);
  std::erase_if(entries, [&](const TreePtr& entry) {
    const TreePtr name = entry->find("name");
    return !name || std::ranges::find(names, name->text) == names.end();
  });
  return entries;
}

double in_unit(const std::string& text, const std::string& unit) {
  std::string currency;
  if (unit.empty()) return parse_quantity(text, {}, currency);
  const Dimension dimension = unit.ends_with("/s") ? dimension_of(Bandwidth{}) : dimension_of(Seconds{});
  return parse_quantity(text, dimension, currency) / parse_quantity("1 " + unit, dimension, currency);
}

TreePtr with_scalar_at(const TreePtr& map, std::span<const std::string> path, const std::string& text) {
  if (path.empty()) return make_scalar(text);
  std::vector<Tree::Entry> entries = map ? map->entries : std::vector<Tree::Entry>{};
  auto entry = std::ranges::find(entries, path.front(), &Tree::Entry::key);
  if (entry == entries.end()) entry = entries.insert(entry, {path.front()});
  entry->value = with_scalar_at(entry->value, path.subspan(1), text);
  return make_map(std::move(entries));
}

}  // namespace

Interval FreeConstant::bounds() const {
  const double origin = value(0);
  const double to_low = std::log(low / origin) / spread;
  const double to_high = std::log(std::max(high, origin) / origin) / spread;
  return {std::min(to_low, to_high), std::max(to_low, to_high)};
}

bool FreeConstant::moves(double coordinate) const { return std::abs(coordinate * spread) >= 0.005; }

double FreeConstant::value(double coordinate) const { return std::max(start, low) * std::exp(coordinate * spread); }

std::string FreeConstant::text(double value) const {
  return fmt::format("{:.4g}{}{}", value, unit.empty() ? "" : " ", unit);
}

std::vector<std::string> calibrated_kinds() {
  std::vector<std::string> kinds;
  for (const EntryRule& rule : entry_rules()) {
    if (kinds.empty() || kinds.back() != rule.job_kind) kinds.emplace_back(rule.job_kind);
  }
  return kinds;
}

void add_free_constants(std::vector<FreeConstant>& constants, const Experiment& experiment, const TreePtr& resolved) {
  // Large messages say little about latency: fitting it to them alone would spoil the predictions for small ones.
  const std::optional<Bytes> smallest = experiment.points.front().size;
  const bool only_large = smallest && *smallest > Bytes{1 << 20};
  for (const EntryRule& rule : entry_rules()) {
    if (rule.job_kind != experiment.kind) continue;
    for (const TreePtr& entry : catalog_entries_at(resolved, rule)) {
      for (const auto& [key, unit, low, high, spread, library_key] : rule.constants) {
        if (only_large && library_key != nullptr) continue;
        TreePtr start = entry->find(key);
        if (!start && library_key != nullptr) start = resolved->find("collectives")->find(library_key);
        const KeyPath path{rule.catalog_kind, entry->find("name")->text, key};
        if (!start || std::ranges::find(constants, path, &FreeConstant::path) != constants.end()) continue;
        constants.push_back({path, unit, in_unit(start->text, unit), low, high, spread});
      }
    }
  }
}

TreePtr with_constants(TreePtr calibration, const std::vector<FreeConstant>& constants, const Coordinates& point) {
  for (std::size_t i = 0; i < constants.size(); ++i) {
    const FreeConstant& constant = constants[i];
    if (!constant.moves(point[i])) continue;
    calibration = with_scalar_at(calibration, constant.path, constant.text(constant.value(point[i])));
  }
  return calibration;
}

}  // namespace clustersim
