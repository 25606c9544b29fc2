// The output of ibnetdiscover: a section for each switch and adapter, or with -p a line for each port.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/import/ib_subnet.h"
#include "scenarios/text/input_file.h"
#include "topology/device.h"

namespace clustersim {
namespace {

struct IbCabling {
  std::vector<std::string> switches;
  std::map<std::tuple<int, int, Bandwidth>, int> cables;  // how many join two switches at a rate
  std::vector<IbAdapter> adapters;
  std::vector<std::string> warnings;
};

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

// From the word of `text` that is a width and a speed.
Bandwidth ib_rate(const InputFile& file, std::string_view line, std::string_view text) {
  const std::map<std::string, double> lane_gbps{{"sdr", 2},  {"ddr", 4},  {"qdr", 8},   {"fdr10", 10}, {"fdr", 14},
                                                {"edr", 25}, {"hdr", 50}, {"ndr", 100}, {"xdr", 200}};
  for (const std::string_view token : split(text, " \t")) {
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

// A line of a switch's section, such as: [35] "S-2c5e"[32] # "MF0;spine-02:MQM9701/U1" lid 236 4xNDR
void add_ib_port(const InputFile& file, std::string_view line, int owner,
                 const std::map<std::string_view, int>& switches,
                 const std::map<std::string_view, std::string_view>& cards, IbCabling& cabling) {
  const std::string_view peer = first_quoted(line);
  const Bandwidth rate = ib_rate(file, line, line.substr(line.rfind('"') + 1));
  if (const auto other = switches.find(peer); other != switches.end()) {
    // Both ends list a cable.
    if (owner < other->second) ++cabling.cables[{owner, other->second, rate}];
  } else if (lower_case(peer).starts_with("s-")) {
    refuse_at(file, line, "the switch at the other end has no section of its own, so the file is cut short");
  } else if (lower_case(peer).starts_with("h-")) {
    cabling.adapters.push_back({owner, rate, std::string(peer), first_quoted(comment_of(line)),
                                std::string(cards.contains(peer) ? cards.at(peer) : peer)});
  }
}

// The switches' sections list every cable. Those of the adapters add only which are one card.
IbCabling read_ib_sections(const InputFile& file) {
  IbCabling cabling;
  std::map<std::string_view, int> switches;
  std::map<std::string_view, std::string_view> cards;
  std::vector<std::pair<int, std::string_view>> ports;
  std::string_view card;
  int owner = -1;
  for (const std::string_view whole : split(file.text, "\n")) {
    const std::string_view line = trimmed(whole);
    if (starts_ib_switch(line)) {
      const bool is_new = switches.emplace(first_quoted(line), switches.size()).second;
      if (!is_new) refuse_at(file, line, "this switch is listed twice. Give the output of one run");
      owner = static_cast<int>(cabling.switches.size());
      cabling.switches.push_back(ib_switch_name(first_quoted(line), first_quoted(comment_of(line))));
      card = "";
    } else if (line.starts_with('[')) {
      if (owner >= 0) ports.emplace_back(owner, line);
    } else if (!line.empty() && !line.starts_with('#')) {
      owner = -1;
      if (line.starts_with("sysimgguid=")) card = line;
      if (starts_ib_adapter(line))
        cards[first_quoted(line)] = card.empty() ? first_quoted(line) : std::exchange(card, "");
    }
  }
  for (const auto& [number, line] : ports) add_ib_port(file, line, number, switches, cards, cabling);
  if (cards.empty()) {
    cabling.warnings.emplace_back(
        "The file ends before the adapters' sections. If it is cut short, the last switch lacks hosts and cables.");
  }
  return cabling;
}

struct IbEnd {
  std::string type, port, guid;
  std::string_view description;
};

bool is_ib_port_line(std::string_view line) {
  const std::vector<std::string_view> words = split(line, " \t");
  if (words.size() < 4 || !lower_case(words[3]).starts_with("0x")) return false;
  const std::string type = lower_case(words[0]);
  return type == "sw" || type == "ca" || type == "rt";
}

// A line of -p, such as: CA 5 1 0x0a01 4x HDR - SW 2 1 0x0b01 ( 'gpu01 mlx5_0' - 'leaf1' )
// A port without a cable has only its own end, and its description without brackets.
std::vector<IbEnd> ends_of(const InputFile& file, std::string_view line) {
  const std::size_t first = line.find('\'');
  const std::size_t last = line.rfind('\'');
  const std::size_t between = line.find("' - '", first == std::string_view::npos ? first : first + 1);
  const std::vector<std::string_view> words = split(line.substr(0, first), " \t");
  const auto dash = std::ranges::find(words, "-");
  if (dash == words.end() && first < last) return {};
  if (dash - words.begin() != 6 || words.size() != 12 || between == std::string_view::npos || last < between + 5) {
    refuse_at(file, line,
              "this line is cut short or wrapped. One of 'ibnetdiscover -p' reads: CA LID PORT GUID 4x HDR - SW LID "
              "PORT GUID ( 'NAME' - 'NAME' )");
  }
  const auto end = [&](std::size_t word, std::size_t open, std::size_t close) {
    return IbEnd{lower_case(words[word]), std::string(words[word + 2]), lower_case(words[word + 3]),
                 line.substr(open + 1, close - open - 1)};
  };
  return {end(0, first, between), end(7, between + 4, last)};
}

IbCabling read_ib_ports(const InputFile& file) {
  IbCabling cabling;
  std::map<std::string, int> switches;  // by GUID, which all of a switch's ports share
  const auto number_of = [&](const IbEnd& end) {
    const auto [entry, is_new] = switches.emplace(end.guid, switches.size());
    if (is_new)
      cabling.switches.push_back(ib_switch_name("S-" + end.guid.substr(end.guid.find('x') + 1), end.description));
    return entry->second;
  };
  std::set<std::pair<std::string, std::string>> listed, reached;  // ports, by GUID and number
  int unswitched = 0;
  for (const std::string_view line : split(file.text, "\n")) {
    std::vector<IbEnd> ends = is_ib_port_line(line) ? ends_of(file, line) : std::vector<IbEnd>{};
    if (ends.empty()) continue;
    if (!listed.emplace(ends[0].guid, ends[0].port).second)
      refuse_at(file, line, "this port is listed twice. Give the output of one run");
    reached.emplace(ends[1].guid, ends[1].port);
    if (listed.contains({ends[1].guid, ends[1].port})) continue;  // both ends list a cable
    const std::vector<std::string_view> words = split(line, " \t");
    const Bandwidth rate = ib_rate(file, line, fmt::format("{}{}", words[4], words[5]));
    if (ends[0].type != "sw") std::swap(ends[0], ends[1]);
    if (ends[0].type != "sw") {
      ++unswitched;
    } else if (const int near = number_of(ends[0]); ends[1].type == "ca") {
      // Only a device's description tells that two ports are its.
      cabling.adapters.push_back({near, rate, ends[1].guid, ends[1].description, std::string(ends[1].description)});
    } else if (const int far = ends[1].type == "sw" ? number_of(ends[1]) : near; far != near) {
      ++cabling.cables[{std::min(near, far), std::max(near, far), rate}];
    }
  }
  if (listed != reached) {
    cabling.warnings.emplace_back(
        "Some cables are listed from only one end, so the file is cut short or filtered. It may lack hosts and "
        "cables.");
  }
  if (unswitched > 0)
    cabling.warnings.push_back(fmt::format("Cables that end at no switch are left out: {} of them.", unswitched));
  return cabling;
}

}  // namespace

bool is_ibnetdiscover(const InputFile& file) {
  return std::ranges::any_of(split(file.text, "\n"),
                             [](std::string_view line) { return starts_ib_switch(line) || is_ib_port_line(line); });
}

FoundFabric read_ibnetdiscover(const InputFile& file, std::string_view wanted, const FoundServer& server) {
  const bool in_sections = std::ranges::any_of(split(file.text, "\n"), starts_ib_switch);
  IbCabling cabling = in_sections ? read_ib_sections(file) : read_ib_ports(file);
  FoundFabric fabric{.switches = std::move(cabling.switches), .warnings = std::move(cabling.warnings)};
  for (const auto& [ends, count] : cabling.cables) {
    fabric.cables.push_back({std::get<0>(ends), std::get<1>(ends), count, std::get<2>(ends)});
  }
  add_ib_adapters(fabric, cabling.adapters, wanted, server);
  return fabric;
}

}  // namespace clustersim
