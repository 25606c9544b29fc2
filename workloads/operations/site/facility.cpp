#include "workloads/operations/site/facility.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clustersim {
namespace {

constexpr double throttle_celsius = 87;
constexpr double continuous_load = 0.8;  // of a breaker's rating
constexpr double rounding_slack = 1e-9;

Named<Cooling> cooling_for(const SiteSpec& site, const ClusterSpec& cluster) {
  if (site.cooling) return *site.cooling;
  const bool rack_scale =
      std::ranges::any_of(cluster.nodes, [](const auto& group) { return group.value.domain_spans_servers(); });
  const Registry<Cooling> kinds = cooling_kinds();
  return *std::ranges::find(kinds, rack_scale ? "direct-liquid" : "air", &Named<Cooling>::name);
}

bool exceeds(Power draw, Power limit) { return draw > limit * (1 + rounding_slack); }
double whole_up(double count) { return std::ceil(std::min(count, 1e15) - rounding_slack); }
double whole_down(double count) { return std::floor(count + rounding_slack); }

void warn_of_host(const Named<NodeGroup>& group, Warnings& out) {
  constexpr int least_cores = 2;
  constexpr Bytes least_memory{16e9};
  const Server& server = group.value.server;
  const auto warn = [&](std::string text) { out.add(node_group_warning(group.name, std::move(text), Severity::note)); };
  const double cores = static_cast<double>(server.cpu.cores) * server.socket_count() / server.gpus;
  if (cores > 0 && cores < least_cores) {
    warn(fmt::format("a server has {} CPU cores for each GPU; plan on at least {}", human(cores), least_cores));
  }
  if (const Bytes memory = server.memory / server.gpus; memory > Bytes{} && memory < least_memory) {
    warn(fmt::format("a server has {} of host memory for each GPU; plan on at least {}", human(memory),
                     human(least_memory)));
  }
  if (const Bytes drives = server.storage.capacity; drives > Bytes{} && drives < server.gpu.memory * server.gpus) {
    warn(fmt::format("a server has {} of storage, too little to save its GPUs' {}", human(drives),
                     human(server.gpu.memory * server.gpus)));
  }
}

}  // namespace

Registry<Cooling> cooling_kinds() {
  return {{"air", {1.5, Power{40e3}, 30}},
          {"rear-door", {1.25, Power{70e3}, 30}},
          {"direct-liquid", {1.15, Power{140e3}, 45}},
          {"immersion", {1.08, Power{200e3}, 45}}};
}

Facility::Facility(const SiteSpec& site, const ClusterSpec& cluster)
    : site_(site), cooling_(cooling_for(site, cluster)) {}

void Facility::throttle(Named<NodeGroup>& group, Power cap, const std::string& cause) {
  Gpu& gpu = group.value.server.gpu;
  if (!exceeds(gpu_peak_power(gpu), cap) || gpu.power_limit <= Power{}) return;
  lower_cap(gpu, cap);
  throttling_.add(
      node_group_warning(group.name, fmt::format("{}, so its GPUs are held to {} and {:.0f}% of their clock", cause,
                                                 human(gpu_peak_power(gpu)), 100 * capped_clock(gpu))));
}

// The heat that a GPU sheds goes with how much hotter it is than its coolant.
void Facility::throttle_for_heat(Named<NodeGroup>& group) {
  const Server& server = group.value.server;
  const double rated = cooling_.value.rated_inlet;
  const double inlet = site_.inlet_celsius.value_or(rated);
  throttle(group, server.gpu.power_limit * ((throttle_celsius - inlet) / (throttle_celsius - rated)),
           fmt::format("the inlet is at {} C and {} cooling is rated to {} C", inlet, cooling_.name, rated));
  if (!site_.rack.servers) return;
  const int slots = server.nvlink_rack ? group.value.nodes_per_nvlink_rack() : *site_.rack.servers;
  const int servers = std::min(slots, group.value.count);
  const Power switches = server.nvlink_rack.value_or(NvlinkRack{}).power;
  throttle(group, cap_for_peak(server, (cooling_limit() - switches) / servers),
           fmt::format("a full rack makes {} of heat and {} cooling removes {}",
                       human(server_draw(server).peak * servers + switches), cooling_.name, human(cooling_limit())));
}

// Every server gives up the same share of what it draws above idle.
void Facility::cap_to_limit(ClusterSpec& cluster, std::uint64_t seed) {
  const Equipment equipment = equipment_of(Cluster(cluster, seed), site_, "");
  const std::optional<Power> idle = equipment.idle_power();
  const std::optional<Power> peak = equipment.peak_power();
  const std::optional<Power> limit = site_.power_limit;
  if (!idle || !peak || !limit || *peak <= *idle) return;
  const double share = (*limit / pue() - *idle) / (*peak - *idle);
  for (Named<NodeGroup>& group : cluster.nodes) {
    const ServerDraw draw = server_draw(group.value.server);
    throttle(group, cap_for_peak(group.value.server, draw.idle + (draw.peak - draw.idle) * share),
             fmt::format("the site has {}", human(*limit)));
  }
}

Cluster Facility::install(ClusterSpec cluster, std::uint64_t seed) {
  for (Named<NodeGroup>& group : cluster.nodes) throttle_for_heat(group);
  if (site_.cap_to_limit) cap_to_limit(cluster, seed);
  for (Named<NodeGroup>& group : cluster.nodes) slow_to_cap(group.value.server.gpu);
  return {cluster, seed};
}

double Facility::amps(Power power) const {
  return power.value / (site_.circuit.volts * std::sqrt(site_.circuit.phases));
}

std::optional<Power> Facility::feed_limit() const {
  const std::optional<double> breaker = site_.circuit.amps;
  if (!breaker) return site_.rack.power_limit;
  const Power circuit{*breaker * continuous_load / amps(Power{1})};
  return std::min(circuit, site_.rack.power_limit.value_or(circuit));
}

Power Facility::rack_limit() const { return std::min(cooling_limit(), feed_limit().value_or(cooling_limit())); }

int Facility::servers_per_rack(const Equipment::Servers& servers) const {
  if (servers.nvlink_rack) return std::min(servers.nvlink_rack->servers, servers.count);
  if (site_.rack.servers) return std::min(*site_.rack.servers, servers.count);
  double most = std::min(servers.count, site_.rack.units / servers.rack_units);
  if (servers.draw.peak > Power{}) most = std::min(most, whole_down(rack_limit() / servers.draw.peak));
  return std::max(1, static_cast<int>(most));
}

std::int64_t Facility::racks_of(const Equipment::Servers& servers) const {
  return divided_up(servers.count, servers_per_rack(servers));
}

// Switches take the room that servers leave, and then racks of their own. An NVLink rack has no room for them.
std::int64_t Facility::racks(const Equipment& equipment) const {
  auto switches = static_cast<double>(equipment.switches);
  const Power switch_power = equipment.fabric_power / std::max(1.0, switches);
  const auto room = [&](double units, Power power) {
    if (equipment.switches == 0) return 0.0;
    const double most =
        std::min((site_.rack.units - units) / equipment.switch_rack_units, (rack_limit() - power) / switch_power);
    return std::max(0.0, whole_down(most));
  };
  std::int64_t racks = 0;
  for (const Equipment::Servers& servers : equipment.groups) {
    const auto beside = [&](double count) { return room(count * servers.rack_units, servers.draw.peak * count); };
    const int each = servers_per_rack(servers);
    const auto full = static_cast<double>(racks_of(servers) - 1);
    if (!servers.nvlink_rack) switches -= full * beside(each) + beside(servers.count - full * each);
    racks += racks_of(servers);
  }
  return racks + static_cast<std::int64_t>(whole_up(std::max(0.0, switches) / std::max(1.0, room(0, {}))));
}

std::vector<int> Facility::rack_of_each_node(const Equipment& equipment) const {
  std::vector<int> racks;
  for (const Equipment::Servers& servers : equipment.groups) {
    const int first = racks.empty() ? 0 : racks.back() + 1;
    const int each = servers_per_rack(servers);
    for (int node = 0; node < servers.count; ++node) racks.push_back(first + node / each);
  }
  return racks;
}

void Facility::warn_of_rack(const Equipment::Servers& servers, Warnings& out) const {
  const int count = servers_per_rack(servers);
  const Power draw = servers.rack_peak(count);
  const std::string rack = fmt::format("a rack of {} server{}", count, count == 1 ? "" : "s");
  const auto warn = [&](std::string text) {
    out.add(node_group_warning(servers.name, std::move(text), Severity::serious));
  };
  if (const std::optional<Power> feed = feed_limit(); feed && exceeds(draw, *feed)) {
    warn(fmt::format("{} draws up to {}, and its feed gives {}", rack, human(draw), human(*feed)));
  }
  // A made-up server may well be larger than any rack, which matters only to those who described theirs.
  if (!site_.cooling && !site_.rack.cooling_limit && !site_.rack.servers && site_.rack.units == RackSpec().units)
    return;
  if (exceeds(draw, cooling_limit())) {
    warn(fmt::format("{} makes up to {} of heat, and {} cooling removes {}", rack, human(draw), cooling_.name,
                     human(cooling_limit())));
  }
  if (const int units = servers.rack_height(count); units > site_.rack.units) {
    warn(fmt::format("{} takes {} rack units, and has {}", rack, units, site_.rack.units));
  }
}

Warnings Facility::warnings(const ClusterSpec& cluster, const Equipment& equipment) const {
  Warnings out = throttling_;
  for (std::size_t group = 0; group < cluster.nodes.size(); ++group) {
    warn_of_host(cluster.nodes[group], out);
    warn_of_rack(equipment.groups[group], out);
  }
  const std::optional<Power> peak = equipment.peak_power();
  const std::optional<Power> limit = site_.power_limit;
  if (!peak && (limit || feed_limit() || site_.racks || site_.inlet_celsius)) {
    out.add({"the site's limits on power and heat are not checked: give each GPU a 'power_limit'"});
  }
  if (peak && limit && exceeds(*peak * pue(), *limit)) {
    out.add({fmt::format("the cluster draws up to {} with its cooling, and the site has {}.{}", human(*peak * pue()),
                         human(*limit), site_.cap_to_limit ? "" : " 'site.cap_to_limit: true' slows the GPUs to fit."),
             Severity::serious});
  }
  if (site_.racks && racks(equipment) > *site_.racks) {
    out.add({fmt::format("the cluster needs {} racks, and the site has {}", racks(equipment), *site_.racks),
             Severity::serious});
  }
  return out;
}

void Facility::report_group(Metrics& metrics, const Equipment::Servers& servers) const {
  const Gpu& gpu = servers.gpu;
  const bool gpu_known = gpu.power_limit > Power{};
  const bool known = servers.draw.peak > Power{};
  const Supplies& supplies = site_.supplies;
  const auto needed =
      static_cast<std::int64_t>(whole_up(servers.draw.peak * (1 + supplies.headroom) / supplies.rating));
  std::int64_t spare = supplies.redundancy == Redundancy::one_more ? 1 : 0;
  if (supplies.redundancy == Redundancy::twice) spare = needed;
  const Power rack = servers.rack_peak(servers_per_rack(servers));
  const Money rack_price = servers.nvlink_rack.value_or(NvlinkRack{}).price;
  metrics.add("gpu_idle_power_w", when(gpu_known, gpu_idle_power(gpu)), "What one idle GPU draws.");
  metrics.add("gpu_peak_power_w", when(gpu_known, gpu_peak_power(gpu)), "Its peak, under any cap.");
  metrics.add("gpu_clock", gpu.clock,
              "The share of its clock that [caps and heat](models/cost.md#caps-and-heat) leave.", Unit::share);
  metrics.add("server_idle_power_w", when(known, servers.draw.idle), "What one idle server draws.");
  metrics.add("server_peak_power_w", when(known, servers.draw.peak), "Its peak.");
  metrics.add("server_price", when(servers.owned || servers.price > Money{}, servers.price),
              "Its price, with its parts; 0 if it is `owned`.");
  metrics.add("supplies", when(known, needed + spare), "The power supplies that it needs, spares included.");
  metrics.add("supply_rating_w", supplies.rating, "The size of each.");
  metrics.add("rack_units", servers.rack_units, "The height of a server.");
  metrics.add("servers_per_rack", servers_per_rack(servers),
              "What its NVLink rack holds, or else what a rack's units, feed and cooling allow.");
  metrics.add("racks", racks_of(servers), "The racks that the group takes.");
  metrics.add("rack_units_used", servers.rack_height(servers_per_rack(servers)),
              "The height of what is in a full rack.");
  metrics.add("rack_price", when(rack_price > Money{}, rack_price), "Of one NVLink rack, without its servers.");
  metrics.add("rack_power_w", when(known, rack), "The peak draw of a full rack.");
  metrics.add("rack_amps", when(known, amps(rack)), "The same in amperes.");
  metrics.add("breaker_amps", when(known, amps(rack) / continuous_load), "The rating of which that is 80%.");
}

void Facility::report(Metrics& metrics, const Equipment& equipment, Energy energy) const {
  metrics.add("cooling", cooling_.name, "The kind of cooling.");
  metrics.add("pue", pue(), "The site's power over the cluster's.", Better::less);
  metrics.add("energy_j", energy * pue(), "The cluster's, times `pue`.", Better::less);
  metrics.add("peak_power_w", equipment.peak_power().value_or(Power{not_known}) * pue(), "The cluster's, times `pue`.",
              Better::less, Headline{7, "Peak power, with cooling"});
  metrics.add("racks", racks(equipment), "For servers and switches.", Better::less);
  metrics.add("volts", site_.circuit.volts, "The voltage of a rack's circuit.");
  metrics.add("phases", site_.circuit.phases, "Its phases.");
  metrics.by_name("groups", "Each node group.", equipment.groups,
                  [&](const auto& group) { report_group(metrics, group); });
}

}  // namespace clustersim
