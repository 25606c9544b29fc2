#include "workloads/operations/site/equipment.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace clustersim {
namespace {

// Network prices are known at 400 Gb/s. A faster port costs less for each bit.
Money price_at_rate(double at_400g, Bandwidth rate) { return Money{at_400g} * std::pow(rate / Bandwidth{50e9}, 0.75); }

std::string gigabits(Bandwidth rate) { return human(rate / Bandwidth{1e9 / 8}) + " Gb/s"; }

// Of InfiniBand's prices for switches and cables: see docs/models/cost.md. The same NICs serve both.
double price_share(const LinkTechnology& technology) {
  constexpr std::array<std::string_view, 3> ethernets{"roce", "ethernet", "efa"};
  return std::ranges::count(ethernets, technology.name) > 0 ? 0.65 : 1;
}

// All of a server but its GPUs and NICs. These prices and a NIC's are from SemiAnalysis's bill of materials for a
// DGX H100, over its quantities: see docs/models/cost.md. A baseboard is taken to be in the price of its GPUs.
Money estimated_host_price(const Server& server) {
  const Money chassis{4586};
  const Money cpu = server.cpu.price > Money{} ? server.cpu.price : Money{5200} / 2;
  const Money memory = Money{7860} * (server.memory / Bytes{2e12});
  const Money drives = Money{3456} * (server.storage.capacity / Bytes{30.72e12});
  return chassis + cpu * server.socket_count() + memory + drives;
}

int estimated_rack_units(const Server& server) {
  if (server.gpu.coherent_link.rate > Bandwidth{}) return (server.gpus + 3) / 4;
  return has_baseboard(server) ? server.gpus : std::max(2, server.gpus / 2);
}

// Groups share the fabric by the bandwidth of their NICs, or where there are none by their GPUs.
double network_share(const ClusterSpec& cluster, const NodeGroup& own) {
  const auto nics = [](const NodeGroup& group) {
    return group.server.nics.rate * group.server.nics.count * group.count;
  };
  const auto gpus = [](const NodeGroup& group) { return static_cast<double>(group.count) * group.server.gpus; };
  Bandwidth all_nics;
  double all_gpus = 0;
  for (const auto& [name, group] : cluster.nodes) {
    all_nics += nics(group);
    all_gpus += gpus(group);
  }
  return all_nics > Bandwidth{} ? nics(own) / all_nics : gpus(own) / all_gpus;
}

class BillOfMaterials {
 public:
  explicit BillOfMaterials(bool estimates) : estimates_(estimates) {}

  void add_servers(const Named<NodeGroup>& group, double network_share) {
    const bool owned = group.value.owned;
    const int count = group.value.count;
    const Server& server = group.value.server;
    const Money nics = priced(server.nics.price, price_at_rate(10908.0 / 8, server.nics.rate)) * server.nics.count;
    const Money from_parts =
        server.gpu.price > Money{} ? server.gpu.price * server.gpus + nics + estimated_host_price(server) : Money{};
    const Money price = needed(server.price, from_parts, "cluster.nodes." + group.name + ".server.price", owned);
    equipment.groups.push_back({group.name, server.gpu, group.value.count, server.gpus,
                                server.rack_units > 0 ? server.rack_units : estimated_rack_units(server),
                                server_draw(server), owned ? Money{} : price});
    Equipment::Servers& added = equipment.groups.back();
    added.owned = owned;
    added.new_price = price * count;
    added.idle_power = added.draw.idle * count;
    added.network_share = network_share;
    enter(&CapitalParts::servers, (price - std::min(nics, price)) * count, owned ? 0 : 1);
    enter(&CapitalParts::nics, std::min(nics, price) * count, owned ? 0 : 1);
    list({fmt::format("Server '{}': {} x {}, with {}", group.name, server.gpus, server.gpu.name,
                      counted(server.nics.count, "NIC")),
          count, price, server.price <= Money{}, owned ? 1.0 : 0.0});
    if (server.nvlink_rack) add_nvlink_racks(group.value);
  }

  void add_network(const Cluster& cluster) {
    struct Cabled {
      int ports = 0;
      Bandwidth rate;
    };
    const Fabric& fabric = cluster.spec().fabric;
    const double share = price_share(fabric.technology);
    const double bought = bought_share_of_network();
    std::vector<Cabled> switches(cluster.switch_count());
    std::map<Bandwidth, double> cables;
    const int first_switch = cluster.first_switch();
    for (const Link& link : cluster.fabric_links()) {
      cables[link.nominal] += 0.5;  // a link is one direction
      if (link.from < first_switch) continue;
      Cabled& cabled = switches[link.from - first_switch];
      cabled = {cabled.ports + 1, std::max(cabled.rate, link.nominal)};
    }
    for (const auto& [rate, count] : cables) {
      const Money price =
          needed(fabric.cable.price, price_at_rate(1240 * share, rate), "cluster.fabric.cable.price", bought == 0);
      enter(&CapitalParts::cables, price * count, bought);
      list({fmt::format("Cable of {}, with optics", gigabits(rate)), std::llround(count), price,
            fabric.cable.price <= Money{}, 1 - bought});
      equipment.fabric_power += fabric.cable.power.value_or(estimated_port_power(rate) * (17.0 / 25)) * count;
    }
    const SwitchModel& model = fabric.switch_model;
    std::erase_if(switches, [](const Cabled& cabled) { return cabled.ports == 0; });
    for (const Cabled& cabled : switches) {
      const int ports = std::max(fabric.ports(), cabled.ports);
      const Bandwidth rate = std::max(model.rate, cabled.rate);
      const Money estimate = price_at_rate(36000.0 / 64 * share, rate) * ports;
      const Money price = needed(model.price, estimate, "cluster.fabric.switch.price", bought == 0);
      enter(&CapitalParts::switches, price, bought);
      list({fmt::format("Switch, {}: {} x {}", fabric.technology.name, ports, gigabits(rate)), 1, price,
            model.price <= Money{}, 1 - bought});
      equipment.fabric_power += model.power > Power{} ? model.power : estimated_port_power(rate) * (0.47 * ports);
      equipment.switch_rack_units =
          std::max(equipment.switch_rack_units, model.rack_units > 0 ? model.rack_units : divided_up(ports, 64));
    }
    equipment.switches = std::ssize(switches);
  }

  void add_storage(const FileSystem& storage) {
    const Money estimate =
        Money{300} * (storage.capacity / Bytes{1e12}) + Money{1000} * (storage.bandwidth / Bandwidth{1e9});
    const Money price = needed(storage.price, estimate, "cluster.storage.price", storage.owned);
    enter(&CapitalParts::storage, price, storage.owned ? 0 : 1);
    list({fmt::format("File system: {} at {}", human(storage.capacity), human(storage.bandwidth)), 1, price,
          storage.price <= Money{}, storage.owned ? 1.0 : 0.0});
  }

  void add_facility(Money price) {
    enter(&CapitalParts::facility, price);
    if (price > Money{}) list({"Building work and installation", 1, price});
  }

  Equipment equipment;

 private:
  void list(BillItem item) {
    const auto same = std::ranges::find_if(equipment.items, [&](const BillItem& listed) {
      return listed.what == item.what && listed.unit_price == item.unit_price && listed.owned == item.owned;
    });
    if (same == equipment.items.end()) return equipment.items.push_back(std::move(item));
    same->quantity += item.quantity;
  }

  // `bought` is the share of it that is not owned already.
  void enter(Money CapitalParts::* part, Money price, double bought = 1) {
    equipment.new_prices.*part += price;
    equipment.prices.*part += price * bought;
  }

  // A partly filled rack has all its switches.
  void add_nvlink_racks(const NodeGroup& group) {
    Equipment::Servers& servers = equipment.groups.back();
    NvlinkRack& rack = servers.nvlink_rack.emplace(*group.server.nvlink_rack);
    rack.servers = group.nodes_per_nvlink_rack();
    enter(&CapitalParts::nvlink_racks, rack.price * group.nvlink_racks(), group.owned ? 0 : 1);
    if (rack.price > Money{}) {
      list({fmt::format("NVLink rack for {} servers", rack.servers), group.nvlink_racks(), rack.price, true,
            group.owned ? 1.0 : 0.0});
    }
    equipment.nvlink_rack_power += rack.power * group.nvlink_racks();
    servers.new_price += rack.price * group.nvlink_racks();
    servers.idle_power += rack.power * group.nvlink_racks();
    if (group.owned) rack.price = {};
  }

  // Exactly 1 when nothing is owned, and 0 when all is.
  double bought_share_of_network() const {
    double bought = 0;
    double all = 0;
    for (const Equipment::Servers& servers : equipment.groups) {
      all += servers.network_share;
      if (!servers.owned) bought += servers.network_share;
    }
    return bought / all;
  }

  Money priced(Money stated, Money estimate) const { return stated > Money{} || !estimates_ ? stated : estimate; }

  Money needed(Money stated, Money estimate, const std::string& key, bool owned) {
    const Money price = priced(stated, estimate);
    std::vector<std::string>& unpriced = owned ? equipment.unpriced_owned : equipment.unpriced;
    if (price <= Money{} && (unpriced.empty() || unpriced.back() != key)) unpriced.push_back(key);
    return price;
  }

  bool estimates_;
};

std::optional<Power> total_draw(const Equipment& equipment, Power ServerDraw::* level) {
  Power sum = equipment.network_power();
  for (const Equipment::Servers& servers : equipment.groups) {
    if (servers.draw.peak <= Power{}) return std::nullopt;
    sum += servers.draw.*level * servers.count;
  }
  return sum;
}

}  // namespace

std::optional<Money> Equipment::capital() const {
  if (!unpriced.empty()) return std::nullopt;
  Money sum = prices.nvlink_racks + prices.switches + prices.cables + prices.storage + prices.facility;
  for (const Servers& servers : groups) sum += servers.price * servers.count;
  return sum;
}

std::optional<Money> Equipment::new_price() const {
  if (!unpriced.empty() || !unpriced_owned.empty()) return std::nullopt;
  return new_prices.hardware();
}

std::optional<Power> Equipment::idle_power() const { return total_draw(*this, &ServerDraw::idle); }
std::optional<Power> Equipment::peak_power() const { return total_draw(*this, &ServerDraw::peak); }

Equipment equipment_of(const Cluster& cluster, const SiteSpec& site, std::string_view currency) {
  const ClusterSpec& spec = cluster.spec();
  BillOfMaterials bill(currency == estimate_currency);
  for (const Named<NodeGroup>& group : spec.nodes) bill.add_servers(group, network_share(spec, group.value));
  bill.add_network(cluster.sound());  // a failed cable was bought all the same
  if (spec.storage) bill.add_storage(*spec.storage);
  bill.add_facility(site.facility);
  return std::move(bill.equipment);
}

}  // namespace clustersim
