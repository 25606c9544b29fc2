#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "analysis/report/charts.h"

namespace clustersim {
namespace {

// "gpu" for "node3/gpu1". Empty for a switch of the fabric, whose name may be the user's.
std::string kind_outside_fabric(std::string_view name, std::string_view tier) {
  const bool of_node = name.starts_with("node") && name.find('/') != std::string_view::npos;
  if (!of_node && (tier == "storage-client" || tier == "file-system")) return std::string(name);
  if (!of_node) return tier == "nvlink" ? "nvswitch" : "";
  name.remove_prefix(name.rfind('/') + 1);
  return std::string(name.substr(0, name.find_first_of("0123456789")));
}

// Devices of one kind with neighbouring numbers, drawn as one.
class DeviceGroups {
 public:
  DeviceGroups(const StoredFile& trace, std::size_t most_groups) : trace_(trace) {
    const DataTable names = trace.read("names/device");
    for (const std::string& name : names.texts("name")) devices_[name];
    find_kinds();
    std::map<std::string, std::vector<const std::string*>> by_kind;
    for (const std::string& name : names.texts("name")) {
      if (!device(name).kind.empty()) by_kind[device(name).kind].push_back(&name);
    }
    std::int64_t group = 0;
    for (const auto& [kind, members] : by_kind) {
      // A power of two, so that groups of different kinds cover the same servers.
      const std::size_t size = std::bit_ceil((members.size() + most_groups - 1) / most_groups);
      for (std::size_t first = 0; first < members.size(); first += size, ++group) {
        const auto own = std::span(members).subspan(first, std::min(size, members.size() - first));
        for (const std::string* name : own) device(*name).group = group;
        table_.add({kind, *own.front(), *own.back(), std::ssize(own)});
      }
    }
  }

  std::int64_t group_of(const std::string& name) { return device(name).group; }
  const ChartTable& table() const { return table_; }

 private:
  struct Device {
    std::string kind;
    std::int64_t group = -1;
  };

  Device& device(const std::string& name) {
    const auto found = devices_.find(name);
    if (found == devices_.end()) trace_.refuse_as_damaged("a link has an end without a name");
    return found->second;
  }

  // A switch is of the lowest tier that it is cabled to.
  void find_kinds() {
    trace_.each_row("links", [&](const DataRow& link) {
      const std::string& tier = link.text("tier");
      std::string& kind = device(link.text("from")).kind;
      if (kind.empty()) kind = kind_outside_fabric(link.text("from"), tier);
      if (kind.empty()) kind = "core";
      if (kind == "core" && tier == "uplink") kind = "spine";
      if ((kind == "core" || kind == "spine") && tier == "nic") kind = "leaf";
    });
  }

  const StoredFile& trace_;
  std::unordered_map<std::string, Device> devices_;  // only looked up
  ChartTable table_{"devices", {"kind", "first", "last", "count"}};
};

// Both directions count as links.
struct LinkBundle {
  std::int64_t links = 0;
  double capacity = 0;
  double mean_load = 0;  // of the busiest link
  double peak_load = 0;
};

}  // namespace

std::vector<ChartTable> topology_charts(const StoredFile& trace, std::size_t most_groups) {
  if (!trace.has("links") || trace.rows("links") == 0) return {};
  DeviceGroups groups(trace, most_groups);
  std::map<std::tuple<std::int64_t, std::int64_t, std::string>, LinkBundle> bundles;
  trace.each_row("links", [&](const DataRow& link) {
    const std::int64_t from = groups.group_of(link.text("from"));
    const std::int64_t to = groups.group_of(link.text("to"));
    LinkBundle& bundle = bundles[{std::min(from, to), std::max(from, to), link.text("tier")}];
    ++bundle.links;
    bundle.capacity += link.real("capacity_bytes_per_s");
    bundle.mean_load = std::max(bundle.mean_load, link.real("mean_load"));
    bundle.peak_load = std::max(bundle.peak_load, link.real("peak_load"));
  });
  ChartTable table("bundles", {"from", "to", "tier", "links", "capacity_bytes_per_s", "mean_load", "peak_load"});
  for (const auto& [key, bundle] : bundles) {
    const auto& [from, to, tier] = key;
    if (from >= 0) table.add({from, to, tier, bundle.links, bundle.capacity, bundle.mean_load, bundle.peak_load});
  }
  return {groups.table(), table};
}

}  // namespace clustersim
