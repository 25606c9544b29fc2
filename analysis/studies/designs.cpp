#include "analysis/studies/designs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "scenarios/language/catalog.h"
#include "scenarios/language/layers.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// A node group, with the value of an option at a path below `cluster`.
NodeGroup group_with(const std::string& path, const std::string& yaml, const std::string& option) {
  const ScenarioSource plain =
      ScenarioSource::from_text("cluster: {nodes: {one: {server: {gpu: h100-sxm, gpus: 1, interconnect: pcie}}}}");
  try {
    const Overrides overrides{.sets = {"cluster." + path + "=null", "cluster." + path + '=' + yaml},
                              .jobs_optional = true};
    return plain.load(overrides).scenario.cluster.nodes.front().value;
  } catch (const LocatedError& error) {
    throw InputError(fmt::format("{} {}: {}", option, yaml, error.problem()));
  }
}

// Modules sit on a board that links them all, with a NIC each. Cards have at most a bridge to one neighbour, which is
// left out.
std::string plain_server(const std::string& yaml, const Gpu& gpu, int gpus) {
  const char* board = gpu.peer_link.technology.name.starts_with("nvlink") ? "nvswitch" : "xgmi";
  const std::string nics = !is_card(gpu) ? fmt::format(", nics: {{base: connectx-7, count: {}}}",
                                                       gpu.name.ends_with("-gcd") ? gpus / 2 : gpus)
                           : gpus == 8   ? ", nics: {base: connectx-6, count: 2}"
                                         : "";
  return fmt::format("{{name: plain, gpu: {}, gpus: {}, interconnect: {}{}}}", yaml, gpus,
                     is_card(gpu) || gpus == 1 ? "pcie" : board, nics);
}

// The largest server with this GPU. Modules come in no other.
std::string full_server(const std::string& yaml, const Gpu& gpu) {
  for (const std::string& name : catalog_names("servers")) {
    if (name.ends_with("-tray") && catalog_gpu_of(name) == gpu.name)
      return fmt::format("{{base: {}, gpu: {}}}", name, yaml);
  }
  // A Grace Hopper server is one module, and boards of two-die modules hold four.
  constexpr std::array<std::pair<std::string_view, int>, 3> not_eight{{{"gh200", 1}, {"mi250x", 4}, {"max-1550", 4}}};
  const auto* own = std::ranges::find(not_eight, gpu.name, &std::pair<std::string_view, int>::first);
  return plain_server(yaml, gpu, own == not_eight.end() ? 8 : own->second);
}

void add_counts(const DesignSpace& space, Design design, bool growing, std::vector<Design>& designs) {
  static const std::vector<std::string> usual_fabrics{"{kind: rail-optimized, technology: infiniband}",
                                                      "{kind: fat-tree, technology: infiniband, oversubscription: 3}"};
  static const std::vector<std::string> no_fabric{""};
  const std::vector<std::string>& fabrics = space.fabrics.empty() ? usual_fabrics : space.fabrics;
  const NodeGroup group = group_with("nodes.one.server", design.server, "--server");
  const int unit = std::max(1, group.nodes_per_nvlink_rack());
  design.gpus_per_node = group.server.gpus;
  design.nodes_per_unit = unit;
  std::set<std::optional<int>> counts;
  for (const int nodes : space.nodes) counts.insert(divided_up(nodes, unit) * unit);
  for (int nodes = unit; space.nodes.empty() && growing && nodes * group.server.gpus <= space.most_gpus; nodes *= 2)
    counts.insert(nodes);
  if (space.nodes.empty() && !growing) counts.emplace();
  // One that is too large still gets a row, which says so.
  if (counts.empty() && (designs.empty() || designs.back().family != design.family)) counts.insert(unit);
  for (const std::optional<int> nodes : counts) {
    design.nodes = nodes;
    for (const std::string& fabric : nodes == unit && space.owned.empty() ? no_fabric : fabrics) {
      design.fabric = fabric;
      designs.push_back(design);
    }
  }
}

}  // namespace

bool is_card(const Gpu& gpu) {
  if (gpu.coherent_link.rate > Bandwidth{} || gpu.name.starts_with("mi250x") || gpu.name == "max-1550") return false;
  return gpu.name.find("-pcie") != std::string::npos || gpu.name.ends_with("-nvl") ||
         gpu.peer_link.rate < Bandwidth{150e9};
}

Overrides Design::laid_over(Overrides overrides) const {
  std::vector<std::string> all{"cluster.nodes=null", "cluster.fabric=null", "cluster.degraded_links=null",
                               "cluster.nodes=" + to_json(*make_map(owned))};
  std::string group = "compute";
  while (std::ranges::count(owned, group, &Tree::Entry::key) > 0) group += "-new";
  if (!server.empty()) {
    all.push_back(fmt::format("cluster.nodes.{}={{count: {}}}", group, nodes ? std::to_string(*nodes) : "auto"));
    all.push_back(fmt::format("cluster.nodes.{}.server={}", group, server));
  }
  if (!fabric.empty()) all.push_back("cluster.fabric=" + fabric);
  overrides.sets.insert(overrides.sets.begin(), all.begin(), all.end());
  for (const std::string& set : sets) overrides.layers.push_back(parse_override(set, "choose"));
  return overrides;
}

std::vector<Tree::Entry> owned_nodes(const ScenarioSource& source) {
  // The other groups are replaced, so they need not even be valid.
  const Layers groups = layers_of(layers_of(source.layers(), "cluster"), "nodes");
  bool any = false;
  Overrides overrides{.jobs_optional = true, .layers = {parse_override("jobs=null", "choose")}, .sizing = false};
  for (const TreePtr& layer : groups) {
    for (const auto& [name, group, place] : layer->entries) {
      const bool says = !layers_of(layers_of(groups, name), "owned").empty();
      any = any || says;
      if (!says)
        overrides.layers.push_back(
            layer_at({"cluster", "nodes", name}, std::make_shared<Tree>(Tree{.text = "null"}), place));
    }
  }
  if (!any) return {};
  const TreePtr resolved = parse_yaml(input_from_text(source.load(overrides).resolved, "the owned nodes"));
  std::vector<Tree::Entry> owned = resolved->find("cluster")->find("nodes")->entries;
  std::erase_if(owned, [](const Tree::Entry& group) { return group.value->find("owned")->text != "true"; });
  return owned;
}

std::vector<Design> designs_in(const DesignSpace& space, bool growing) {
  std::vector<Design> designs;
  std::size_t family = 0;
  for (const std::string& yaml : space.fabrics) group_with("fabric", yaml, "--fabric");
  if (!space.owned.empty()) designs.push_back({family++, "", 0, space.fabrics.empty() ? "" : space.fabrics.front()});
  for (const std::string& yaml :
       space.servers.empty() && space.gpus.empty() ? catalog_names("servers") : space.servers) {
    add_counts(space, {.family = family++, .server = yaml}, growing, designs);
  }
  for (const std::string& yaml : space.gpus) {
    const Gpu gpu = group_with("nodes.one.server.gpu", yaml, "--gpu").server.gpu;
    const bool one_node = space.owned.empty() && (space.nodes.empty() || std::ranges::count(space.nodes, 1) > 0);
    for (int gpus = 1; one_node && is_card(gpu) && gpus < 8 && gpus <= space.most_gpus; gpus *= 2)
      designs.push_back({family, plain_server(yaml, gpu, gpus), 1, "", gpus});
    add_counts(space, {family++, full_server(yaml, gpu)}, growing, designs);
  }
  for (Design& design : designs) design.owned = space.owned;
  return designs;
}

}  // namespace clustersim
