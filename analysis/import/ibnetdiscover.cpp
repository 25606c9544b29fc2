// The output of ibnetdiscover. The switches' sections list every cable, so those of the adapters are not needed.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/import/findings.h"
#include "scenarios/text/input_file.h"
#include "topology/device.h"

namespace clustersim {
namespace {

// A line such as: [35] "S-2c5e"[32] # "MF0;spine-02:MQM9701/U1" lid 236 4xNDR
struct IbPort {
  int owner;
  std::string_view line, peer, description;
  Bandwidth rate;
};

struct IbAdapter {
  int leaf;
  Bandwidth rate;
};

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

std::string_view first_quoted(std::string_view text) {
  const std::size_t open = text.find('"');
  return open == std::string_view::npos ? "" : text.substr(open + 1, text.find('"', open + 1) - open - 1);
}

std::string_view comment_of(std::string_view line) { return line.substr(std::min(line.find('#'), line.size())); }

bool starts_ib_switch(std::string_view line) {
  return lower_case(trimmed(line).substr(0, 6)) == "switch" && lower_case(first_quoted(line)).starts_with("s-");
}

bool starts_ib_adapter(std::string_view line) {
  return lower_case(trimmed(line).substr(0, 2)) == "ca" && lower_case(first_quoted(line)).starts_with("h-");
}

Bandwidth ib_rate(const InputFile& file, std::string_view line) {
  const std::map<std::string, double> lane_gbps{{"sdr", 2},  {"ddr", 4},  {"qdr", 8},   {"fdr10", 10}, {"fdr", 14},
                                                {"edr", 25}, {"hdr", 50}, {"ndr", 100}, {"xdr", 200}};
  for (const std::string_view token : split(line.substr(line.rfind('"') + 1), " \t")) {
    const std::string word = lower_case(token);
    const std::size_t times = word.find('x');
    const int lanes = number_after("", word.substr(0, times)).value_or(0);
    const auto lane = lane_gbps.find(word.substr(times + 1));
    if (lanes > 0 && lanes <= 12 && lane != lane_gbps.end()) return Bandwidth{lanes * lane->second * 1e9 / 8};
  }
  refuse_at(file, line, "this port has no width and speed, such as 4xNDR. A newer ibnetdiscover may know them");
}

// "MF0;leaf-01:MQM9701/U1" is leaf-01, and "MF0;core:MCS8500/L02/U1" is the module core-L02.
std::string ib_switch_name(std::string_view id, std::string_view description) {
  const std::vector<std::string_view> parts = split(description, ";:/");
  if (description.starts_with("MF0;") && parts.size() >= 4) {
    return parts.size() > 4 ? fmt::format("{}-{}", parts[1], parts[3]) : std::string(parts[1]);
  }
  return std::string(description.empty() || description.find("Mellanox") != std::string_view::npos ? id : description);
}

std::vector<IbPort> read_ib_switches(const InputFile& file, FoundFabric& fabric,
                                     std::map<std::string_view, int>& numbers) {
  std::vector<IbPort> ports;
  int owner = -1;
  for (const std::string_view whole : split(file.text, "\n")) {
    const std::string_view line = trimmed(whole);
    if (starts_ib_switch(line)) {
      const bool is_new = numbers.emplace(first_quoted(line), numbers.size()).second;
      if (!is_new) refuse_at(file, line, "this switch is listed twice. Give the output of one run");
      owner = static_cast<int>(fabric.switches.size());
      fabric.switches.push_back(ib_switch_name(first_quoted(line), first_quoted(comment_of(line))));
    } else if (line.starts_with('[')) {
      if (owner >= 0)
        ports.push_back({owner, line, first_quoted(line), first_quoted(comment_of(line)), ib_rate(file, line)});
    } else if (!line.empty() && !line.starts_with('#')) {
      owner = -1;
    }
  }
  return ports;
}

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
  if (left_out.empty()) return;
  fabric.warnings.push_back(
      fmt::format("Hosts with at most half of the usual {} adapters are left out as having no GPUs: "
                  "{} of them, such as {}. --hosts chooses by name.",
                  usual, left_out.size(), in_quotes(left_out.front())));
}

}  // namespace

bool is_ibnetdiscover(const InputFile& file) { return std::ranges::any_of(split(file.text, "\n"), starts_ib_switch); }

FoundFabric read_ibnetdiscover(const InputFile& file, std::string_view wanted) {
  FoundFabric fabric;
  std::map<std::string_view, int> numbers;
  std::map<std::tuple<int, int, Bandwidth>, int> cables;
  IbHosts hosts;
  IbHosts nameless;  // by the adapter's GUID
  for (const IbPort& port : read_ib_switches(file, fabric, numbers)) {
    const std::vector<std::string_view> words = split(port.description, " ");
    if (const auto peer = numbers.find(port.peer); peer != numbers.end()) {
      // Both ends list a cable.
      if (port.owner < peer->second) ++cables[{port.owner, peer->second, port.rate}];
    } else if (lower_case(port.peer).starts_with("s-")) {
      refuse_at(file, port.line, "the switch at the other end has no section of its own, so the file is cut short");
    } else if (!lower_case(port.peer).starts_with("h-") || port.description.ends_with("Aggregation Node")) {
      continue;  // a router, or the switch's own SHARP engine
    } else if (words.empty() || words.front() == "localhost" || port.description.ends_with("Mellanox Technologies")) {
      nameless[std::string(port.peer)].emplace("", IbAdapter{port.owner, port.rate});
    } else if (words.front().find(wanted) != std::string_view::npos) {
      hosts[std::string(words.front())].emplace(words.back(), IbAdapter{port.owner, port.rate});
    }
  }
  for (const auto& [ends, count] : cables)
    fabric.cables.push_back({std::get<0>(ends), std::get<1>(ends), count, std::get<2>(ends)});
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
  if (std::ranges::none_of(split(file.text, "\n"), starts_ib_adapter)) {
    fabric.warnings.emplace_back(
        "The file ends before the adapters' sections. If it is cut short, the last switch lacks hosts and cables.");
  }
  if (!hosts.empty()) add_ib_hosts(fabric, hosts, !wanted.empty());
  return fabric;
}

}  // namespace clustersim
