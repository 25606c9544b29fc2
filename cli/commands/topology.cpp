#include <fmt/core.h>

#include <algorithm>

#include "analysis/results/json.h"
#include "cli/commands/command.h"
#include "cli/commands/scenario.h"
#include "cli/terminal/terminal.h"
#include "cli/terminal/text.h"
#include "sim/error.h"
#include "sim/results/metrics.h"
#include "sim/results/wording.h"
#include "topology/views/drawing.h"
#include "topology/views/survey.h"
#include "workloads/operations/site/facility.h"

namespace clustersim {
namespace {

struct TopologyOptions : ScenarioOptions {
  bool dot = false;
};

// The figures of a map that are not 0, as "32 leaf, 16 spine".
std::string counts_text(const Figures& figures, std::string_view path) {
  return listed(figures_under(figures, path), [](const Figure& part) {
    const auto count = std::get<std::int64_t>(part.value);
    return count > 0 ? whole(count) + " " + part.key : "";
  });
}

std::string hops_text(const Figures& figures) {
  std::vector<std::string> phrases;
  for (const Figures& hop : list_at(figures, "hops")) {
    const std::string switches = shown(hop, "switches");
    const std::string way = known(hop, "switches") ? switches + (switches == "1" ? " switch" : " switches") : "no path";
    phrases.push_back(fmt::format("{} for {}{}", way, shown(hop, "share"), phrases.empty() ? " of NIC pairs" : ""));
  }
  return listed(phrases);
}

std::string overview_text(const Figures& figures, const Cluster& cluster) {
  const int gpus = cluster.physical_gpu_count();
  const std::string shared =
      cluster.gpu_count() == gpus ? "" : fmt::format(", which jobs see as {}", whole(cluster.gpu_count()));
  std::vector<TextRow> rows{
      {"Cluster", counted(gpus, "GPU") + " in " + counted(std::ssize(cluster.nodes()), "node") + shared}};
  const std::string storage =
      if_known(figures_under(figures, "storage"),
               "read at {read_bytes_per_s} and written at {write_bytes_per_s}, over the {network} network");
  if (!storage.empty()) rows.push_back({"Storage", storage});
  const std::string bisection = shown(figures, "bisection_bytes_per_s") + " each way";
  if (!known(figures, "fabric")) {
    rows.push_back({"Fabric", "none is needed"});
    if (gpus > 1) rows.push_back({"Bisection", bisection + " between the GPUs"});
    return text_table(rows);
  }
  const double asked = cluster.spec().fabric.oversubscription;
  const std::string ratio = human(cluster.oversubscription());
  rows.push_back(
      {"Fabric", filled(figures_under(figures, "fabric"),
                        "{technology} {kind}, {routing} routing, {oversubscription}:1 at the leaves") +
                     (asked > 1 && human(asked) != ratio ? fmt::format(" ({}:1 asked for)", human(asked)) : "")});
  rows.push_back({"Switches", counts_text(figures, "switches")});
  rows.push_back({"Cables", shown(figures, "cables") + ": " + counts_text(figures, "cables_by_tier")});
  rows.push_back({"Bisection", bisection});
  rows.push_back({"Hops", hops_text(figures)});
  return text_table(rows);
}

std::string parts_text(const Figures& figures) {
  std::vector<TextRow> rows{{"Part", "Group", "Model", "Count", "Power each", "Price each"}};
  for (const Figures& part : list_at(figures, "parts")) {
    const auto amount = [&](std::string_view key, const std::string& unit) {
      return known(part, key) ? fmt::format("{} {}", human(number_at(part, key)), unit) : "-";
    };
    rows.push_back({shown(part, "part"), shown(part, "group"), shown(part, "model"), shown(part, "count"),
                    amount("power_w", "W"),
                    is_true(part, "owned") ? "owned" : amount("price", shown(figures, "currency"))});
  }
  const std::string totals = listed({if_known(figures, "{capital} {currency}"),
                                     if_known(figures, "up to {peak_power_w}"), filled(figures, "{racks:rack}")});
  return text_table(rows, "lllrrr") + fmt::format("In all, with estimates for what is not given: {}\n", totals);
}

// In blocks of columns that fit a line.
std::string matrix_text(const Figures& matrix) {
  constexpr std::size_t columns = 16;
  std::string text;
  const std::size_t width = matrix.empty() ? 0 : std::get<Figures>(matrix.front().value).size();
  for (std::size_t first = 0; first < width; first += columns) {
    std::string heading(7, ' ');
    std::string lines;
    for (const auto& [name, value, metric] : matrix) {
      const auto& cells = std::get<Figures>(value);
      lines += fmt::format("\n  {:<5}", name);
      for (std::size_t i = first; i < std::min(width, first + columns); ++i) {
        const std::size_t room = std::max<std::size_t>(4, cells[i].key.size());
        if (name == matrix.front().key) heading += " " + cells[i].key;
        lines += fmt::format(" {:>{}}", std::get<std::string>(cells[i].value), room);
      }
    }
    text += heading + lines + "\n";
  }
  return text;
}

std::string group_text(const std::string& name, const Figures& group) {
  const std::string nics = if_any(group, "{nics_per_node:NIC}");
  const std::string ports = number_at(group, "ports_per_nic") > 1 ? filled(group, " over {ports_per_nic:port}") : "";
  const bool staged = number_at(group, "gpus_per_node") > 1 && !is_true(group, "p2p");
  const std::string contents = listed(
      {filled(group, "{gpus_per_node:GPU}") + if_known(group, " in an NVLink domain of {nvlink_domain}"),
       staged ? "no peer-to-peer" : "",
       nics.empty() ? "" : fmt::format("{} of {:g} Gb/s{}", nics, number_at(group, "nic_bytes_per_s") * 8 / 1e9, ports),
       filled(group, "PCIe {pcie_generation}"), if_known(group, "{cpu_cores} cores"),
       if_known(group, "{memory_bytes} of memory"), if_known(group, "{storage_bytes} of storage"),
       if_known(group, "storage read at {storage_bytes_per_s}")});
  return text_table({{fmt::format("Each node of {}: {}", name, contents)}}) +
         matrix_text(figures_under(group, "matrix"));
}

std::string survey_text(const Figures& figures, const Cluster& cluster) {
  std::string text = overview_text(figures, cluster) + "\n" + parts_text(figures);
  for (const auto& [name, group, metric] : figures_under(figures, "groups"))
    text += "\n" + group_text(name, std::get<Figures>(group));
  return text +
         "\nNV#: that many NVLinks. XGMI: a direct link. PIX: one PCIe switch. PXB: several.\n"
         "PHB: through a CPU. SYS: across sockets.\n";
}

void show_topology(const TopologyOptions& options) {
  if (options.dot && options.json) throw InputError("--dot and --json are two formats. Choose one.");
  const LoadedScenario loaded = load_scenario(options, {.jobs_optional = true});
  const Scenario& scenario = loaded.scenario;
  Facility facility(scenario.site, scenario.cluster);
  const Cluster cluster = run_at(*loaded.written, [&] {
    return run_under({"cluster"}, [&] { return facility.install(scenario.cluster, scenario.seed); });
  });
  const Equipment equipment = equipment_of(cluster, scenario.site, scenario.currency);
  Warnings warnings = cluster.warnings();
  if (!options.dot) warnings.add(facility.warnings(cluster.spec(), equipment));
  options.caller->warn(warnings.lines());
  if (options.dot) return options.caller->print(drawing(cluster, facility.rack_of_each_node(equipment)));
  const Figures totals{figure("capital", equipment.capital()),
                       figure("peak_power_w", equipment.peak_power()),
                       {"racks", facility.racks(equipment)},
                       {"currency", loaded.currency}};
  const Figures figures = joined(joined({{"format", 1}}, survey(cluster)), totals);
  options.caller->print(options.json ? json_text(figures) : survey_text(figures, cluster));
}

}  // namespace

Command topology_command(const Caller& caller) {
  const auto options = options_for<TopologyOptions>(caller);
  return {"topology", "Show a cluster's parts, bisection bandwidth and paths, or draw it",
          scenario_arguments(*options, {{"--dot", "Print a drawing for Graphviz", &options->dot}}),
          [options] { show_topology(*options); }};
}

}  // namespace clustersim
