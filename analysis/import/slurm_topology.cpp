// Slurm's topology.conf, for the tree and block plugins, or the same as `scontrol show topology` prints it.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/import/findings.h"
#include "scenarios/text/input_file.h"
#include "topology/device.h"

namespace clustersim {
namespace {

constexpr std::size_t most_slurm_names = 1 << 20;

struct SlurmEntry {
  std::string_view name;
  bool is_block;
  std::vector<std::string_view> nodes, switches;  // host lists
  bool has_level = false;                         // from scontrol, which lists all the nodes below a switch
};

// A key and its = are one word, even with spaces between them.
std::vector<std::string_view> slurm_words(std::string_view line) {
  std::vector<std::string_view> words;
  for (const std::string_view token : split(line.substr(0, line.find('#')), " \t\"\\")) {
    if (token.starts_with('=') && !words.empty()) {
      words.back() = {words.back().begin(), token.end()};
    } else {
      words.push_back(token);
    }
  }
  return words;
}

bool is_unused_slurm_key(std::string_view key) {
  return std::set<std::string_view>{"linkspeed", "blocksizes", "blocksize", "blockindex", "level"}.contains(key);
}

std::string slurm_key_of(const InputFile& file, std::string_view word) {
  std::string key = lower_case(trimmed(word.substr(0, word.find('='))));
  const std::set<std::string_view> used{"switchname", "blockname", "nodes", "switches"};
  if (!used.contains(key) && !is_unused_slurm_key(key)) {
    refuse_at(file, word, "expected SwitchName=, Switches=, Nodes=, LinkSpeed=, BlockName= or BlockSizes=");
  }
  return key;
}

// A list without a key continues that of the line before, which must end in a backslash.
void add_host_list(const InputFile& file, SlurmEntry& entry, std::string_view key, std::string_view list,
                   bool continued) {
  if (key.empty() && !continued) refuse_at(file, list, "expected KEY=VALUE, or a comment that starts with #");
  const bool nodes = key.empty() ? entry.switches.empty() : key == "nodes";
  (nodes ? entry.nodes : entry.switches).push_back(list);
}

void read_slurm_line(const InputFile& file, std::string_view line, bool continued, std::vector<SlurmEntry>& entries) {
  std::string key;         // a list may go on after a space
  bool named = continued;  // whether this line has a switch or a block that its lists belong to
  for (std::string_view word : slurm_words(line)) {
    if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
      key = slurm_key_of(file, word);
      word.remove_prefix(equals + 1);
    }
    if (key == "level" && !entries.empty()) entries.back().has_level = true;
    if (word.empty() || word == "(null)" || is_unused_slurm_key(key)) continue;
    if (key.ends_with("name")) {
      entries.push_back({word, key == "blockname"});
      key = "?";
      named = true;
    } else if (key == "?" || entries.empty() || (!named && !key.empty())) {
      refuse_at(file, word,
                "expected a line such as 'SwitchName=s0 Nodes=gpu[01-16]'. One that goes on must end in a backslash");
    } else {
      add_host_list(file, entries.back(), key, word, continued);
    }
  }
}

std::vector<SlurmEntry> slurm_entries(const InputFile& file) {
  std::vector<SlurmEntry> entries;
  bool continued = false;
  for (const std::string_view line : split(file.text, "\n")) {
    read_slurm_line(file, line, continued, entries);
    continued = trimmed(line).ends_with('\\');
  }
  for (SlurmEntry& entry : entries) {
    if (entry.has_level && !entry.switches.empty()) entry.nodes.clear();
  }
  return entries;
}

// Expands "gpu[01-04,7],rack[1-2]n[1-8]". Numbers are as wide as the first of their range.
class HostLists {
 public:
  explicit HostLists(const InputFile& file) : file_(&file) {}

  std::vector<std::string> names_in(const std::vector<std::string_view>& lists) {
    std::vector<std::string> names;
    for (std::string_view rest : lists) {
      while (!rest.empty()) {
        for (std::string& name : take_one(rest)) {
          if (!name.empty()) names.push_back(std::move(name));
        }
      }
    }
    return names;
  }

 private:
  std::vector<std::string> take_one(std::string_view& rest) {
    std::vector<std::string> names(1);
    while (!rest.empty() && rest.front() != ',') {
      const std::size_t end = rest.front() == '[' ? rest.find(']') : rest.find_first_of("[],");
      if (end == 0 || (rest.front() == '[' && (end == std::string_view::npos || end == 1))) {
        refuse_at(*file_, rest, "this bracket has no range or no partner. A range reads gpu[01-16,20], without spaces");
      }
      if (rest.front() == '[') {
        names = with_numbers(names, rest.substr(1, end - 1));
        rest.remove_prefix(end + 1);
      } else {
        for (std::string& name : names) name += rest.substr(0, end);
        rest.remove_prefix(std::min(end, rest.size()));
      }
      if (!names.empty() && names.back().size() > 255) refuse_at(*file_, rest, "a name has at most 255 characters");
    }
    if (!rest.empty()) rest.remove_prefix(1);
    count_ += names.size();
    return names;
  }

  std::vector<std::string> with_numbers(const std::vector<std::string>& starts, std::string_view ranges) const {
    std::vector<std::string> names;
    for (const std::string& start : starts) {
      for (const std::string_view range : split(ranges, ",")) {
        const std::string_view low = range.substr(0, range.find('-'));
        const auto first = number_after("", low);
        const auto last = low == range ? first : number_after("-", range.substr(low.size()));
        if (!first || !last || *first > *last)
          refuse_at(*file_, range, "expected a number, or a rising range such as 01-16");
        if (count_ + names.size() + static_cast<std::size_t>(*last - *first) >= most_slurm_names) {
          refuse_at(*file_, range, fmt::format("a topology may list up to {} names", most_slurm_names));
        }
        for (std::int64_t i = *first; i <= *last; ++i) names.push_back(fmt::format("{}{:0{}}", start, i, low.size()));
      }
    }
    return names;
  }

  const InputFile* file_;
  std::size_t count_ = 0;
};

std::vector<std::set<int>> parents_of(const InputFile& file, const std::vector<SlurmEntry>& entries,
                                      const std::vector<std::string>& names, HostLists& lists) {
  std::map<std::string, int, std::less<>> numbers;
  for (const SlurmEntry& entry : entries) {
    if (!numbers.emplace(entry.name, numbers.size()).second) {
      refuse_at(file, entry.name, in_quotes(entry.name) + " is defined twice");
    }
    if (entry.is_block != entries.front().is_block) {
      refuse_at(file, entry.name, "a topology has switches or blocks, not both");
    }
  }
  std::vector<std::set<int>> parents(entries.size());
  for (int number = 0; number < std::ssize(entries); ++number) {
    for (const std::string& child : lists.names_in(entries[number].switches)) {
      const auto found = numbers.find(child);
      if (found == numbers.end()) {
        refuse_at(file, entries[number].switches.front(),
                  fmt::format("no SwitchName defines {}.{}", in_quotes(child), suggest(child, names)));
      }
      parents[found->second].insert(number);
    }
  }
  return parents;
}

// From the leaves up, each switch gets uplinks for all that comes from below, divided among its parents. Returns a
// switch that is in or above a loop, if there is one.
std::optional<std::size_t> add_uplinks(FoundFabric& fabric, const std::vector<std::set<int>>& parents, double ratio) {
  std::vector<double> load(parents.size());
  std::vector<int> children(parents.size());
  for (const FoundFabric::Host& host : fabric.hosts) {
    for (const FoundFabric::Port& port : host.ports) ++load[port.leaf];
  }
  for (double& nics : load) nics /= ratio;
  for (const std::set<int>& above : parents) {
    for (const int parent : above) ++children[parent];
  }
  std::vector<int> ready;
  for (int i = 0; i < std::ssize(parents); ++i) {
    if (children[i] == 0) ready.push_back(i);
  }
  for (std::size_t next = 0; next < ready.size(); ++next) {
    const int child = ready[next];
    const auto cables =
        static_cast<int>(std::ceil(load[child] / std::max(1.0, static_cast<double>(parents[child].size())) - 1e-9));
    for (const int parent : parents[child]) {
      if (cables > 0) fabric.cables.push_back({child, parent, cables});
      load[parent] += cables;
      if (--children[parent] == 0) ready.push_back(parent);
    }
  }
  if (ready.size() == parents.size()) return std::nullopt;
  return std::ranges::max_element(children) - children.begin();
}

std::vector<FoundFabric::Host> slurm_hosts(const InputFile& file, const std::vector<SlurmEntry>& entries,
                                           HostLists& lists, std::string_view wanted, int nics) {
  std::vector<FoundFabric::Host> hosts;
  std::map<std::string, std::set<int>> leaves;
  for (int number = 0; number < std::ssize(entries); ++number) {
    const SlurmEntry& entry = entries[number];
    for (const std::string& host : lists.names_in(entry.nodes)) {
      if (host.find(wanted) == std::string::npos) continue;
      if (leaves[host].empty()) hosts.push_back({.name = host, .block = entry.is_block ? number : -1});
      leaves[host].insert(number);
      if (hosts.size() * static_cast<std::size_t>(nics) > most_slurm_names) {
        refuse_at(
            file, entry.name,
            fmt::format("a cluster may have up to {} NICs. Choose among the hosts with --hosts", most_slurm_names));
      }
      if (entry.is_block && leaves[host].size() > 1) {
        refuse_at(file, entry.name, in_quotes(host) + " is in two blocks");
      }
    }
  }
  // A host that is listed under several leaves is cabled in rails: its NICs are divided among them.
  for (FoundFabric::Host& host : hosts) {
    const std::vector<int> own(leaves[host.name].begin(), leaves[host.name].end());
    for (int nic = 0; nic < nics; ++nic) host.ports.push_back({own[nic * std::ssize(own) / nics]});
  }
  return hosts;
}

}  // namespace

bool is_slurm_topology(const InputFile& file) {
  return std::ranges::any_of(split(file.text, "\n"), [](std::string_view line) {
    const std::string start = lower_case(trimmed(line).substr(0, 10));
    return start == "switchname" || start.starts_with("blockname");
  });
}

FoundFabric read_slurm_topology(const InputFile& file, std::string_view wanted, int nics, double oversubscription) {
  const std::vector<SlurmEntry> entries = slurm_entries(file);
  FoundFabric fabric;
  for (const SlurmEntry& entry : entries) fabric.switches.emplace_back(entry.name);
  HostLists lists(file);
  std::vector<std::set<int>> parents = parents_of(file, entries, fabric.switches, lists);
  fabric.hosts = slurm_hosts(file, entries, lists, wanted, nics);
  if (entries.size() > 1 && entries.front().is_block) {
    for (std::set<int>& above : parents) above.insert(static_cast<int>(entries.size()));
    parents.emplace_back();
    fabric.switches.emplace_back("spine");
  }
  if (const auto loop = add_uplinks(fabric, parents, oversubscription)) {
    refuse_at(file, entries[*loop].name, "the switches under this one form a loop, so they are no tree");
  }
  return fabric;
}

}  // namespace clustersim
