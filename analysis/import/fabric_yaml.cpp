#include "analysis/import/fabric_yaml.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

std::string word_wrapped(const std::vector<std::string>& words, const std::string& indent) {
  constexpr std::size_t width = 110;
  std::string text;
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty() && indent.size() + line.size() + word.size() > width)
      text += indent + std::exchange(line, "") + "\n";
    line += " " + word;
  }
  return text + indent + line + "\n";
}

// The switches' names as YAML scalars, made unique and distinct from the names of nodes and their parts.
std::vector<std::string> switch_names(const FoundFabric& fabric) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const std::string& given : fabric.switches) {
    std::string name = plain_name(given);
    if (name.starts_with("node") || name.starts_with("nvswitch")) name.insert(0, "switch-");
    while (!taken.insert(name).second) name += fmt::format("-{}", names.size());
    names.emplace_back(trimmed(to_yaml(*make_text(name))));
  }
  return names;
}

// One link for each run of nodes that have the same NIC, or all their NICs, on one leaf.
std::string nic_links(const std::vector<FoundFabric::Host>& hosts, const std::vector<std::string>& names) {
  const auto leaf_of = [](const FoundFabric::Host& host, int nic) {
    const int first = host.ports.front().leaf;
    const bool together = std::ranges::count(host.ports, first, &FoundFabric::Port::leaf) == std::ssize(host.ports);
    if (nic < 0) return together ? first : -1;
    return together || nic >= std::ssize(host.ports) ? -1 : host.ports[nic].leaf;
  };
  std::string text;
  for (int nic = -1; nic < std::ssize(hosts.front().ports); ++nic) {
    for (std::size_t first = 0, last = 0; first < hosts.size(); first = ++last) {
      const int leaf = leaf_of(hosts[first], nic);
      while (last + 1 < hosts.size() && leaf_of(hosts[last + 1], nic) == leaf) ++last;
      if (leaf < 0) continue;
      text += fmt::format("      - {{from: \"node{}{}\", to: {}}}\n",
                          first == last ? std::to_string(first) : fmt::format("[{}-{}]", first, last),
                          nic < 0 ? "" : fmt::format("/nic{}", nic), names[leaf]);
    }
  }
  return text;
}

}  // namespace

std::string in_gigabits(Bandwidth rate) { return fmt::format("{:g} Gb/s", rate.value * 8 / 1e9); }

std::string fabric_yaml(const FoundFabric& fabric) {
  const std::vector<std::string> names = switch_names(fabric);
  std::vector<std::string> items = names;
  for (std::string& item : items) item += &item == &items.back() ? "]" : ",";
  std::string text =
      "    switches: [\n" + word_wrapped(items, "     ") + "    links:\n" + nic_links(fabric.hosts, names);
  for (const auto& [from, to, count, rate] : fabric.cables) {
    text += fmt::format("      - {{from: {}, to: {}, count: {}{}}}\n", names[from], names[to], count,
                        rate > Bandwidth{} ? ", rate: " + in_gigabits(rate) : "");
  }
  std::string slow;
  for (std::size_t node = 0; node < fabric.hosts.size(); ++node) {
    for (std::size_t nic = 0; nic < fabric.hosts[node].ports.size(); ++nic) {
      const double speed = fabric.hosts[node].ports[nic].speed;
      if (speed < 1) slow += fmt::format("    - {{from: node{}/nic{}, speed: {:g}%}}\n", node, nic, speed * 100);
    }
  }
  return slow.empty() ? text : text + "  degraded_links:\n" + slow;
}

std::string host_comments(const FoundFabric& fabric) {
  std::vector<std::string> pairs;
  pairs.reserve(fabric.hosts.size());
  for (const FoundFabric::Host& host : fabric.hosts)
    pairs.push_back(fmt::format("{}={}", pairs.size(), plain_name(host.name)));
  return "\n# Which host each node is:\n" + word_wrapped(pairs, "#  ");
}

}  // namespace clustersim
