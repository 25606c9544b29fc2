#include "analysis/calibrate/constants.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <stdexcept>

#include "analysis/calibrate/bounds.h"
#include "scenarios/language/catalog.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/quantity.h"
#include "workloads/performance/collectives/timing.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {
namespace {

// What a link's latency is while the link does not give it.
using InheritedTime = Seconds (*)(const Server&, const CollectiveLibrary&);

Seconds inherited_launch(const Server& server, const CollectiveLibrary& library) {
  return fixed_times(server, library).launch;
}
Seconds inherited_setup(const Server& /*server*/, const CollectiveLibrary& library) { return library.bulk_setup; }
Seconds inherited_hop(const Server& /*server*/, const CollectiveLibrary& library) { return library.inside_hop; }
Seconds inherited_network_hop(const Server& /*server*/, const CollectiveLibrary& library) {
  return library.network_hop;
}

struct ConstantRule {
  const char* key;
  double spread;                      // how much it differs between clusters, as a log
  InheritedTime inherited = nullptr;  // of a link's latency
  double unset_cap = 0;               // of a cap that is usually not set: the fit may bring it in below this
};

struct EntryRule {
  const char* job_kind;
  const char* catalog_kind;
  KeyPath place;  // in the scenario; "*" is any name
  std::vector<ConstantRule> constants;
  const char* role = catalog_kind;  // in the table of bounds
  bool of_peer_links = false;
};

// NVLink is the same everywhere, while fabrics and PCIe vary with the site. Their wider spreads make the fit blame them
// first for a slow ring. Collectives come first, since jobs use the links' constants.
std::vector<EntryRule> entry_rules(const std::string& group) {
  return {
      {"collective",
       "links",
       {"cluster", "fabric", "technology"},
       {{"efficiency", -0.3}, {"hop", 0.7, inherited_network_hop}, {"thread_rate", -0.5}, {"cpu_rate", -0.5}},
       "fabric"},
      {"collective",
       "links",
       {"cluster", "nodes", group, "server", "gpu", "peer_link", "technology"},
       {{"efficiency", -0.06},
        {"launch", 0.3, inherited_launch},
        {"bulk_setup", 0.3, inherited_setup},
        {"hop", 0.25, inherited_hop}},
       "server-link",
       true},
      {"collective",
       "links",
       {"cluster", "nodes", group, "server", "pcie", "technology"},
       {{"launch", 0.5, inherited_launch}, {"bulk_setup", 1, inherited_setup}, {"hop", 0.5, inherited_hop}},
       "server-link"},
      {"collective",
       "links",
       {"cluster", "nodes", group, "server", "cpu", "socket_technology"},
       {{"efficiency", -0.5}},
       "socket-link"},
      {"collective",
       "links",
       {"cluster", "nodes", group, "server", "cpu", "memory_technology"},
       {{"efficiency", -0.15}},
       "memory-link"},
      {"collective",
       "collectives",
       {"collectives"},
       {{"pcie_efficiency", -0.3},
        {"staged_efficiency", -0.3},
        {"cross_socket_efficiency", -0.5},
        {.key = "root_complex_rate", .spread = -0.5, .unset_cap = 25},
        {"nvls_efficiency", -0.06},
        {"ring_efficiency", -0.1},
        {"ring_exponent", -0.15},
        {"tree_efficiency", -0.1},
        {"bulk_ring_step", 0.3}}},
      {"training",
       "training-software",
       {"jobs", "*", "software"},
       {{"gemm_speed", -0.2}, {"attention_speed", -0.3}, {"launch", 0.5}, {"collective_slowdown", 1}}},
      {"serving",
       "serving-software",
       {"jobs", "*", "software"},
       {{"arithmetic_speed", -0.2},
        {"streaming_speed", -0.2},
        {"iteration_overhead", 1},
        {"sequence_overhead", 1},
        {"request_overhead", 1}}},
  };
}

const ConstantBounds& bounds_named(const std::string& name) {
  const auto found = std::ranges::find(constant_bounds(), name, &ConstantBounds::name);
  if (found == constant_bounds().end()) throw std::logic_error(name + " has no bounds");
  return *found;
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

std::optional<FreeConstant> free_constant(const EntryRule& rule, const ConstantRule& wanted, const Tree& entry,
                                          const Server& server, const CollectiveLibrary& library) {
  TreePtr start = entry.find(wanted.key);
  if (!start && wanted.inherited != nullptr)
    start = make_scalar(fmt::format("{} s", wanted.inherited(server, library).value));
  if (!start && wanted.unset_cap == 0) return std::nullopt;
  const ConstantBounds& bounds = bounds_named(fmt::format("{}.{}", rule.role, wanted.key));
  const std::string unit(bounds.unit);
  return FreeConstant{.path = {rule.catalog_kind, entry.find("name")->text, wanted.key},
                      .unit = unit,
                      .start = start ? in_unit(start->text, unit) : wanted.unset_cap,
                      .low = bounds.low,
                      .high = start ? bounds.high : wanted.unset_cap,
                      .spread = wanted.spread,
                      .unset = !start};
}

// With one rank on each server, as in a test of the network, they carry nothing.
bool peer_links_join(const Server& server, const Job& job) {
  return server.uses_peer_links() && (server.nvlink_rack || job.placement.gpus_per_node.value_or(server.gpus) > 1);
}

std::vector<FreeConstant> constants_of_group(const Experiment& experiment, const Named<NodeGroup>& group,
                                             const TreePtr& resolved, const Scenario& alone) {
  // Large messages say little about latency: fitting it to them alone would spoil the predictions for small ones.
  const std::optional<Bytes> smallest = experiment.points.front().size;
  const bool only_large = smallest && *smallest > Bytes{1 << 20};
  const Server& server = group.value.server;
  std::vector<FreeConstant> constants;
  for (const EntryRule& rule : entry_rules(group.name)) {
    if (rule.job_kind != experiment.kind || (rule.of_peer_links && !peer_links_join(server, alone.jobs.front())))
      continue;
    for (const TreePtr& entry : catalog_entries_at(resolved, rule)) {
      for (const ConstantRule& wanted : rule.constants) {
        if (only_large && wanted.inherited != nullptr) continue;
        if (const auto constant = free_constant(rule, wanted, *entry, server, alone.collectives))
          constants.push_back(*constant);
      }
    }
  }
  return constants;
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
  for (const EntryRule& rule : entry_rules("*")) {
    if (kinds.empty() || kinds.back() != rule.job_kind) kinds.emplace_back(rule.job_kind);
  }
  return kinds;
}

void add_free_constants(std::vector<FreeConstant>& constants, const Experiment& experiment,
                        const LoadedScenario& loaded) {
  const TreePtr resolved = parse_yaml({.text = loaded.resolved});
  const Scenario& alone = loaded.scenario;
  const Outcome outcome = run_alone(alone);
  for (const GpuType& used : outcome.gpu_types.all) {
    const Named<NodeGroup>& group = alone.cluster.nodes[used.group];
    for (const FreeConstant& constant : constants_of_group(experiment, group, resolved, alone)) {
      if (std::ranges::count(constants, constant.path, &FreeConstant::path) == 0) constants.push_back(constant);
    }
  }
}

TreePtr with_constants(TreePtr calibration, const std::vector<FreeConstant>& constants, const Coordinates& point) {
  for (std::size_t i = 0; i < constants.size(); ++i) {
    const FreeConstant& constant = constants[i];
    if (!constant.moves(point[i])) continue;
    const TreePtr value = make_scalar(constant.text(constant.value(point[i])));
    calibration = with_path_set(calibration, layer_at(constant.path, value, {}));
  }
  return calibration;
}

}  // namespace clustersim
