#include "analysis/import/ib_subnet.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

// Orders gpu2 before gpu10.
struct NaturalOrder {
  static std::string padded(std::string_view name) {
    std::string key;
    for (std::size_t at = 0; at < name.size();) {
      const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
      key += end == at ? std::string(1, name[at]) : fmt::format("{:0>20}", name.substr(at, end - at));
      at = std::max(end, at + 1);
    }
    return key;
  }
  bool operator()(const std::string& a, const std::string& b) const {
    return std::pair(padded(a), a) < std::pair(padded(b), b);
  }
};
using IbAdapters = std::multimap<std::string, IbAdapter, NaturalOrder>;
using IbHosts = std::map<std::string, IbAdapters, NaturalOrder>;

std::string without_digits(std::string name) {
  std::erase_if(name, is_digit);
  return name;
}

// Hosts whose names differ only in their digits are taken to be built alike, like the one with the most adapters.
struct IbFamily {
  std::size_t nics = 0;
  Bandwidth rate;
  std::map<std::string, int> rails;  // by adapter name
};

std::map<std::string, IbFamily> families_of(const IbHosts& hosts) {
  std::map<std::string, IbFamily> families;
  for (const auto& [name, adapters] : hosts) {
    IbFamily& family = families[without_digits(name)];
    if (adapters.size() > family.nics) family.rails.clear();
    family.nics = std::max(family.nics, adapters.size());
    int rail = 0;
    for (const auto& [device, adapter] : adapters) {
      family.rate = std::max(family.rate, adapter.rate);
      if (adapters.size() == family.nics) family.rails.emplace(device, rail++);
    }
  }
  return families;
}

FoundFabric::Host ib_host(const std::string& name, const IbAdapters& adapters, const IbFamily& family) {
  FoundFabric::Host host{name, std::vector<FoundFabric::Port>(family.nics), family.rate};
  for (const auto& [device, adapter] : adapters) {
    const auto usual = family.rails.find(device);
    auto port =
        host.ports.begin() + (usual == family.rails.end() || adapters.size() == family.nics ? 0 : usual->second);
    if (port->leaf >= 0) port = std::ranges::find(host.ports, -1, &FoundFabric::Port::leaf);
    *port = {adapter.leaf, adapter.rate / family.rate};
  }
  return host;
}

// The rate at which a host's adapters carry the most.
Bandwidth main_rate(const IbAdapters& adapters) {
  std::map<Bandwidth, Bandwidth> sums;
  for (const auto& [device, adapter] : adapters) sums[adapter.rate] += adapter.rate;
  return std::ranges::max_element(sums, {}, [](const auto& sum) { return std::pair(sum.second, sum.first); })->first;
}

// An adapter that has another rate than its host's others is faulty. One that has so in every like host is built so.
void drop_other_adapters(IbHosts& hosts, std::vector<std::string>& warnings) {
  struct Hosts {
    int all = 0, odd = 0;
  };
  std::map<std::pair<std::string, std::string>, Hosts> with_device;
  for (const auto& [name, adapters] : hosts) {
    const Bandwidth usual = main_rate(adapters);
    for (const auto& [device, adapter] : adapters) {
      Hosts& count = with_device[{without_digits(name), device}];
      ++count.all;
      count.odd += static_cast<int>(adapter.rate != usual);
    }
  }
  std::set<std::string> dropped;
  for (auto& host : hosts) {
    std::erase_if(host.second, [&](const auto& adapter) {
      const Hosts& count = with_device.at({without_digits(host.first), adapter.first});
      const bool is_other = count.all > 1 && count.odd == count.all;
      if (is_other) dropped.insert(adapter.first);
      return is_other;
    });
  }
  if (dropped.empty()) return;
  warnings.push_back(
      fmt::format("Adapters that have another rate than the rest in every like host are left out as being for storage "
                  "or management: {}.",
                  some_names({dropped.begin(), dropped.end()})));
}

// The server's file only suggests which NICs are for compute, so it holds only if the fabric has enough of the others.
void drop_named_adapters(IbHosts& hosts, const FoundServer& server, std::vector<std::string>& warnings) {
  if (!server.nic.technology.empty() && server.nic.technology != "infiniband") return;
  std::set<std::string_view> devices;
  for (const std::string& card : server.nics_left_out) {
    for (const std::string_view device : split(card, "+")) devices.insert(device);
  }
  const auto is_named = [&](const IbAdapters::value_type& adapter) { return devices.contains(adapter.first); };
  const auto others = [&](const IbHosts::value_type& host) {
    return std::ssize(host.second) - std::ranges::count_if(host.second, is_named);
  };
  if (std::ranges::none_of(hosts, [&](const auto& host) { return others(host) >= server.nics; })) return;
  std::set<std::string> dropped;
  for (auto& host : hosts) {
    if (others(host) == 0) continue;  // no GPU server
    for (const auto& adapter : host.second) {
      if (is_named(adapter)) dropped.insert(adapter.first);
    }
    std::erase_if(host.second, is_named);
  }
  if (dropped.empty()) return;
  warnings.push_back(
      fmt::format("By the server's file, these adapters seem to be for storage or management, and are left out: {}.",
                  some_names({dropped.begin(), dropped.end()})));
}

// Until it is set, a description has the maker's text, or the device without a host.
bool names_a_host(std::string_view description) {
  return !trimmed(description).empty() && !description.ends_with("Mellanox Technologies") &&
         !starts_with_any(trimmed(description),
                          {"localhost", "(none)", "mlx4_", "mlx5_", "hca-", "qlogic ", "mellanox "});
}

void warn_of_shared_cards(const IbHosts& hosts, FoundFabric& fabric) {
  for (const FoundFabric::Host& host : fabric.hosts) {
    std::set<std::string_view> cards;
    for (const auto& [device, adapter] : hosts.at(host.name)) cards.insert(adapter.card);
    if (cards.size() == hosts.at(host.name).size()) continue;
    fabric.warnings.push_back(
        fmt::format("Some adapters, such as those of {}, are ports of one card. Each is simulated as a NIC in a slot "
                    "of its own, unless NCCL's XML gives the slots.",
                    some_names({host.name})));
    return;
  }
}

void add_ib_hosts(FoundFabric& fabric, const IbHosts& hosts, bool chosen) {
  const std::map<std::string, IbFamily> families = families_of(hosts);
  std::map<std::size_t, std::size_t> adapters_by_size;
  for (const auto& [name, adapters] : hosts)
    adapters_by_size[families.at(without_digits(name)).nics] += adapters.size();
  const std::size_t usual =
      std::ranges::max_element(adapters_by_size, {}, [](const auto& size) { return size.second; })->first;
  std::vector<std::string> left_out;
  for (const auto& [name, adapters] : hosts) {
    const IbFamily& family = families.at(without_digits(name));
    if (chosen || 2 * family.nics > usual) {
      fabric.hosts.push_back(ib_host(name, adapters, family));
    } else {
      left_out.push_back(name);
    }
  }
  std::ranges::stable_sort(fabric.hosts, std::greater(),
                           [](const auto& host) { return std::pair(host.ports.size(), host.rate); });
  warn_of_shared_cards(hosts, fabric);
  if (left_out.empty()) return;
  fabric.warnings.push_back(
      fmt::format("Hosts with at most half of the usual {} adapters are left out as having no GPUs: "
                  "{} of them, such as {}. --hosts chooses by name.",
                  usual, left_out.size(), some_names({left_out.front()})));
}

}  // namespace

void add_ib_adapters(FoundFabric& fabric, const std::vector<IbAdapter>& adapters, std::string_view wanted,
                     const FoundServer& server) {
  IbHosts hosts;
  IbHosts nameless;  // by the adapter's GUID
  for (const IbAdapter& adapter : adapters) {
    if (adapter.description.ends_with("Aggregation Node")) continue;  // a switch's own SHARP engine
    const std::vector<std::string_view> words = split(adapter.description, " ");
    if (!names_a_host(adapter.description)) {
      nameless[adapter.guid].emplace("", adapter);
    } else if (words.front().find(wanted) != std::string_view::npos) {
      hosts[std::string(words.front())].emplace(words.back(), adapter);
    }
  }
  if (hosts.empty() && wanted.empty() && !nameless.empty()) {
    add_ib_hosts(fabric, nameless, true);
    fabric.warnings.emplace_back(
        "No adapter names its host, so each is taken to be a node. Set their node descriptions "
        "(rdma-ndd does), and run ibnetdiscover again.");
  } else if (!nameless.empty()) {
    fabric.warnings.push_back(
        fmt::format("Adapters that name no host are left out: {} of them. Set their node "
                    "descriptions (rdma-ndd does), and run ibnetdiscover again.",
                    nameless.size()));
  }
  drop_named_adapters(hosts, server, fabric.warnings);
  drop_other_adapters(hosts, fabric.warnings);
  if (!hosts.empty()) add_ib_hosts(fabric, hosts, !wanted.empty());
}

}  // namespace clustersim
